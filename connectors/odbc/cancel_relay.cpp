#include "connectors/odbc/cancel_relay.h"

namespace sluice {

CancelRelay::CancelRelay(Cancellation& cancellation, SQLHSTMT statement)
    : subscription_(std::in_place, cancellation,
                    [this, statement] { thread_ = std::thread([this, statement] { run(statement); }); }) {}

CancelRelay::~CancelRelay() {
  subscription_.reset();
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    done_ = true;
  }
  ended_.notify_all();
  thread_.join();
}

void CancelRelay::run(SQLHSTMT statement) {
  constexpr std::chrono::milliseconds kFirstPause{2};  // in which a call that is about to end does so
  constexpr std::chrono::milliseconds kLaterPause{200};
  std::unique_lock lock(mutex_);
  for (auto pause = kFirstPause; !ended_.wait_for(lock, pause, [&] { return done_; }); pause = kLaterPause)
    SQLCancel(statement);
}

}  // namespace sluice
