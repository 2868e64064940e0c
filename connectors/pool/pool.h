#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "connectors/driver/driver.h"
#include "connectors/waiting.h"

namespace sluice {

class Pool;
struct PoolAccount;
using Account = std::shared_ptr<PoolAccount>;

// One of a pool's places, with its connection. Destroying it stops what the connection runs and ends its snapshot,
// without waiting for either.
class Lease {
 public:
  Lease() = default;
  Lease(Lease&&) noexcept = default;
  Lease& operator=(Lease&& other) noexcept;
  ~Lease();

  explicit operator bool() const { return pool_ != nullptr; }
  Connection& operator*() const { return *connection_; }
  Connection* operator->() const { return connection_.get(); }

  // Stops the connection's query, if it has one, on another thread. Only settle() may follow.
  void stop() noexcept;
  void settle(Cancellation& cancellation);
  // Replaces the connection, keeping the place. Is empty if that throws.
  void reconnect(Cancellation& cancellation);

 private:
  friend class Pool;

  std::shared_ptr<Pool> pool_;
  Account account_;
  std::unique_ptr<Connection> connection_;
  std::shared_future<void> stopped_;
};

// The connections to one source: at most max_connections, handed out first come, first served. Each belongs to
// one account, and is closed when another needs its place. Thread-safe.
class Pool : public std::enable_shared_from_this<Pool> {
 public:
  struct Usage {
    std::size_t idle;
    std::size_t leased;
    std::size_t waiting;
  };

  // `background` outlives the pool.
  Pool(std::shared_ptr<const SourceConfig> config, const Driver& driver, BackgroundTasks& background);

  const SourceConfig& config() const { return *config_; }
  const Driver& driver() const { return driver_; }
  Usage usage() const;

  // A user who has a credential for the source has an account that no other shares. Null has the source's own.
  Account account_of(const User* user);

  // Throws 53300 when the queue is full or its timeout passes, and 08001 when the source cannot be reached.
  Lease acquire(Cancellation& cancellation, const Account& account);
  Lease acquire(Cancellation& cancellation) { return acquire(cancellation, own_account_); }
  // Empty unless a place is free and a connection can be had for it.
  Lease try_acquire(Cancellation& cancellation, const Account& account);

  void close_idle_connections();  // those past the source's idle_timeout
  void forget_rejected_password();

 private:
  friend class Lease;
  using Clock = std::chrono::steady_clock;

  struct Idle {
    std::unique_ptr<Connection> connection;
    Account account;
    Clock::time_point since;
  };
  struct Waiter {
    std::condition_variable turn;
    bool admitted = false;
  };

  bool take_free_place();
  void wait_for_place(Cancellation& cancellation);
  std::optional<Idle> take_idle(const Account& account);
  Lease occupy_place(Cancellation& cancellation, const Account& account);
  Lease connect(Lease place, Cancellation& cancellation);
  std::unique_ptr<Connection> open_connection(PoolAccount& account);
  void give_back(std::unique_ptr<Connection> connection, Account account) noexcept;

  std::shared_ptr<const SourceConfig> config_;
  const Driver& driver_;
  BackgroundTasks& background_;
  Account own_account_;

  mutable std::mutex mutex_;
  std::size_t leased_ = 0;
  std::vector<Idle> idle_;  // the last was used last, and has the statements that are in demand
  std::deque<Waiter*> queue_;
  std::map<std::pair<std::string, const SourceCredential*>, Account> user_accounts_;
};

}  // namespace sluice
