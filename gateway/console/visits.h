#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "gateway/console/http.h"
#include "gateway/console/loopback_session.h"
#include "gateway/login/applicant.h"

namespace sluice {

// The client of a request, as one who claims to be `user`.
Applicant applicant_of(const HttpRequest& request, std::string user);
// Checks a password as any login does, and logs a refusal, which it throws as a 401.
LoggedIn log_in_over_http(Gateway& gateway, const HttpRequest& request, std::string user, const std::string& password);

// One login to the console, with its two sessions. Each is opened when first needed, and again if it has ended.
// Thread-safe.
class Visit {
 public:
  Visit(Server& sql_server, LoggedIn login)
      : server_(sql_server), login_(std::make_shared<const LoggedIn>(std::move(login))) {}

  const LoggedIn& login() const { return *login_; }
  // One of the console's own queries. These are not logged, and wait for no limit.
  Answer look(const HttpRequest& request, std::string_view sql, const TextValues& parameters);
  // The user's statements. Throws a 409 while others of this visit run.
  Answer run(const HttpRequest& request, std::string_view sql, std::string_view prefix);
  std::int32_t session_id() const { return session_id_; }  // of the session of run(); 0 before its first call

 private:
  struct Seat {
    std::mutex mutex;
    std::optional<LoopbackSession> session;
  };

  Answer run_in(Seat& seat, const HttpRequest& request, std::string_view sql, std::string_view prefix,
                const TextValues& parameters);

  Server& server_;
  std::shared_ptr<const LoggedIn> login_;
  Seat monitor_;
  Seat box_;
  std::atomic<std::int32_t> session_id_ = 0;
};

// The logins to the console, by the tokens that browsers show. Thread-safe.
class Visits {
 public:
  Visits(Gateway& gateway, Server& sql_server);

  std::string begin(LoggedIn login);  // gives its token
  // Throws a 401 for a token that is unknown or has expired, or whose user could not log in again as they did.
  std::shared_ptr<Visit> of(const HttpRequest& request);
  void end(const HttpRequest& request);

 private:
  struct Entry {
    std::shared_ptr<Visit> visit;
    Instant began;
    Instant last_seen;
  };

  void expire();

  Gateway& gateway_;
  Server& server_;
  std::mutex mutex_;
  std::map<std::string, Entry> by_token_digest_;  // so that the time of a lookup tells nothing of a token
  std::jthread sweeper_;
};

}  // namespace sluice
