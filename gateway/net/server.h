#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "gateway/clock.h"

namespace sluice {

struct Peer {
  std::string address;
  std::uint16_t port = 0;
  bool loopback = false;
  std::string local_address;  // that it connected to
  std::uint16_t local_port = 0;
};

// One client, as the server schedules it.
class Conversation {
 public:
  enum class Pause : std::uint8_t { ForInput, ForOutput, Closed };

  virtual ~Conversation() = default;

  // Whether resume() may take long. While it may not, it runs even when every worker is busy.
  virtual bool needs_worker() const = 0;
  // Works until it has to wait for the client. While `may_linger` says so, it first waits a moment on this thread, so
  // that a busy client's requests never pass through the event loop.
  virtual Pause resume(const std::function<bool()>& may_linger) = 0;

  // Whether a paused connection wants to be resumed though its socket is not ready.
  virtual bool due(Instant now) const = 0;
  // Called every few milliseconds during resume(), from another thread.
  virtual void supervise(Instant now) = 0;
};

// Accepts clients, and runs each on whichever thread finds its request. A connection that waits holds no thread.
class Server {
 public:
  using Factory = std::function<std::unique_ptr<Conversation>(int descriptor, Peer peer)>;

  // Listens at once. Throws when the address cannot be used.
  Server(const std::string& host, std::uint16_t port);
  ~Server();  // waits for its threads

  std::uint16_t port() const;
  void start(Factory factory);
  void stop_accepting();
  std::size_t connections() const;

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace sluice
