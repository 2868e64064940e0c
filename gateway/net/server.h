#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "gateway/clock.h"

namespace sluice {

struct LoggedIn;  // gateway/login/applicant.h

struct Peer {
  std::string address;
  std::uint16_t port = 0;
  std::string local_address;  // that it connected to
  std::uint16_t local_port = 0;
  // For a connection that the process makes to itself, on behalf of someone who has logged in already.
  std::shared_ptr<const LoggedIn> vouched = nullptr;
  bool vouched_tls = false;
  bool monitor = false;
};

// One client, as the server schedules it.
class Conversation {
 public:
  enum class Pause : std::uint8_t { ForInput, ForOutput, Closed };
  // What the next resume() takes.
  enum class Need : std::uint8_t {
    Moment,  // it never waits, and runs even when every worker is busy
    Worker,
    UnblockingWorker,  // it holds what the others may be waiting for, so there are more of these
    ReservedWorker,    // and a few more still
  };

  virtual ~Conversation() = default;

  virtual Need need() const = 0;
  // Works until it has to wait for the client. While `may_linger` says so, it first waits a moment on this thread, so
  // that a busy client's requests never pass through the event loop.
  virtual Pause resume(const std::function<bool()>& may_linger) = 0;

  // Whether a paused connection wants to be resumed though its socket is not ready.
  virtual bool due(Instant now) const = 0;
  // Called every few milliseconds during resume(), from another thread.
  virtual void supervise(Instant now) = 0;
  virtual bool runs_long() const { return false; }  // as the last supervise() found
};

// Accepts clients, and runs each on whichever thread finds its request. A connection that waits holds no thread.
class Server {
 public:
  using Factory = std::function<std::unique_ptr<Conversation>(int descriptor, Peer peer)>;

  // Listens at once. Throws when the address cannot be used, with `port_option` as the way to choose another.
  Server(const std::string& host, std::uint16_t port, std::string_view port_option);
  ~Server();  // waits for its threads

  std::uint16_t port() const;
  void start(Factory factory);
  void adopt(int descriptor, Peer peer);  // a socket that is connected already; thread-safe, after start()
  void stop_accepting();

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace sluice
