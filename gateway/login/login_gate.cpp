#include "gateway/login/login_gate.h"

#include <algorithm>
#include <vector>

#include "core/error.h"

namespace sluice {
namespace {

constexpr std::size_t kDirectoryTurns = 16;
constexpr std::size_t kMaxDebts = 100'000;

struct Allowance {
  std::string key;
  Clock::duration share;  // of the period, for one failure
};

std::vector<Allowance> allowances_of(const Applicant& applicant, const ThrottleConfig& limits) {
  const std::string site = Network::parse(applicant.address).value_or(Network()).site();
  std::vector<Allowance> allowances;
  const auto add = [&](std::string key, std::size_t failures) {
    if (failures > 0) allowances.push_back({std::move(key), Clock::duration(limits.period) / std::int64_t(failures)});
  };
  add(site, limits.address_failures);
  add(site + '/' + applicant.user, limits.user_failures);
  return allowances;
}

}  // namespace

LoginGate::Arrival::Arrival(LoginGate& gate) : gate_(gate), serial_(++gate.arrivals_) { ++gate_.pending_; }

LoginGate::Arrival::~Arrival() {
  --gate_.pending_;
  if (has_turn_) --gate_.turns_;
}

bool LoginGate::Arrival::crowded_out(std::size_t limit) const {
  return gate_.pending_ > limit && gate_.arrivals_ - serial_ >= limit;
}

bool LoginGate::Arrival::turn_is_free() const { return gate_.turns_ < kDirectoryTurns; }

bool LoginGate::Arrival::take_turn() {
  for (std::size_t taken = gate_.turns_; !has_turn_ && taken < kDirectoryTurns;)
    has_turn_ = gate_.turns_.compare_exchange_weak(taken, taken + 1);
  return has_turn_;
}

void LoginGate::check_throttle(const Applicant& applicant, const ThrottleConfig& limits) {
  const std::vector<Allowance> allowances = allowances_of(applicant, limits);
  const Instant now = Clock::now();
  Clock::duration wait{0};
  const std::lock_guard lock(mutex_);
  for (const Allowance& allowance : allowances) {
    if (const auto found = by_key_.find(allowance.key); found != by_key_.end())
      wait = std::max(wait, found->second->paid_at + allowance.share - limits.period - now);
  }
  if (wait.count() > 0) {
    throw SqlError(SqlState::InvalidAuthorization, "too many failed logins")
        .with_hint(fmt::format("Try again in {} s.", std::chrono::ceil<std::chrono::seconds>(wait).count()));
  }
}

void LoginGate::note_failure(const Applicant& applicant, const ThrottleConfig& limits) {
  const std::vector<Allowance> allowances = allowances_of(applicant, limits);
  const Instant now = Clock::now();
  const std::lock_guard lock(mutex_);
  while (!debts_.empty() && (debts_.front().paid_at <= now || debts_.size() >= kMaxDebts)) {
    by_key_.erase(debts_.front().key);
    debts_.pop_front();
  }
  for (const Allowance& allowance : allowances) {
    if (const auto found = by_key_.find(allowance.key); found != by_key_.end()) {
      debts_.splice(debts_.end(), debts_, found->second);
    } else {
      debts_.push_back({allowance.key, now});
      by_key_.emplace(debts_.back().key, std::prev(debts_.end()));
    }
    debts_.back().paid_at = std::max(debts_.back().paid_at, now) + allowance.share;
  }
}

}  // namespace sluice
