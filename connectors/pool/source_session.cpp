#include "connectors/pool/source_session.h"

#include <algorithm>
#include <utility>

#include "connectors/driver/source_errors.h"
#include "connectors/knowledge/source_keeper.h"
#include "connectors/pool/fetch.h"
#include "connectors/statement_access.h"

namespace sluice {
namespace {

class FetchStream final : public RowStream {
 public:
  explicit FetchStream(std::shared_ptr<Fetch> fetch) : fetch_(std::move(fetch)) {}
  ~FetchStream() override { fetch_->close(); }

  std::optional<Batch> next() override { return fetch_->next(); }
  std::uint64_t bytes_read() const override { return fetch_->bytes_read(); }

 private:
  std::shared_ptr<Fetch> fetch_;
};

}  // namespace

SourceSession::SourceSession(std::shared_ptr<SourceKeeper> keeper, const User* user, Span span,
                             Cancellation& cancellation, std::optional<Isolation> write_level)
    : keeper_(std::move(keeper)),
      pool_(keeper_->pool().get()),
      account_(pool_->account_of(user)),
      span_(span),
      write_level_(write_level) {
  Lease& lease = idle_.emplace_back(pool_->acquire(cancellation, account_));
  // A write is not sent twice, so the connection is checked however lately it was used.
  if (writes() && !lease->alive(std::chrono::steady_clock::duration::max())) lease.reconnect(cancellation);
  begin(*lease);
  if (span_ != Span::OneQuery && !writes() && lease->server().snapshots == Snapshots::Shared)
    concurrency_ = pool_->config().max_scan_connections;
}

void SourceSession::begin(Connection& connection) const {
  if (write_level_) {
    dynamic_cast<WritableConnection&>(connection).begin_writing(*write_level_);
  } else if (span_ != Span::OneQuery) {
    connection.begin_snapshot({});
  }
}

void SourceSession::borrow_connection(Cancellation& cancellation, const std::function<void(Connection&)>& use) {
  std::unique_lock lock(mutex_);
  while (!running_.empty()) {
    const std::shared_ptr<Fetch> blocker = running_.front();
    lock.unlock();
    blocker->spool_batch();
    lock.lock();
  }
  ++started_;
  Lease lease = take_idle(cancellation);
  if (!lease) throw transaction_lost(pool_->config().name);
  Lease& kept = idle_.emplace_back(std::move(lease));
  try {
    use(*kept);
  } catch (...) {
    kept->stop();
    throw;
  }
}

void SourceSession::use_connection(Cancellation& cancellation, const std::function<void(WritableConnection&)>& use) {
  borrow_connection(cancellation, [&](Connection& connection) { use(dynamic_cast<WritableConnection&>(connection)); });
}

void SourceSession::run_command(std::string sql) {
  Cancellation never;
  use_connection(never, [&](WritableConnection& connection) { connection.run_to_end(std::move(sql)); });
}

void SourceSession::commit() {
  const std::string& source = pool_->config().name;
  Cancellation never;
  use_connection(never, [&](WritableConnection& connection) {
    if (!connection.alive(std::chrono::steady_clock::duration::max())) throw transaction_lost(source);
    try {
      connection.commit();
    } catch (const SqlError& error) {
      if (!connection.broken() && error.state() != SqlState::QueryCanceled) throw;
      throw unknown_outcome(source, error);
    }
  });
}

std::unique_ptr<RowStream> SourceSession::open(FetchRequest request) {
  const auto fetch = std::make_shared<Fetch>(shared_from_this(), std::move(request));
  auto stream = std::make_unique<FetchStream>(fetch);
  {
    const std::lock_guard lock(mutex_);
    ++unfinished_;
    finished_ = span_ == Span::OneQuery;
  }
  fetch->start_if_possible();
  return stream;
}

void SourceSession::finish() {
  std::unique_lock lock(mutex_);
  finished_ = true;
  release_unneeded(std::move(lock));
}

Lease SourceSession::take_idle(Cancellation& cancellation) {
  while (!idle_.empty()) {
    idle_.back().settle(cancellation);
    Lease lease = std::move(idle_.back());
    idle_.pop_back();
    // One that broke before any query ran is replaced by the first.
    if (!lease->broken() || started_ == 0) return lease;
  }
  return {};
}

SourceSession::Claim SourceSession::claim(std::shared_ptr<Fetch> fetch, const FetchRequest& request, bool may_wait) {
  std::unique_lock lock(mutex_);
  Claim claim;
  claim.lease = take_idle(request.cancellation);
  if (!claim.lease && !shared_id_.empty() && !running_.empty() && running_.size() < concurrency()) {
    claim.lease = pool_->try_acquire(request.cancellation, account_);
    if (claim.lease) claim.lease->begin_snapshot(shared_id_);
  }
  if (!claim.lease && !running_.empty()) {
    contended_ = true;
    claim.blocker = running_.front();
    return claim;
  }
  if (!claim.lease) {
    if (writes()) throw transaction_lost(pool_->config().name);
    if (span_ != Span::OneQuery)
      throw connection_lost(pool_->config().name, "the snapshot that was being read is gone");
    if (!may_wait) return claim;
    claim.lease = pool_->acquire(request.cancellation, account_);
  }
  ++started_;
  running_.push_back(std::move(fetch));
  // A busy connection cannot be asked for the id, so it is asked beforehand, unless the query is a quick one.
  if (shared_id_.empty() && concurrency() > 1 && (contended_ || !request.query.reusable))
    claim.sharing = std::move(lock);
  return claim;
}

bool SourceSession::may_start_afresh() {
  const std::lock_guard lock(mutex_);
  if (span_ != Span::OneQuery && started_ != 1) return false;
  shared_id_.clear();
  return true;
}

void SourceSession::leave(const Fetch& fetch, Lease lease) {
  lease.stop();
  std::unique_lock lock(mutex_);
  std::erase_if(running_, [&](const auto& other) { return other.get() == &fetch; });
  if (lease) idle_.push_back(std::move(lease));
  --unfinished_;
  release_unneeded(std::move(lock));
}

// No connection goes while a fetch is unfinished: that one may have yet to join the snapshot that this one exported.
void SourceSession::release_unneeded(std::unique_lock<std::mutex> lock) {
  const std::size_t kept = span_ == Span::Transaction ? 1 : 0;
  if (!finished_ || unfinished_ > 0 || idle_.size() <= kept) return;
  std::vector<Lease> released = std::exchange(idle_, {});
  if (kept > 0) idle_.push_back(std::move(released.front()));
  shared_id_.clear();
  lock.unlock();
}

}  // namespace sluice
