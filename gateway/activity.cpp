#include "gateway/activity.h"

#include <algorithm>

namespace sluice {

SqlError cancelled_by_user() { return {SqlState::QueryCanceled, "canceling statement due to user request"}; }

SqlError terminated_by_administrator() {
  return {SqlState::AdminShutdown, "terminating connection due to administrator command"};
}

Activity::Running::Running(Activity& activity, Cancellation& cancellation, std::chrono::milliseconds timeout)
    : activity_(activity) {
  const Instant now = Clock::now();
  const std::lock_guard lock(activity.mutex_);
  if (activity.termination_) throw SqlError(*activity.termination_);
  if (activity.running_.empty()) {
    activity.running_since_ = now;
    activity.deadline_ = timeout.count() > 0 ? now + timeout : kNever;
  } else {
    activity.running_.front()->check();
  }
  activity.running_.push_back(&cancellation);
}

Activity::Running::~Running() {
  const std::lock_guard lock(activity_.mutex_);
  activity_.running_.pop_back();
}

Activity::Status Activity::status() const {
  const std::lock_guard lock(mutex_);
  Status status = status_;
  status.running = !running_.empty();
  return status;
}

void Activity::note_labels(std::string application, std::string band) {
  const std::lock_guard lock(mutex_);
  status_.application = std::move(application);
  status_.band = std::move(band);
}

void Activity::note_transaction(char status, std::int64_t start) {
  const std::lock_guard lock(mutex_);
  status_.transaction = status;
  status_.transaction_start = start;
}

void Activity::note_query(SharedText query, std::int64_t start) {
  const std::lock_guard lock(mutex_);
  status_.query.swap(query);
  status_.query_start = start;
}

void Activity::cancel(const SqlError& reason) {
  const std::lock_guard lock(mutex_);
  for (Cancellation* cancellation : running_) cancellation->cancel(reason);
}

void Activity::terminate(const SqlError& reason) {
  {
    const std::lock_guard lock(mutex_);
    if (!termination_) termination_ = reason;
    terminated_ = true;
  }
  cancel(reason);
}

std::optional<SqlError> Activity::termination() const {
  const std::lock_guard lock(mutex_);
  return termination_;
}

Clock::duration Activity::enforce_timeout(Instant now) {
  const std::lock_guard lock(mutex_);
  if (running_.empty()) return {};
  if (now >= deadline_) {
    const SqlError reason(SqlState::QueryCanceled, "canceling statement due to statement timeout");
    for (Cancellation* cancellation : running_) cancellation->cancel(reason);
  }
  return now - running_since_;
}

std::shared_ptr<Activity> Activities::add(Activity::Identity identity, std::size_t limit,
                                          std::optional<std::size_t> user_limit) {
  const std::lock_guard lock(mutex_);
  if (by_pid_.size() >= limit) throw SqlError(SqlState::TooManyConnections, "sorry, too many clients already");
  const std::string& user = identity.connection.session_user;
  const auto is_users = [&](const auto& entry) {
    return !entry.second->identity().monitor && entry.second->identity().connection.session_user == user;
  };
  if (user_limit && static_cast<std::size_t>(std::count_if(by_pid_.begin(), by_pid_.end(), is_users)) >= *user_limit)
    throw SqlError(SqlState::TooManyConnections, "too many connections for role {}", quoted(user));
  do {
    last_pid_ = last_pid_ % INT32_MAX + 1;
  } while (by_pid_.contains(last_pid_));
  identity.connection.backend_pid = last_pid_;
  return by_pid_[last_pid_] = std::make_shared<Activity>(std::move(identity));
}

void Activities::remove(const Activity& activity) {
  const std::lock_guard lock(mutex_);
  by_pid_.erase(activity.identity().connection.backend_pid);
}

std::shared_ptr<Activity> Activities::find(std::int32_t pid) const {
  const std::lock_guard lock(mutex_);
  const auto found = by_pid_.find(pid);
  return found == by_pid_.end() ? nullptr : found->second;
}

std::vector<std::shared_ptr<Activity>> Activities::all() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<Activity>> all;
  all.reserve(by_pid_.size());
  for (const auto& [pid, activity] : by_pid_) all.push_back(activity);
  return all;
}

}  // namespace sluice
