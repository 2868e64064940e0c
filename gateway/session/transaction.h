#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "connectors/source_transaction.h"
#include "gateway/settings/session_settings.h"
#include "gateway/temporary/temporary_table.h"

namespace sluice {

class Session;
class ViewVersions;
struct ModelDraft;

// A session's transaction: what it has changed in the session, and what it holds at sources.
class Transaction {
 public:
  enum class State : std::uint8_t {
    Idle,
    Implicit,  // it ends with the query message, or at Sync
    Block,
    Failed,
  };

  explicit Transaction(Session& session) : session_(session) {}

  State state() const { return state_; }
  bool in_block() const { return state_ >= State::Block; }
  char status_byte() const;
  std::int64_t start_time() const { return start_time_; }
  std::int64_t id();  // thread-safe

  std::int64_t start_if_idle(std::int64_t now);  // gives the transaction's start time
  void open_block() { state_ = State::Block; }
  void commit();  // throws, having rolled back, when a cursor WITH HOLD or the source's commit fails
  void roll_back();
  void fail();  // after an error

  void add_savepoint(std::string name);
  void release(std::string_view name);
  void roll_back_to(std::string_view name);
  bool has_savepoints() const { return !savepoints_.empty(); }

  void note_query() { has_queried_ = true; }
  bool has_queried() const { return has_queried_; }
  void check_mode_change(const Settings& before, const Settings& after) const;  // throws 25001 once it is too late

  // The versions of materialised views that it has read under REPEATABLE READ.
  const std::shared_ptr<ViewVersions>& view_versions();
  const std::shared_ptr<const ModelDraft>& draft() const { return draft_; }
  void set_draft(std::shared_ptr<const ModelDraft> draft) { draft_ = std::move(draft); }
  SourceTransaction& sources() { return sources_; }
  bool has_written() const { return sources_.has_written(); }  // to a source

 private:
  struct Savepoint {
    std::string name;
    SessionSettings::State settings;
    TemporaryTables temporary_tables;
    std::uint64_t last_portal;
    std::shared_ptr<const ModelDraft> draft;
  };

  std::size_t find_savepoint(std::string_view name) const;
  void undo_to_last_savepoint();
  void undo_all();
  void finish();

  Session& session_;
  State state_ = State::Idle;
  std::int64_t start_time_ = 0;
  std::atomic<std::int64_t> id_ = 0;
  std::atomic<bool> has_queried_ = false;
  TemporaryTables committed_tables_;
  std::vector<Savepoint> savepoints_;
  std::shared_ptr<const ModelDraft> draft_;
  std::shared_ptr<ViewVersions> view_versions_;
  SourceTransaction sources_;
};

}  // namespace sluice
