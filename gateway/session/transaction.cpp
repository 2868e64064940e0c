#include "gateway/session/transaction.h"

#include "gateway/session/session.h"

namespace sluice {

char Transaction::status_byte() const {
  if (state_ == State::Failed) return 'E';
  return state_ == State::Block ? 'T' : 'I';
}

std::int64_t Transaction::id() {
  if (std::int64_t none = 0; id_ == 0) id_.compare_exchange_strong(none, session_.gateway().next_transaction_id());
  return id_;
}

std::int64_t Transaction::start_if_idle(std::int64_t now) {
  if (state_ == State::Idle) {
    state_ = State::Implicit;
    start_time_ = now;
  }
  return start_time_;
}

HeldSnapshots& Transaction::snapshots() { return snapshots_ ? *snapshots_ : snapshots_.emplace(); }

void Transaction::commit() {
  try {
    session_.hold_cursors();
  } catch (...) {
    roll_back();
    throw;
  }
  session_.portals().erase_if([](const Portal& portal) { return !portal.held; });
  session_.settings().end_transaction(/*commit=*/true);
  committed_tables_ = session_.temporary_tables().after_commit();
  session_.set_temporary_tables(committed_tables_);
  finish();
}

void Transaction::roll_back() {
  undo_all();
  finish();
}

void Transaction::fail() {
  if (!in_block()) return roll_back();
  state_ = State::Failed;
  has_savepoints() ? undo_to(savepoints_.back()) : undo_all();
}

void Transaction::undo_all() {
  session_.portals().erase_if([](const Portal& portal) { return !portal.held; });
  session_.settings().end_transaction(/*commit=*/false);
  session_.set_temporary_tables(committed_tables_);
  snapshots_.reset();
}

void Transaction::undo_to(const Savepoint& savepoint) {
  session_.portals().erase_if([&](const Portal& portal) { return portal.serial > savepoint.last_portal; });
  session_.settings().restore(savepoint.settings);
  session_.set_temporary_tables(savepoint.temporary_tables);
}

void Transaction::finish() {
  state_ = State::Idle;
  id_.store(0, std::memory_order_relaxed);
  has_queried_.store(false, std::memory_order_relaxed);
  savepoints_.clear();
  snapshots_.reset();
}

void Transaction::add_savepoint(std::string name) {
  savepoints_.push_back(
      {std::move(name), session_.settings().state(), session_.temporary_tables(), session_.last_portal()});
}

std::size_t Transaction::find_savepoint(std::string_view name) const {
  for (std::size_t position = savepoints_.size(); position-- > 0;) {
    if (savepoints_[position].name == name) return position;
  }
  throw SqlError(SqlState::InvalidSavepoint, "savepoint {} does not exist", quoted(name));
}

void Transaction::release(std::string_view name) { savepoints_.resize(find_savepoint(name)); }

void Transaction::roll_back_to(std::string_view name) {
  savepoints_.resize(find_savepoint(name) + 1);
  undo_to(savepoints_.back());
  state_ = State::Block;
}

}  // namespace sluice
