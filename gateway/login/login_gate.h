#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "catalog/login_config.h"
#include "gateway/clock.h"
#include "gateway/login/applicant.h"

namespace sluice {

// What is remembered of logins from one configuration to the next. Thread-safe.
class LoginGate {
 public:
  // A connection that has not logged in yet.
  class Arrival {
   public:
    explicit Arrival(LoginGate& gate);
    ~Arrival();
    Arrival(const Arrival&) = delete;
    Arrival& operator=(const Arrival&) = delete;

    // Whether there are more than `limit`, and this is among the oldest.
    bool crowded_out(std::size_t limit) const;
    // Only a few wait for the directory at once, since each takes a thread. A turn lasts as long as the arrival.
    bool turn_is_free() const;
    bool take_turn();

   private:
    LoginGate& gate_;
    std::uint64_t serial_;
    bool has_turn_ = false;
  };

  // Throws 28000 when too many logins like this one have failed of late.
  void check_throttle(const Applicant& applicant, const ThrottleConfig& limits);
  void note_failure(const Applicant& applicant, const ThrottleConfig& limits);

  // Since the start of the process.
  std::atomic<std::uint64_t> logins = 0;
  std::atomic<std::uint64_t> refusals = 0;

 private:
  // Each failure puts `paid_at` off by its share of the period.
  struct Debt {
    std::string key;
    Instant paid_at;
  };

  std::atomic<std::uint64_t> arrivals_ = 0;
  std::atomic<std::size_t> pending_ = 0;
  std::atomic<std::size_t> turns_ = 0;

  std::mutex mutex_;
  std::list<Debt> debts_;  // by their last failure, oldest first
  std::unordered_map<std::string_view, std::list<Debt>::iterator> by_key_;
};

}  // namespace sluice
