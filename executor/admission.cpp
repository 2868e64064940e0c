#include "executor/admission.h"

#include <algorithm>
#include <limits>
#include <unordered_map>
#include <utility>

namespace sluice {
namespace {

using Clock = std::chrono::steady_clock;

// Of the process's limit. One statement at its most leaves room for another to start with its most.
constexpr std::size_t kPoolPercent = 85;
constexpr std::size_t kMostPercent = 60;
constexpr std::size_t kMostEstimatedPercent = 20;
constexpr std::size_t kAllowancePercent = 3;
constexpr std::size_t kMostAllowance = std::size_t{16} << 20U;
constexpr double kShortMicroseconds = 50000;

std::size_t percent_of(std::size_t bytes, std::size_t percent) { return bytes / 100 * percent; }

std::size_t limit_of(const MemoryAccount& account) {
  return account.limit() != 0 ? account.limit() : std::numeric_limits<std::size_t>::max() / 2;
}

double bytes_to_hold(const PhysicalNode& node) {
  constexpr double kBytesPerRow = 40;
  constexpr double kBytesPerValue = 20;
  return node.rows * (kBytesPerRow + kBytesPerValue * static_cast<double>(node.output.size()));
}

double estimated_bytes(const PhysicalNode& node) {
  double bytes = 0;
  for (const Step& input : node.inputs) bytes += estimated_bytes(*input);
  if (const auto* join = node.as<JoinStep>()) return bytes + bytes_to_hold(*node.inputs[join->build_left ? 0 : 1]);
  if (node.as<With>() != nullptr) return bytes + bytes_to_hold(*node.inputs[0]);
  const bool holds_its_output = node.as<Aggregate>() != nullptr || node.as<Sort>() != nullptr ||
                                node.as<TopN>() != nullptr || node.as<Window>() != nullptr;
  return holds_its_output ? bytes + bytes_to_hold(node) : bytes;
}

}  // namespace

Admission::Admission(std::shared_ptr<MemoryAccount> process)
    : process_(std::move(process)),
      pool_(percent_of(limit_of(*process_), kPoolPercent)),
      allowance_(std::min(kMostAllowance, percent_of(limit_of(*process_), kAllowancePercent))) {}

// The turn goes to the user who holds least, and among equals to whoever came first.
bool Admission::is_next(const MemoryGrant& grant) const {
  std::unordered_map<std::string_view, std::size_t> held;
  for (const MemoryGrant* holder : holders_) held[holder->user_] += holder->taken_;
  return *std::ranges::min_element(waiters_, {}, [&](const MemoryGrant* waiter) { return held[waiter->user_]; }) ==
         &grant;
}

std::vector<GrantStatus> Admission::status() const {
  const std::lock_guard lock(mutex_);
  std::vector<GrantStatus> rows;
  for (const auto* grants : {&holders_, &waiters_}) {
    for (const MemoryGrant* grant : *grants) {
      rows.push_back({grant->session_, grant->request_, std::string(grant->user_), grants == &waiters_, grant->bytes(),
                      grant->account_->used(), grant->since_});
    }
  }
  return rows;
}

MemoryGrant::MemoryGrant(Admission& admission, const GrantRequest& request, Cancellation& cancellation)
    : admission_(admission), session_(request.session), request_(request.request), user_(request.user) {
  const Settings& settings = request.settings;
  const std::size_t process_limit = limit_of(*admission.process_);
  const auto own_limit = static_cast<std::size_t>(settings.integer("query_max_memory")) << 10U;
  account_ = std::make_shared<MemoryAccount>(own_limit, admission.process_);

  const std::int64_t priority = settings.integer("pdqpriority");
  const std::size_t scaled_pool = percent_of(admission.pool_, settings.integer("max_pdqpriority"));
  ceiling_ =
      priority < 0 ? std::min(scaled_pool, percent_of(process_limit, kMostPercent)) : percent_of(scaled_pool, priority);
  ceiling_ = std::min(std::max(ceiling_, admission.allowance_), own_limit != 0 ? own_limit : process_limit);
  bytes_ = std::min(admission.allowance_, ceiling_);

  // Operators spill at a third of the grant.
  const double estimate = 3 * estimated_bytes(*request.plan.root);
  const bool is_short = request.plan.root->cost < kShortMicroseconds && estimate <= static_cast<double>(bytes_);
  if (!request.may_wait || (is_short && priority <= 0)) return;
  const auto most = static_cast<double>(percent_of(process_limit, kMostEstimatedPercent));
  const std::size_t by_estimate = std::clamp(static_cast<std::size_t>(std::min(estimate, most)), bytes(), ceiling_);
  wait_for(priority < 0 ? by_estimate : ceiling_, std::chrono::milliseconds(settings.integer("admission_timeout")),
           cancellation);
}

void MemoryGrant::wait_for(std::size_t bytes, std::chrono::milliseconds timeout, Cancellation& cancellation) {
  const Cancellation::Subscription wake(cancellation, [this] {
    const std::lock_guard lock(admission_.mutex_);
    admission_.changed_.notify_all();
  });
  std::unique_lock lock(admission_.mutex_);
  bytes_ = bytes;
  since_ = Clock::now();
  admission_.waiters_.push_back(this);
  const bool in_time = admission_.changed_.wait_for(lock, timeout, [&] {
    return cancellation.cancelled() || (admission_.granted_ + bytes <= admission_.pool_ && admission_.is_next(*this));
  });
  admission_.waiters_.remove(this);
  admission_.changed_.notify_all();
  cancellation.check();
  if (!in_time) {
    throw SqlError(SqlState::InsufficientResources, "timed out waiting for a grant of {} kB of memory", bytes >> 10U)
        .with_hint("sys.grants shows which statements hold it. Lower pdqpriority, or raise admission_timeout.");
  }
  take(bytes);
}

void MemoryGrant::take(std::size_t bytes) {
  if (taken_ == 0) {
    admission_.holders_.push_back(this);
    since_ = Clock::now();
  }
  admission_.granted_ += bytes - std::exchange(taken_, bytes);
  bytes_ = bytes;
}

bool MemoryGrant::extend_to(std::size_t bytes) {
  if (bytes <= bytes_) return true;
  if (bytes_ == ceiling_) return false;
  const std::lock_guard lock(admission_.mutex_);
  const std::size_t available = admission_.waiters_.empty() ? admission_.pool_ - admission_.granted_ + taken_ : 0;
  const std::size_t extended = std::min({bytes + bytes / 4, ceiling_, available});
  if (extended > bytes_) take(extended);
  return bytes <= bytes_;
}

MemoryGrant::~MemoryGrant() {
  if (taken_ == 0) return;
  const std::lock_guard lock(admission_.mutex_);
  admission_.granted_ -= taken_;
  admission_.holders_.remove(this);
  admission_.changed_.notify_all();
}

}  // namespace sluice
