#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "gateway/net/server.h"
#include "gateway/session/session.h"

namespace sluice {

// A connection from its first byte to its login: negotiation, cancel requests and authentication. Never waits.
class Startup {
 public:
  Startup(Gateway& gateway, Client& client, Peer peer);

  // Handles what has come, and gives the session once there is one. Throws what the client is refused with.
  std::unique_ptr<Session> advance();
  bool abandoned() const { return step_ == Step::Abandoned; }  // there is nothing more to say
  void log_refusal(const SqlError& reason) const;

 private:
  enum class Step : std::uint8_t { Packet, ScramFirst, ScramFinal, Abandoned };

  std::optional<Message> next_packet();
  void handle_packet(Message packet);
  void negotiate_encryption(bool tls);
  void cancel(Message packet);
  void read_parameters(Message packet, std::uint16_t minor_version);
  void begin_authentication();
  void challenge(Message message);
  std::unique_ptr<Session> log_in(const Message& message);
  LogEvent event(std::string_view name) const;

  Gateway& gateway_;
  Client& client_;
  Peer peer_;
  std::shared_ptr<const Setup> setup_;
  Step step_ = Step::Packet;
  bool asked_for_tls_ = false;
  bool asked_for_gss_ = false;
  std::string user_;
  std::string database_;
  std::vector<std::pair<std::string, std::string>> settings_;
  std::optional<ScramExchange> exchange_;
};

}  // namespace sluice
