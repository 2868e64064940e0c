#include "connectors/pool/fetch.h"

#include <utility>

#include "catalog/native_query.h"
#include "connectors/knowledge/source_keeper.h"

namespace sluice {

void Spool::push(Batch batch) {
  constexpr std::size_t kMaxHeldBytes = std::size_t{8} << 20U;
  if (held_bytes_ >= kMaxHeldBytes || file_.batches() > 0) {
    file_.append(batch);
    return;
  }
  held_bytes_ += batch.footprint();
  held_.push_back(std::move(batch));
}

std::optional<Batch> Spool::pop() {
  if (held_.empty()) return file_.read_next();
  Batch batch = std::move(held_.front());
  held_.pop_front();
  held_bytes_ -= batch.footprint();
  return batch;
}

Fetch::Fetch(std::shared_ptr<SourceSession> session, FetchRequest request)
    : session_(std::move(session)), request_(std::move(request)) {
  command_.id = request_.id;
  command_.source = &request_.source;
  command_.query = &request_.query;
}

// Whichever thread meets an error, it is kept for the consumer, who gets it after the rows that came before it.
template <class Step>
void Fetch::guarded(Step step) {
  try {
    step();
  } catch (const SqlError& error) {
    failure_ = std::current_exception();
    if (dynamic_cast<const StalePlan*>(&error) != nullptr)
      session_->keeper_->request_refresh(SourceKeeper::Reading::Definitions);
    end(&error);
  } catch (...) {
    failure_ = std::current_exception();
    end();
  }
}

void Fetch::start_if_possible() {
  const std::lock_guard lock(mutex_);
  guarded([&] { start(/*may_wait=*/false); });
}

std::optional<Batch> Fetch::next() {
  const std::lock_guard lock(mutex_);
  std::optional<Batch> batch = spool_.pop();
  if (batch) return batch;
  guarded([&] {
    if (phase_ == Phase::Waiting) start(/*may_wait=*/true);
    if (phase_ == Phase::Running) batch = read();
  });
  if (failure_) std::rethrow_exception(failure_);
  return batch;
}

void Fetch::close() {
  const std::lock_guard lock(mutex_);
  end();
}

void Fetch::start(bool may_wait) {
  request_.cancellation.check();
  SourceSession::Claim claim = session_->claim(shared_from_this(), request_, may_wait);
  while (!claim.lease) {
    if (!may_wait) return;
    claim.blocker->spool_batch();
    request_.cancellation.check();
    claim = session_->claim(shared_from_this(), request_, may_wait);
  }
  lease_ = std::move(claim.lease);
  phase_ = Phase::Running;
  bytes_before_ = lease_->bytes_read();
  command_.backend = lease_->server().backend;
  if (request_.observer != nullptr) {
    started_at_ = std::chrono::steady_clock::now();
    request_.observer->source_started(command_);
  }
  lease_->set_fetch_rows(request_.fetch_rows);
  try {
    if (request_.rows_changed != nullptr) {
      dynamic_cast<WritableConnection&>(*lease_).start_write(request_.query, request_.copied, request_.cancellation);
    } else if (is_native(request_.source)) {
      claim.sharing = {};
      lease_->start_native(request_.query, request_.cancellation);
    } else if (const std::unique_lock sharing = std::move(claim.sharing)) {
      session_->shared_id_ = lease_->start_and_share_snapshot(request_.query, request_.cancellation);
    } else {
      lease_->start(request_.query, request_.cancellation);
    }
  } catch (const SqlError& error) {
    retry_or_rethrow(error);
  }
}

void Fetch::spool_batch() {
  const std::lock_guard lock(mutex_);
  if (phase_ != Phase::Running) return;
  guarded([&] {
    if (std::optional<Batch> batch = read()) spool_.push(std::move(*batch));
  });
}

std::optional<Batch> Fetch::read() {
  request_.cancellation.check();
  std::optional<Batch> batch;
  try {
    batch = lease_->next();
  } catch (const SqlError& error) {
    retry_or_rethrow(error);
    return read();
  }
  if (batch) command_.rows += batch->rows;
  bytes_.store(lease_->bytes_read() - bytes_before_, std::memory_order_relaxed);
  command_.bytes = bytes_read();
  if (batch && request_.observer != nullptr) request_.observer->source_fetched(command_);
  if (lease_->busy()) return batch;
  if (request_.rows_changed != nullptr)
    command_.rows = *request_.rows_changed = dynamic_cast<WritableConnection&>(*lease_).rows_changed();
  command_.complete = true;
  end();
  return batch;
}

// A pooled connection may have died unnoticed. While nothing has been seen of its snapshot, another will do for a read.
void Fetch::retry_or_rethrow(const SqlError& error) {
  if (request_.rows_changed != nullptr || is_native(request_.source)) throw;
  const bool lost = error.state() == SqlState::ConnectionFailure && !request_.cancellation.cancelled();
  if (!lost || command_.rows > 0 || std::exchange(retried_, true) || !session_->may_start_afresh()) throw;
  lease_.reconnect(request_.cancellation);
  session_->begin(*lease_);
  lease_->set_fetch_rows(request_.fetch_rows);
  bytes_before_ = lease_->bytes_read();
  command_.backend = lease_->server().backend;
  if (request_.observer != nullptr) request_.observer->source_retried(command_, error);
  lease_->start(request_.query, request_.cancellation);
}

void Fetch::end(const SqlError* error) {
  const Phase before = std::exchange(phase_, Phase::Ended);
  if (before == Phase::Ended) return;
  session_->leave(*this, std::move(lease_));
  if (before == Phase::Waiting || request_.observer == nullptr) return;
  command_.bytes = bytes_read();
  command_.elapsed =
      std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() - started_at_);
  command_.error = error;
  request_.observer->source_ended(command_);
}

}  // namespace sluice
