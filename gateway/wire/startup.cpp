#include "gateway/wire/startup.h"

#include <algorithm>
#include <cctype>

#include "core/scalar_text.h"
#include "core/text/identifier.h"
#include "core/text/utf8.h"
#include "core/time/calendar.h"

namespace sluice {
namespace {

constexpr std::size_t kMaxPacketBytes = 10000;
constexpr std::uint32_t kCancelRequest = 80877102;
constexpr std::uint32_t kTlsRequest = 80877103;
constexpr std::uint32_t kGssRequest = 80877104;
constexpr std::uint32_t kProtocolMajor = 3;

enum AuthenticationCode : std::int32_t { kAuthenticated = 0, kSasl = 10, kSaslContinue = 11, kSaslFinal = 12 };

using NamedValues = std::vector<std::pair<std::string, std::string>>;

// Blanks part words, and a backslash takes the next character as it is.
std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words(1);
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (std::isspace(static_cast<unsigned char>(text[i])) != 0) {
      words.emplace_back();
    } else {
      words.back() += text[i] == '\\' && i + 1 < text.size() ? text[++i] : text[i];
    }
  }
  std::erase(words, "");
  return words;
}

// The `options` parameter: -c name=value, or --name=value.
NamedValues parse_options(std::string_view text) {
  const std::vector<std::string> words = split_words(text);
  NamedValues settings;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const bool is_option = word.starts_with("-c") || word.starts_with("--");
    const std::string assignment = word == "-c" && i + 1 < words.size() ? words[++i] : word.substr(is_option ? 2 : 0);
    const std::size_t equals = assignment.find('=');
    if (!is_option || equals == std::string::npos) {
      throw SqlError(SqlState::SyntaxError, "invalid command-line argument for server process: {}", word);
    }
    std::string name = assignment.substr(0, equals);
    std::replace(name.begin(), name.end(), '-', '_');
    settings.emplace_back(std::move(name), assignment.substr(equals + 1));
  }
  return settings;
}

std::string as_name(std::string_view text) {
  check_utf8(text);
  return std::string(clip_to_bytes(text, kMaxNameBytes));
}

// The application name and the band come first, since they pick the profiles whose values the other options override.
Settings initial_settings(const std::shared_ptr<const SettingsPolicy>& policy, NamedValues requested) {
  std::stable_partition(requested.begin(), requested.end(), [](const auto& option) {
    return option.first == "application_name" || option.first == "query_band";
  });
  SessionSettings settings(policy->defaults(), policy);
  for (const auto& [name, value] : requested) {
    if (name != "application_name") check_utf8(value);
    settings.change(name, value, false);
  }
  return settings.current()->settings;
}

}  // namespace

Startup::Startup(Gateway& gateway, Client& client, Peer peer)
    : gateway_(gateway), client_(client), peer_(std::move(peer)), setup_(gateway.setup()) {}

std::unique_ptr<Session> Startup::advance() {
  while (!abandoned()) {
    const std::optional<Message> message =
        step_ == Step::Packet ? next_packet() : client_.next_message(kMaxPacketBytes);
    if (!message) break;
    if (step_ == Step::Packet) {
      handle_packet(*message);
    } else if (message->type() == 'X') {
      step_ = Step::Abandoned;
    } else if (message->type() != 'p') {
      throw SqlError(SqlState::ProtocolViolation, "expected SASL response, got message type {}", int{message->type()});
    } else if (step_ == Step::ScramFirst) {
      challenge(*message);
    } else {
      return log_in(*message);
    }
  }
  return nullptr;
}

std::optional<Message> Startup::next_packet() {
  const std::string_view input = client_.channel().input();
  if (input.size() < 4) return std::nullopt;
  const std::size_t length = load_big_endian<std::uint32_t>(input.data());
  if (length < 8 || length > kMaxPacketBytes)
    throw SqlError(SqlState::ProtocolViolation, "invalid length of startup packet");
  if (input.size() < length) return std::nullopt;
  client_.channel().consume(length);
  return Message('\0', input.substr(4, length - 4));
}

