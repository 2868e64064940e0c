#include "connectors/source_session.h"

#include <algorithm>
#include <utility>

#include "connectors/fetch.h"
#include "connectors/source_errors.h"
#include "connectors/source_keeper.h"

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

SourceSession::SourceSession(std::shared_ptr<SourceKeeper> keeper, Span span, Cancellation& cancellation)
    : keeper_(std::move(keeper)), pool_(keeper_->pool().get()), span_(span) {
  idle_.push_back(pool_->acquire(cancellation));
  if (span_ != Span::OneQuery) idle_.back()->begin_snapshot({});
}

std::size_t SourceSession::concurrency() const {
  return span_ != Span::OneQuery && pool_->driver().shares_snapshots ? pool_->config().max_scan_connections : 1;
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
    claim.lease = pool_->try_acquire(request.cancellation);
    if (claim.lease) claim.lease->begin_snapshot(shared_id_);
  }
  if (!claim.lease && !running_.empty()) {
    contended_ = true;
    claim.blocker = running_.front();
    return claim;
  }
  if (!claim.lease) {
    if (span_ != Span::OneQuery)
      throw connection_lost(pool_->config().name, "the snapshot that was being read is gone");
    if (!may_wait) return claim;
    claim.lease = pool_->acquire(request.cancellation);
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
