#include "gateway/session/transaction.h"

#include "connectors/statement_access.h"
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

void Transaction::commit() {
  try {
    session_.hold_cursors();
    session_.portals().erase_if([](const Portal& portal) { return !portal.held; });
    sources_.commit();
    if (draft_) commit_draft(session_.gateway(), *draft_);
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
  session_.portals().erase_if([](const Portal& portal) { return !portal.held; });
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
  draft_.reset();
}

void Transaction::add_savepoint(std::string name) {
  savepoints_.push_back(
      {std::move(name), session_.settings().state(), session_.temporary_tables(), session_.last_portal(), draft_});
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

AccessOptions access_options(Request& request) {
  const SettingsDigest& digest = request.digest();
  return {.observer = &request.record(),
          .user = &request.user(),
          .transaction = &request.session().transaction().sources(),
          .holds_snapshots = digest.holds_snapshots,
          .write_level = digest.holds_snapshots ? write_level(digest.settings) : std::nullopt,
          .tag = request.source_tag(),
          .fetch_rows = digest.fetch_rows};
}

std::optional<Isolation> write_level(const Settings& settings) {
  constexpr std::string_view kOwnSetting = "isolation_level_for_updates";
  const std::string& level = settings.text(settings.is_set(kOwnSetting) ? kOwnSetting : "transaction_isolation");
  if (settings.flag("transaction_read_only") || level == "read uncommitted") return std::nullopt;
  if (level == "read committed") return Isolation::ReadCommitted;
  return level == "repeatable read" ? Isolation::RepeatableRead : Isolation::Serializable;
}

}  // namespace sluice