void Startup::handle_packet(Message packet) {
  const auto code = packet.read<std::uint32_t>();
  if (code == kCancelRequest) return cancel(packet);
  if (code == kTlsRequest && !std::exchange(asked_for_tls_, true)) return negotiate_encryption(setup_->tls.has_value());
  if (code == kGssRequest && !std::exchange(asked_for_gss_, true)) return negotiate_encryption(false);
  const auto minor = static_cast<std::uint16_t>(code);
  if (code >> 16U != kProtocolMajor) {
    throw SqlError(SqlState::FeatureNotSupported, "unsupported frontend protocol {}.{}: server supports 3.0 to 3.0",
                   code >> 16U, minor);
  }
  read_parameters(packet, minor);
  begin_authentication();
}

void Startup::negotiate_encryption(bool tls) {
  Channel& channel = client_.channel();
  // Such bytes would pass for having come through TLS.
  if (tls && !channel.input().empty())
    throw SqlError(SqlState::ProtocolViolation, "received unencrypted data after SSL request");
  channel.output() += tls ? 'S' : 'N';
  if (tls) channel.start_tls(*setup_->tls);
}

void Startup::cancel(Message packet) {
  step_ = Step::Abandoned;
  const std::shared_ptr<Activity> target = gateway_.activities().find(packet.read<std::int32_t>());
  if (packet.read<std::int32_t>() == (target ? target->identity().cancel_key : 0) && target)
    target->cancel(cancelled_by_user());
}

void Startup::read_parameters(Message packet, std::uint16_t minor_version) {
  std::vector<std::string_view> extensions;
  for (std::string_view name = packet.string(); !name.empty(); name = packet.string()) {
    const std::string_view value = packet.string();
    if (name == "user") {
      user_ = as_name(value);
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
  if (user_.empty()) throw SqlError(SqlState::InvalidAuthorization, "no user name specified in startup packet");
  if (database_.empty()) database_ = user_;
  const bool encrypted = client_.channel().encrypted();
  if (const auto& tls = setup_->config->tls; tls && !encrypted && tls->required.value_or(!peer_.loopback)) {
    throw SqlError(SqlState::InvalidAuthorization, "this server takes only TLS connections")
        .with_hint("Connect with sslmode=require.");
  }
  exchange_.emplace(setup_->credentials.verifier_for(user_), encrypted ? setup_->tls->certificate_hash() : "");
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

std::unique_ptr<Session> Startup::log_in(const Message& message) {
  const std::optional<std::string> signature = exchange_->verify(message.rest());
  const std::shared_ptr<const User> user = setup_->config->find_user(user_);
  if (!signature || !user)
    throw SqlError(SqlState::InvalidPassword, "password authentication failed for user {}", quoted(user_));
  client_.reply('R').add<std::int32_t>(kSaslFinal).bytes(*signature);
  client_.reply('R').add<std::int32_t>(kAuthenticated);

  const auto policy =
      std::make_shared<const SettingsPolicy>(*setup_->config,
                                             setup_->settings.with_fixed("session_authorization", user->name)
                                                 .with_fixed("is_superuser", user->admin ? "on" : "off"),
                                             user->name);
  const Settings settings = initial_settings(policy, settings_);
  const ListenConfig& listen = setup_->config->listen;
  auto activity = gateway_.activities().add(
      {{user_, 0, gateway_.started(), peer_.address, peer_.port, peer_.local_address, peer_.local_port},
       user->oid,
       database_,
       load_big_endian<std::int32_t>(random_bytes(4).data()),
       current_timestamp()},
      listen.max_connections);
  event("login")
      .number("session", static_cast<std::uint64_t>(activity->identity().connection.backend_pid))
      .text("application", settings.text("application_name"))
      .write();
  return std::make_unique<Session>(gateway_, client_, std::move(activity), settings, policy);
}

LogEvent Startup::event(std::string_view name) const {
  return LogEvent(gateway_.log(), name)
      .text("user", user_)
      .text("database", database_)
      .text("address", peer_.address)
      .flag("tls", client_.channel().encrypted());
}

void Startup::log_refusal(const SqlError& reason) const { event("refusal").error(reason).write(); }

}  // namespace sluice
