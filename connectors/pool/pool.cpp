#include "connectors/pool/pool.h"

#include <algorithm>
#include <utility>

#include "catalog/source_credentials.h"
#include "catalog/source_url.h"
#include "connectors/driver/source_errors.h"

namespace sluice {
namespace {

constexpr std::chrono::seconds kTrustInLastConnect{10};
constexpr std::chrono::minutes kPauseAfterRejectedPassword{15};

}  // namespace

// Whom connections log in as, and how that has gone.
struct PoolAccount {
  struct Failure {
    std::exception_ptr error;
    Deadline time;
    bool password_rejected = false;
    std::optional<std::string> password;
  };

  explicit PoolAccount(std::shared_ptr<const SourceConfig> source) : config(std::move(source)) {}

  std::shared_ptr<const SourceConfig> config;
  std::mutex probe_mutex;  // held by the one attempt that finds out whether connecting works
  // Under the pool's mutex.
  Deadline connected_at;
  std::optional<Failure> failure;
};

Lease& Lease::operator=(Lease&& other) noexcept {
  Lease taken(std::move(other));
  std::swap(pool_, taken.pool_);
  std::swap(account_, taken.account_);
  std::swap(connection_, taken.connection_);
  std::swap(stopped_, taken.stopped_);
  return *this;
}

Lease::~Lease() {
  if (!pool_) return;
  stop();
  if (!stopped_.valid()) {
    pool_->give_back(std::move(connection_), std::move(account_));
    return;
  }
  pool_->background_.run([pool = pool_, account = account_, stopped = stopped_, connection = connection_.release()] {
    stopped.wait();
    pool->give_back(std::unique_ptr<Connection>(connection), account);
  });
}

void Lease::stop() noexcept {
  if (stopped_.valid() || !connection_ || !connection_->busy()) return;
  auto task = std::make_shared<std::packaged_task<void()>>([connection = connection_.get()] { connection->stop(); });
  stopped_ = task->get_future();
  pool_->background_.run([task] { (*task)(); });
}

void Lease::settle(Cancellation& cancellation) {
  if (!stopped_.valid()) return;
  while (stopped_.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) cancellation.check();
  stopped_ = {};
}

void Lease::reconnect(Cancellation& cancellation) {
  connection_.reset();
  const std::shared_ptr<Pool> pool = pool_;
  *this = pool->connect(std::move(*this), cancellation);
}

Pool::Pool(std::shared_ptr<const SourceConfig> config, const Driver& driver, BackgroundTasks& background)
    : config_(std::move(config)),
      driver_(driver),
      background_(background),
      own_account_(std::make_shared<PoolAccount>(config_)) {}

Account Pool::account_of(const User* user) {
  const SourceCredential* credential = user != nullptr ? credential_for(*user, *config_) : nullptr;
  if (credential == nullptr) return own_account_;
  const std::lock_guard lock(mutex_);
  Account& account = user_accounts_[{user->name, credential}];
  if (!account)
    account = std::make_shared<PoolAccount>(std::make_shared<SourceConfig>(with_credential(*config_, *credential)));
  return account;
}

Pool::Usage Pool::usage() const {
  const std::lock_guard lock(mutex_);
  return {idle_.size(), leased_, queue_.size()};
}

Lease Pool::acquire(Cancellation& cancellation, const Account& account) {
  if (config_->paused) throw source_error(config_->name, SqlState::CannotConnectNow, "it is paused");
  if (!take_free_place()) wait_for_place(cancellation);
  return occupy_place(cancellation, account);
}

Lease Pool::try_acquire(Cancellation& cancellation, const Account& account) {
  if (!take_free_place()) return {};
  try {
    return occupy_place(cancellation, account);
  } catch (const SqlError&) {
    return {};
  }
}

// A place that is given back goes straight to the first waiter, so none is free while anybody waits.
bool Pool::take_free_place() {
  const std::lock_guard lock(mutex_);
  if (leased_ == config_->max_connections) return false;
  ++leased_;
  return true;
}

void Pool::wait_for_place(Cancellation& cancellation) {
  const auto refusal = [&](std::string_view reason) {
    return source_error(config_->name, SqlState::TooManyConnections,
                        fmt::format("all {} connections are in use, and {}", config_->max_connections, reason));
  };
  Waiter waiter;
  std::unique_lock lock(mutex_);
  if (leased_ < config_->max_connections) {
    ++leased_;
    return;
  }
  if (queue_.size() >= config_->max_queued) throw refusal("the queue for them is full");
  queue_.push_back(&waiter);
  lock.unlock();
  wait_until(mutex_, waiter.turn, cancellation, deadline_after(config_->queue_timeout),
             [&] { return waiter.admitted; });
  lock.lock();
  if (waiter.admitted) return;
  std::erase(queue_, &waiter);
  cancellation.check();
  throw refusal("none came free within its queue_timeout");
}

// The account's latest connection. When it has none and the pool is full, the oldest of another is closed.
std::optional<Pool::Idle> Pool::take_idle(const Account& account) {
  std::optional<Idle> evicted;  // closed after the lock is released
  const std::lock_guard lock(mutex_);
  const auto take = [&](std::vector<Idle>::iterator position) {
    Idle idle = std::move(*position);
    idle_.erase(position);
    return idle;
  };
  const auto own =
      std::find_if(idle_.rbegin(), idle_.rend(), [&](const Idle& idle) { return idle.account == account; });
  if (own != idle_.rend()) return take(std::prev(own.base()));
  if (idle_.size() + leased_ > config_->max_connections) evicted = take(idle_.begin());
  return std::nullopt;
}

Lease Pool::occupy_place(Cancellation& cancellation, const Account& account) {
  Lease lease;
  lease.pool_ = shared_from_this();
  lease.account_ = account;
  while (std::optional<Idle> idle = take_idle(account)) {
    if (!idle->connection->alive(Clock::now() - idle->since)) continue;
    lease.connection_ = std::move(idle->connection);
    return lease;
  }
  return connect(std::move(lease), cancellation);
}

// Client libraries block in name lookup and handshakes, so another thread connects. If the caller stops waiting, the
// place stays taken until that thread is done, and the connection goes to the pool.
Lease Pool::connect(Lease place, Cancellation& cancellation) {
  struct Attempt {
    Lease lease;
    std::exception_ptr error;
    std::mutex mutex;
    std::condition_variable ended;
    bool done = false;
  };
  const auto attempt = std::make_shared<Attempt>();
  attempt->lease = std::move(place);
  background_.run([this, attempt] {
    try {
      attempt->lease.connection_ = open_connection(*attempt->lease.account_);
    } catch (...) {
      attempt->error = std::current_exception();
    }
    const std::lock_guard lock(attempt->mutex);
    attempt->done = true;
    attempt->ended.notify_all();
  });
  const auto hosts = std::count(config_->url.begin(), config_->url.end(), ',') + 1;
  const Deadline deadline = deadline_after(config_->connect_timeout * hosts + std::chrono::seconds(1));
  if (!wait_until(attempt->mutex, attempt->ended, cancellation, deadline, [&] { return attempt->done; })) {
    cancellation.check();
    throw source_unreachable(config_->name, "no answer came within its connect_timeout");
  }
  Lease lease = std::move(attempt->lease);
  if (attempt->error) std::rethrow_exception(attempt->error);
  return lease;
}

// Unless connecting has just worked, attempts go one at a time and share a failure, so that a burst of statements
// presents a wrong password once.
std::unique_ptr<Connection> Pool::open_connection(PoolAccount& account) {
  const Clock::time_point asked = Clock::now();
  std::optional<std::string> password;
  try {
    password = password_of(*account.config);
  } catch (const SqlError& unreadable) {
    throw source_unreachable(config_->name, unreadable.what());
  }
  std::unique_lock probe(account.probe_mutex);
  std::unique_lock lock(mutex_);
  std::optional<PoolAccount::Failure>& failure = account.failure;
  if (failure && failure->password == password) {
    const bool paused = failure->password_rejected && asked < failure->time + kPauseAfterRejectedPassword;
    if (paused || asked < failure->time) std::rethrow_exception(failure->error);
  }
  if (!failure && asked < account.connected_at + kTrustInLastConnect) probe.unlock();
  lock.unlock();
  try {
    std::unique_ptr<Connection> connection = driver_.connect(*account.config, password);
    lock.lock();
    failure.reset();
    account.connected_at = Clock::now();
    return connection;
  } catch (const SqlError& error) {
    lock.lock();
    failure = {std::current_exception(), Clock::now(), dynamic_cast<const PasswordRejected*>(&error) != nullptr,
               password};
    throw;
  }
}

void Pool::give_back(std::unique_ptr<Connection> connection, Account account) noexcept {
  if (connection && !connection->broken()) connection->end_snapshot();
  if (connection && (connection->broken() || connection->retired())) connection.reset();
  const std::lock_guard lock(mutex_);
  if (connection) idle_.push_back({std::move(connection), std::move(account), Clock::now()});
  if (queue_.empty()) {
    --leased_;
    return;
  }
  queue_.front()->admitted = true;
  queue_.front()->turn.notify_all();
  queue_.pop_front();
}

void Pool::close_idle_connections() {
  if (config_->idle_timeout.count() == 0) return;
  const Clock::time_point oldest = Clock::now() - config_->idle_timeout;
  std::vector<Idle> expired;  // closed after the lock is released
  const std::lock_guard lock(mutex_);
  const auto kept = std::find_if(idle_.begin(), idle_.end(), [&](const Idle& idle) { return idle.since > oldest; });
  expired.assign(std::make_move_iterator(idle_.begin()), std::make_move_iterator(kept));
  idle_.erase(idle_.begin(), kept);
}

void Pool::forget_rejected_password() {
  const std::lock_guard lock(mutex_);
  const auto forget = [](PoolAccount& account) {
    if (account.failure) account.failure->password_rejected = false;
  };
  forget(*own_account_);
  for (const auto& entry : user_accounts_) forget(*entry.second);
}

}  // namespace sluice
