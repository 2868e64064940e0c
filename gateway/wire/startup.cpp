#include "gateway/wire/startup.h"

#include <algorithm>

#include "core/scalar_text.h"
#include "core/text/identifier.h"
#include "core/text/utf8.h"
#include "core/time/calendar.h"
#include "gateway/login/authenticator.h"
#include "gateway/login/crypto.h"
#include "gateway/login/login_events.h"
#include "gateway/login/password_login.h"
#include "gateway/wire/cancel_relay.h"

namespace sluice {
namespace {

constexpr std::size_t kMaxPacketBytes = 10000;
constexpr std::size_t kLeastPendingLogins = 1000;
constexpr std::uint32_t kCancelRequest = 80877102;
constexpr std::uint32_t kTlsRequest = 80877103;
constexpr std::uint32_t kGssRequest = 80877104;
constexpr std::uint32_t kProtocolMajor = 3;

enum AuthenticationCode : std::int32_t {
  kAuthenticated = 0,
  kClearPassword = 3,
  kSasl = 10,
  kSaslContinue = 11,
  kSaslFinal = 12
};

std::string as_name(std::string_view text) {
  check_utf8(text);
  return std::string(clip_to_bytes(text, kMaxNameBytes));
}

SqlError shutting_down() { return {SqlState::CannotConnectNow, "the database system is shutting down"}; }

std::size_t max_pending(const Config& config) { return std::max(config.listen.max_connections, kLeastPendingLogins); }

std::size_t max_sessions(const Config& config, const User& user) {
  const std::size_t all = config.listen.max_connections;
  return user.admin ? all : all - std::min(config.logins->admin_slots, all - 1);
}

// As in PostgreSQL, it does not hold for an admin.
std::optional<std::size_t> max_sessions_of(const User& user) {
  if (user.admin || user.connection_limit < 0) return std::nullopt;
  return static_cast<std::size_t>(user.connection_limit);
}

}  // namespace

Startup::Startup(Gateway& gateway, Client& client, Peer peer)
    : gateway_(gateway),
      client_(client),
      peer_(std::move(peer)),
      setup_(gateway.setup()),
      arrival_(gateway.login_gate()),
      give_up_at_(Clock::now() + setup_->config->logins->timeout),
      applicant_{"", peer_.address, peer_.vouched_tls} {}

std::unique_ptr<Session> Startup::advance() {
  check_patience();
  if (step_ == Step::Directory) login_ = log_in_with_password(gateway_, applicant_, password_);
  while (!login_ && step_ < Step::Queued) {
    const std::optional<Message> message =
        step_ == Step::Packet ? next_packet() : client_.next_message(kMaxPacketBytes);
    if (!message) break;
    step_ == Step::Packet ? handle_packet(*message) : handle_response(*message);
  }
  if (login_) return open_session(std::move(*login_));
  if (step_ == Step::Queued && arrival_.take_turn()) step_ = Step::Directory;
  return nullptr;
}

bool Startup::due(Instant now) const {
  return now >= give_up_at_ || (gateway_.draining() && step_ != Step::Packet) ||
         arrival_.crowded_out(max_pending(*setup_->config)) || (step_ == Step::Queued && arrival_.turn_is_free());
}

void Startup::check_patience() const {
  // A cancel request is still served, and only its first packet tells what a connection is for.
  if (gateway_.draining() && step_ != Step::Packet) throw shutting_down();
  if (Clock::now() >= give_up_at_) throw SqlError(SqlState::QueryCanceled, "canceling authentication due to timeout");
  if (arrival_.crowded_out(max_pending(*setup_->config)))
    throw SqlError(SqlState::TooManyConnections, "too many connections are waiting to log in");
  if (step_ == Step::Queued && client_.channel().input().size() > kMaxPacketBytes)
    throw SqlError(SqlState::ProtocolViolation, "too much was sent before the login");
}

void Startup::handle_response(Message message) {
  if (message.type() == 'X') {
    step_ = Step::Abandoned;
  } else if (message.type() != 'p') {
    throw SqlError(SqlState::ProtocolViolation, "expected {} response, got message type {}",
                   step_ == Step::Password ? "password" : "SASL", int{message.type()});
  } else if (step_ == Step::ScramFirst) {
    challenge(message);
  } else if (step_ == Step::ScramFinal) {
    verify(message);
  } else {
    password_ = message.string();
    message.expect_end();
    step_ = Step::Queued;
  }
}

std::optional<Message> Startup::next_packet() {
  const std::string_view input = client_.channel().input();
  constexpr std::size_t kCodeBytes = sizeof(std::uint32_t);
  if (input.size() < kMessageLengthBytes) return std::nullopt;
  const std::size_t length = load_big_endian<std::uint32_t>(input.data());
  if (length < kMessageLengthBytes + kCodeBytes || length > kMaxPacketBytes)
    throw SqlError(SqlState::ProtocolViolation, "invalid length of startup packet");
  if (input.size() < length) return std::nullopt;
  client_.channel().consume(length);
  return Message('\0', input.substr(kMessageLengthBytes, length - kMessageLengthBytes));
}

void Startup::handle_packet(Message packet) {
  const auto code = packet.read<std::uint32_t>();
  if (code == kCancelRequest || code == kRelayedCancelRequest) return cancel(packet, code == kCancelRequest);
  if (code == kTlsRequest && !std::exchange(asked_for_tls_, true))
    return negotiate_encryption(setup_->authenticator->tls() != nullptr);
  if (code == kGssRequest && !std::exchange(asked_for_gss_, true)) return negotiate_encryption(false);
  const auto minor = static_cast<std::uint16_t>(code);
  if (code >> 16U != kProtocolMajor) {
    throw SqlError(SqlState::FeatureNotSupported, "unsupported frontend protocol {}.{}: server supports 3.0 to 3.0",
                   code >> 16U, minor);
  }
  if (gateway_.draining()) throw shutting_down();
  read_parameters(packet, minor);
  begin_authentication();
}

void Startup::negotiate_encryption(bool tls) {
  Channel& channel = client_.channel();
  // Such bytes would pass for having come through TLS.
  if (tls && !channel.input().empty())
    throw SqlError(SqlState::ProtocolViolation, "received unencrypted data after SSL request");
  channel.output() += tls ? 'S' : 'N';
  if (tls) channel.start_tls(*setup_->authenticator->tls());
  applicant_.encrypted = applicant_.encrypted || tls;
}

void Startup::cancel(Message packet, bool may_relay) {
  step_ = Step::Abandoned;
  const auto pid = packet.read<std::int32_t>();
  const auto key = packet.read<std::int32_t>();
  if (const auto target = gateway_.activities().find(pid); target && target->identity().cancel_key == key) {
    target->cancel(cancelled_by_user());
  } else if (may_relay && setup_->config->balancer) {
    relay_cancel(setup_->config->balancer, pid, key, client_.channel().descriptor());
  }
}

void Startup::read_parameters(Message packet, std::uint16_t minor_version) {
  std::vector<std::string_view> extensions;
  for (std::string_view name = packet.string(); !name.empty(); name = packet.string()) {
    const std::string_view value = packet.string();
    if (name == "user") {
      applicant_.user = as_name(value);
    } else if (name == "database") {
      database_ = as_name(value);
    } else if (name == "options") {
      const NamedValues options = parse_options(value);
      settings_.insert(settings_.begin(), options.begin(), options.end());
    } else if (name == "replication") {
      if (parse_bool(value).value_or(true)) throw unsupported("replication");
    } else if (name.starts_with("_pq_.")) {
      extensions.push_back(name);
    } else {
      settings_.emplace_back(as_name(name), value);
    }
  }
  packet.expect_end();
  if (minor_version > 0 || !extensions.empty()) {
    Reply reply = client_.reply('v');
    reply.add<std::uint32_t>(kProtocolMajor << 16U).add<std::uint32_t>(static_cast<std::uint32_t>(extensions.size()));
    for (const std::string_view name : extensions) reply.string(name);
  }
}

void Startup::begin_authentication() {
  if (applicant_.user.empty())
    throw SqlError(SqlState::InvalidAuthorization, "no user name specified in startup packet");
  if (database_.empty()) database_ = applicant_.user;
  if (peer_.vouched) {
    login_ = *peer_.vouched;
    applicant_.user = login_->user->name;
    return;
  }
  const TlsStream* tls = client_.channel().tls();
  if (tls != nullptr) applicant_.certificate_name = client_certificate_name(tls->native_handle());

  const Authenticator& authenticator = *setup_->authenticator;
  const LoginMethod method = authenticator.rule_for(applicant_).method;
  if (method == LoginMethod::Certificate) {
    login_ = log_in_by_certificate(*setup_->config, applicant_);
    return;
  }
  if (method == LoginMethod::Ldap) {
    client_.reply('R').add<std::int32_t>(kClearPassword);
    step_ = Step::Password;
    return;
  }
  exchange_.emplace(authenticator.credentials().verifier_for(applicant_.user),
                    tls != nullptr ? authenticator.tls()->certificate_hash() : "");
  Reply reply = client_.reply('R');
  reply.add<std::int32_t>(kSasl);
  if (exchange_->offers_binding()) reply.string(ScramExchange::kBoundMechanism);
  reply.string(ScramExchange::kMechanism).string("");
  step_ = Step::ScramFirst;
}

void Startup::challenge(Message message) {
  const std::string_view mechanism = message.string();
  const std::string reply = exchange_->challenge(mechanism, message.bytes(message.read<std::uint32_t>()));
  client_.reply('R').add<std::int32_t>(kSaslContinue).bytes(reply);
  step_ = Step::ScramFinal;
}

// The throttle is asked only here, so that guesses made side by side are counted in time.
void Startup::verify(const Message& message) {
  const ThrottleConfig& throttle = setup_->config->logins->throttle;
  gateway_.login_gate().check_throttle(applicant_, throttle);
  const std::optional<std::string> signature = exchange_->verify(message.rest());
  const std::shared_ptr<const User> user = setup_->config->find_user(applicant_.user);
  if (!signature || !may_use_password(user.get())) {
    gateway_.login_gate().note_failure(applicant_, throttle);
    throw wrong_password(applicant_);
  }
  client_.reply('R').add<std::int32_t>(kSaslFinal).bytes(*signature);
  login_ = {user};
}

std::unique_ptr<Session> Startup::open_session(LoggedIn login) {
  const User& user = *login.user;
  admin_ = user.admin;
  client_.reply('R').add<std::int32_t>(kAuthenticated);
  const std::shared_ptr<const SettingsPolicy> policy = setup_->policy_for(user);
  const Settings settings = initial_settings(policy, role_defaults(*setup_->config, user), settings_);
  Activity::Identity identity = {.connection = {applicant_.user, 0, gateway_.started(), peer_.address, peer_.port,
                                                peer_.local_address, peer_.local_port},
                                 .user_oid = user.oid,
                                 .database = database_,
                                 .cancel_key = random_cancel_key(),
                                 .started = current_timestamp(),
                                 .directory_groups = std::move(login.directory_groups),
                                 .monitor = peer_.monitor};
  if (const TlsStream* tls = client_.channel().tls())
    identity.tls = std::make_shared<const TlsFacts>(facts_of(tls->native_handle()));
  auto activity = gateway_.activities().add(std::move(identity), max_sessions(*setup_->config, user),
                                            peer_.monitor ? std::nullopt : max_sessions_of(user));
  note_login(gateway_, applicant_, activity->identity(), settings.text("application_name"));
  return std::make_unique<Session>(gateway_, client_, std::move(activity), settings, policy);
}

void Startup::log_refusal(const SqlError& reason) const { note_refusal(gateway_, applicant_, database_, reason); }

}  // namespace sluice
