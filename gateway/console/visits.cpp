#include "gateway/console/visits.h"

#include "catalog/console_config.h"
#include "core/text/identifier.h"
#include "core/text/utf8.h"
#include "gateway/gateway.h"
#include "gateway/login/authenticator.h"
#include "gateway/login/crypto.h"
#include "gateway/login/login_events.h"
#include "gateway/login/password_login.h"
#include "gateway/login/session_user.h"

namespace sluice {
namespace {

constexpr std::size_t kMaxVisitsOfUser = 32;
constexpr std::chrono::hours kLongestVisit{12};
constexpr std::chrono::seconds kSweepInterval{1};
constexpr std::string_view kBearer = "Bearer ";

bool still_holds(const LoggedIn& login, const Setup& setup, const HttpRequest& request) {
  const auto user = session_user(*setup.config, login.user->name, login.directory_groups);
  if (!user || user->password != login.user->password) return false;
  try {
    setup.authenticator->rule_for(applicant_of(request, user->name));
  } catch (const SqlError&) {
    return false;
  }
  return user->password.empty() || may_use_password(user.get());
}

}  // namespace

Applicant applicant_of(const HttpRequest& request, std::string user) {
  return {std::move(user), request.peer.address, request.encrypted, request.certificate_name};
}

LoggedIn log_in_over_http(Gateway& gateway, const HttpRequest& request, std::string user, const std::string& password) {
  if (!is_valid_utf8(user) || user.size() > kMaxNameBytes)
    throw HttpResponse{HttpStatus::BadRequest, "That is no user's name."};
  const Applicant applicant = applicant_of(request, std::move(user));
  try {
    return log_in_with_password(gateway, applicant, password);
  } catch (const SqlError& refusal) {
    note_refusal(gateway, applicant, "", refusal);
    throw HttpResponse{HttpStatus::Unauthorized, refusal.what()};
  }
}

Answer Visit::look(const HttpRequest& request, std::string_view sql, const TextValues& parameters) {
  const std::lock_guard lock(monitor_.mutex);
  return run_in(monitor_, request, sql, "", parameters);
}

Answer Visit::run(const HttpRequest& request, std::string_view sql, std::string_view prefix) {
  const std::unique_lock lock(box_.mutex, std::try_to_lock);
  if (!lock) throw HttpResponse{HttpStatus::Conflict, "Another statement of this login is still running."};
  // Going on in a new session without a word would run the rest of a transaction outside of it.
  if (box_.session && !box_.session->usable()) {
    box_.session.reset();
    throw HttpResponse{HttpStatus::Conflict,
                       "The session has ended, with its settings and transaction. Run again to start a new one."};
  }
  return run_in(box_, request, sql, prefix, {});
}

Answer Visit::run_in(Seat& seat, const HttpRequest& request, std::string_view sql, std::string_view prefix,
                     const TextValues& parameters) {
  if (!seat.session || !seat.session->usable()) {
    Peer peer = request.peer;
    peer.vouched = login_;
    peer.vouched_tls = request.encrypted;
    peer.monitor = &seat == &monitor_;
    seat.session.emplace(server_, peer, request.abandoned);
    if (!peer.monitor) session_id_ = seat.session->id();
  }
  try {
    return seat.session->run(sql, prefix, parameters, request.abandoned);
  } catch (const SqlError&) {
    if (!seat.session->usable()) seat.session.reset();  // hanging up stops its statement
    throw;
  }
}

Visits::Visits(Gateway& gateway, Server& sql_server)
    : gateway_(gateway), server_(sql_server), sweeper_([this](const std::stop_token& stop) {
        std::condition_variable_any never;
        std::unique_lock lock(mutex_);
        while (!never.wait_for(lock, stop, kSweepInterval, [&] { return stop.stop_requested(); })) expire();
      }) {}

std::string Visits::begin(LoggedIn login) {
  const std::lock_guard lock(mutex_);
  std::size_t count = 0;
  auto stalest = by_token_digest_.end();
  for (auto entry = by_token_digest_.begin(); entry != by_token_digest_.end(); ++entry) {
    if (entry->second.visit->login().user->name != login.user->name) continue;
    if (++count == 1 || entry->second.last_seen < stalest->second.last_seen) stalest = entry;
  }
  if (count == kMaxVisitsOfUser) by_token_digest_.erase(stalest);

  std::string token = random_token();
  by_token_digest_[sha256(std::string(kBearer) + token)] = {std::make_shared<Visit>(server_, std::move(login)),
                                                            Clock::now(), Clock::now()};
  return token;
}

std::shared_ptr<Visit> Visits::of(const HttpRequest& request) {
  const std::lock_guard lock(mutex_);
  if (const auto found = by_token_digest_.find(sha256(request.authorization)); found != by_token_digest_.end()) {
    found->second.last_seen = Clock::now();
    if (still_holds(found->second.visit->login(), *gateway_.setup(), request)) return found->second.visit;
    by_token_digest_.erase(found);
  }
  throw HttpResponse{HttpStatus::Unauthorized, "Log in first."};
}

void Visits::end(const HttpRequest& request) {
  const std::lock_guard lock(mutex_);
  by_token_digest_.erase(sha256(request.authorization));
}

// A visit that a request still holds is not idle.
void Visits::expire() {
  const Instant now = Clock::now();
  const std::chrono::milliseconds idle_timeout = gateway_.setup()->config->console->idle_timeout;
  for (auto& [digest, entry] : by_token_digest_) {
    if (entry.visit.use_count() > 1) entry.last_seen = now;
  }
  std::erase_if(by_token_digest_, [&](const auto& item) {
    return now - item.second.last_seen > idle_timeout || now - item.second.began > kLongestVisit;
  });
}

}  // namespace sluice
