#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/cancellation.h"
#include "core/type.h"
#include "functions/system/session_info.h"
#include "gateway/clock.h"

namespace sluice {

struct TlsFacts;  // gateway/net/tls.h

using SharedText = std::shared_ptr<const std::string>;

// The part of a session that other threads see and can stop. Thread-safe.
class Activity {
 public:
  struct Identity {
    ConnectionFacts connection;
    Oid user_oid = 0;
    std::string database;
    std::int32_t cancel_key = 0;
    std::int64_t started = 0;                                                 // timestamptz, as are the times below
    std::optional<std::vector<std::string>> directory_groups = std::nullopt;  // of a user that LDAP vouched for
    bool monitor = false;                                                     // the console's own polling
    std::shared_ptr<const TlsFacts> tls = nullptr;                            // null for a connection in the clear
  };

  struct Status {
    std::string application;
    std::string band;
    char transaction = 'I';  // as in ReadyForQuery
    std::int64_t transaction_start = 0;
    bool running = false;
    SharedText query;  // the last one
    std::int64_t query_start = 0;
  };

  // While it lives, whatever stops the session's work cancels `cancellation`. These nest.
  class Running {
   public:
    Running(Activity& activity, Cancellation& cancellation, std::chrono::milliseconds timeout = {});
    ~Running();
    Running(const Running&) = delete;
    Running& operator=(const Running&) = delete;

   private:
    Activity& activity_;
  };

  explicit Activity(Identity identity) : identity_(std::move(identity)) {}

  const Identity& identity() const { return identity_; }
  Status status() const;
  void note_labels(std::string application, std::string band);
  void note_transaction(char status, std::int64_t start);
  void note_query(SharedText query, std::int64_t start);

  void cancel(const SqlError& reason);  // what runs, if anything
  void terminate(const SqlError& reason);
  bool terminated() const { return terminated_; }
  std::optional<SqlError> termination() const;

  // Cancels a statement that is past its timeout. Says how long the session has been at work.
  Clock::duration enforce_timeout(Instant now);

 private:
  const Identity identity_;
  std::atomic<bool> terminated_ = false;

  mutable std::mutex mutex_;
  Status status_;
  std::vector<Cancellation*> running_;
  Instant running_since_;
  Instant deadline_ = kNever;
  std::optional<SqlError> termination_;
};

SqlError cancelled_by_user();
SqlError terminated_by_administrator();

// The sessions of the process, by the number that clients know as a process id. Thread-safe.
class Activities {
 public:
  // Gives it its process id. Throws 53300 when there are `limit` already, or `user_limit` of its user's.
  std::shared_ptr<Activity> add(Activity::Identity identity, std::size_t limit,
                                std::optional<std::size_t> user_limit = {});
  void remove(const Activity& activity);
  std::shared_ptr<Activity> find(std::int32_t pid) const;
  std::vector<std::shared_ptr<Activity>> all() const;

 private:
  mutable std::mutex mutex_;
  std::map<std::int32_t, std::shared_ptr<Activity>> by_pid_;
  std::int32_t last_pid_ = 0;
};

}  // namespace sluice
