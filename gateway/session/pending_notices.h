#pragma once

#include <atomic>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/error.h"

namespace sluice {

// Notices and warnings that a statement's threads leave for the session's own thread to send. Thread-safe.
class PendingNotices {
 public:
  struct Notice {
    SqlError message;
    bool warns;
  };

  // A message that the statement has had already is dropped.
  void add(Notice notice) {
    constexpr std::size_t kMostMessages = 1000;
    const std::lock_guard lock(mutex_);
    if (messages_.size() == kMostMessages || !messages_.emplace(notice.message.what()).second) return;
    notices_.push_back(std::move(notice));
    any_ = true;
  }

  std::vector<Notice> take() {
    if (!any_) return {};
    const std::lock_guard lock(mutex_);
    any_ = false;
    return std::exchange(notices_, {});
  }

 private:
  std::atomic<bool> any_ = false;
  std::mutex mutex_;
  std::vector<Notice> notices_;
  std::set<std::string> messages_;
};

}  // namespace sluice
