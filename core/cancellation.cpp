#include "core/cancellation.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

namespace sluice {
namespace {

// One per thread rather than per statement, so that a statement that is never cancelled costs no system call.
struct WakeDescriptor {
  int descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  ~WakeDescriptor() { close(descriptor); }
};

}  // namespace

Cancellation::Subscription::Subscription(Cancellation& cancellation, std::function<void()> wake)
    : cancellation_(cancellation), wake_(std::move(wake)) {
  const std::lock_guard lock(cancellation_.mutex_);
  cancellation_.subscriptions_.push_back(this);
  if (cancellation_.cancelled()) wake_();
}

Cancellation::Subscription::~Subscription() {
  const std::lock_guard lock(cancellation_.mutex_);
  std::erase(cancellation_.subscriptions_, this);
}

Cancellation::Cancellation(Cancellation* parent)
    : parent_(std::make_unique<Subscription>(*parent, [this, parent] { cancel(*parent->reason_); })) {}

void Cancellation::cancel(const SqlError& reason) {
  const std::lock_guard lock(mutex_);
  if (cancelled()) return;
  reason_ = std::make_unique<SqlError>(reason);
  cancelled_.store(true, std::memory_order_release);
  for (Subscription* subscription : subscriptions_) subscription->wake_();
}

int Cancellation::wait_for(int descriptor, int events, std::chrono::milliseconds timeout) {
  using Clock = std::chrono::steady_clock;
  thread_local const WakeDescriptor wake;
  const Subscription subscription(*this, [woken = wake.descriptor] { eventfd_write(woken, 1); });
  const Clock::time_point start = Clock::now();
  for (auto left = timeout; left.count() >= 0;
       left = timeout - std::chrono::ceil<std::chrono::milliseconds>(Clock::now() - start)) {
    pollfd watched[] = {{descriptor, static_cast<short>(events), 0}, {wake.descriptor, POLLIN, 0}};
    poll(watched, 2, static_cast<int>(std::min<std::int64_t>(left.count(), INT_MAX)));
    if (eventfd_t ignored = 0; watched[1].revents != 0) eventfd_read(wake.descriptor, &ignored);
    check();
    if (watched[0].revents != 0) return watched[0].revents;
  }
  return 0;
}

}  // namespace sluice
