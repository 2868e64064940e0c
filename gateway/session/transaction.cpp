#include "gateway/session/transaction.h"

#include "gateway/matviews/view_versions.h"
#include "gateway/model/definitions.h"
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

void Transaction::check_mode_change(const Settings& before, const Settings& after) const {
  if (!has_queried()) return;
  if (before.text("transaction_isolation") != after.text("transaction_isolation")) {
    throw SqlError(SqlState::ActiveTransaction, "SET TRANSACTION ISOLATION LEVEL must be called before any query");
  }
  if (before.flag("transaction_read_only") && !after.flag("transaction_read_only")) {
    throw SqlError(SqlState::ActiveTransaction, "transaction read-write mode must be set before any query");
  }
}

const std::shared_ptr<ViewVersions>& Transaction::view_versions() {
  if (!view_versions_) view_versions_ = std::make_shared<ViewVersions>();
  return view_versions_;
}

void Transaction::commit() {
  try {
    session_.portals().hold_cursors();
    session_.portals().close_all_but_held();
    sources_.commit();
    if (draft_) session_.gateway().definitions().commit(session_.gateway(), *draft_);
  } catch (...) {
    roll_back();
    throw;
  }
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
  has_savepoints() ? undo_to_last_savepoint() : undo_all();
}

void Transaction::undo_all() {
  session_.portals().close_all_but_held();
  session_.settings().end_transaction(/*commit=*/false);
  session_.set_temporary_tables(committed_tables_);
  draft_.reset();
  sources_.roll_back();
}

void Transaction::undo_to_last_savepoint() {
  const Savepoint& savepoint = savepoints_.back();
  session_.portals().erase_if([&](const Portal& portal) { return portal.serial > savepoint.last_portal; });
  session_.settings().restore(savepoint.settings);
  session_.set_temporary_tables(savepoint.temporary_tables);
  draft_ = savepoint.draft;
  sources_.roll_back_to(savepoints_.size() - 1);
}

void Transaction::finish() {
  state_ = State::Idle;
  id_.store(0, std::memory_order_relaxed);
  has_queried_.store(false, std::memory_order_relaxed);
  savepoints_.clear();
  view_versions_.reset();
  draft_.reset();
}

void Transaction::add_savepoint(std::string name) {
  savepoints_.push_back({std::move(name), session_.settings().state(), session_.temporary_tables(),
                         session_.portals().last_serial(), draft_});
  sources_.add_savepoint();
}

std::size_t Transaction::find_savepoint(std::string_view name) const {
  for (std::size_t position = savepoints_.size(); position-- > 0;) {
    if (savepoints_[position].name == name) return position;
  }
  throw SqlError(SqlState::InvalidSavepoint, "savepoint {} does not exist", quoted(name));
}

void Transaction::release(std::string_view name) {
  savepoints_.resize(find_savepoint(name));
  sources_.release(savepoints_.size());
}

void Transaction::roll_back_to(std::string_view name) {
  savepoints_.resize(find_savepoint(name) + 1);
  undo_to_last_savepoint();
  state_ = State::Block;
}

}  // namespace sluice
