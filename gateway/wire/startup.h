#pragma once

#include <memory>
#include <optional>
#include <string>

#include "gateway/login/login_gate.h"
#include "gateway/login/scram.h"
#include "gateway/net/server.h"
#include "gateway/session/session.h"
#include "gateway/settings/startup_options.h"

namespace sluice {

// A connection from its first byte to its login: negotiation, cancel requests and authentication.
class Startup {
 public:
  Startup(Gateway& gateway, Client& client, Peer peer);

  // Handles what has come, and gives the session once there is one. Throws what the client is refused with.
  std::unique_ptr<Session> advance();
  bool may_wait() const { return step_ == Step::Directory; }  // in the next advance()
  bool due(Instant now) const;                                // advance() has something to do without more input
  bool is_admin() const { return admin_; }
  bool abandoned() const { return step_ == Step::Abandoned; }  // there is nothing more to say
  void log_refusal(const SqlError& reason) const;

 private:
  enum class Step : std::uint8_t { Packet, ScramFirst, ScramFinal, Password, Queued, Directory, Abandoned };

  void check_patience() const;
  std::optional<Message> next_packet();
  void handle_response(Message message);
  void handle_packet(Message packet);
  void negotiate_encryption(bool tls);
  void cancel(Message packet, bool may_relay);
  void read_parameters(Message packet, std::uint16_t minor_version);
  void begin_authentication();
  void challenge(Message message);
  void verify(const Message& message);
  std::unique_ptr<Session> open_session(LoggedIn login);

  Gateway& gateway_;
  Client& client_;
  Peer peer_;
  std::shared_ptr<const Setup> setup_;
  LoginGate::Arrival arrival_;
  Instant give_up_at_;
  Step step_ = Step::Packet;
  bool asked_for_tls_ = false;
  bool asked_for_gss_ = false;
  bool admin_ = false;
  Applicant applicant_;
  std::string database_;
  NamedValues settings_;
  std::optional<ScramExchange> exchange_;
  std::string password_;
  std::optional<LoggedIn> login_;
};

}  // namespace sluice
