#include "connectors/odbc/cancel_relay.h"

#include <utility>

namespace sluice {

CancelRelay::CancelRelay(Cancellation& cancellation, std::function<void()> interrupt)
    : interrupt_(std::move(interrupt)),
      subscription_(std::in_place, cancellation, [this] { thread_ = std::thread([this] { run(); }); }) {}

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

void CancelRelay::run() {
  constexpr std::chrono::milliseconds kFirstPause{2};  // in which a call that is about to end does so
  constexpr std::chrono::milliseconds kLaterPause{200};
  std::unique_lock lock(mutex_);
  for (auto pause = kFirstPause; !ended_.wait_for(lock, pause, [&] { return done_; }); pause = kLaterPause)
    interrupt_();
}

}  // namespace sluice
