#include <algorithm>
#include <filesystem>
#include <thread>
#include <utility>

#include "catalog/source_url.h"
#include "connectors/driver/native_statement.h"
#include "connectors/driver/source_errors.h"
#include "connectors/driver/statement_cache.h"
#include "connectors/driver/writable_connection.h"
#include "connectors/sqlite/functions.h"
#include "connectors/sqlite/handle.h"
#include "connectors/sqlite/result_columns.h"
#include "connectors/sqlite/sqlite_driver.h"
#include "connectors/sqlite/values.h"
#include "connectors/waiting.h"

namespace sluice {
namespace {

using std::chrono::milliseconds;

SqliteHandle open_database(const SourceConfig& config) {
  const SourceUrl url = parse_url(config.url);
  const std::string path = (std::filesystem::path(config.folder) / (url.hosts + url.path)).lexically_normal();
  int status = SQLITE_OK;
  SqliteHandle database = open_sqlite(path, config.writable ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY, status);
  if (status != SQLITE_OK) throw source_unreachable(config.name, fmt::format("{}: {}", path, sqlite3_errstr(status)));
  // Otherwise the quoted name of a dropped column would be taken for a string.
  sqlite3_db_config(database.get(), SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
  sqlite3_exec(database.get(), "PRAGMA case_sensitive_like = ON; PRAGMA query_only = ON; PRAGMA foreign_keys = ON",
               nullptr, nullptr, nullptr);
  return database;
}

int bind(sqlite3_stmt* statement, int position, const Value& value) {
  if (value.is_null()) return sqlite3_bind_null(statement, position);
  if (is_integer(value.type())) return sqlite3_bind_int64(statement, position, value.as<std::int64_t>());
  if (is_float(value.type())) return sqlite3_bind_double(statement, position, value.as<double>());
  if (!is_string(value.type()) && !value.type().is(TypeId::Bytea)) {
    throw unsupported(fmt::format("sending a value of type {} to SQLite", type_name(value.type())));
  }
  const auto bytes = value.as<std::string_view>();
  if (value.type().is(TypeId::Bytea))
    return sqlite3_bind_blob64(statement, position, bytes.data(), bytes.size(), SQLITE_STATIC);
  return sqlite3_bind_text64(statement, position, bytes.data(), bytes.size(), SQLITE_STATIC, SQLITE_UTF8);
}

// Whether the text holds no statement. Merely preparing a PRAGMA carries it out, so an empty database is asked.
bool is_blank(const char* sql) {
  if (*sql == '\0') return true;
  int status = SQLITE_OK;
  const SqliteHandle scratch = open_sqlite(":memory:", SQLITE_OPEN_READONLY, status);
  sqlite3_set_authorizer(
      scratch.get(), [](void*, int, const char*, const char*, const char*, const char*) { return SQLITE_DENY; },
      nullptr);
  sqlite3_stmt* prepared = nullptr;
  status = sqlite3_prepare_v2(scratch.get(), sql, -1, &prepared, nullptr);
  return SqliteStatement(prepared) == nullptr && status == SQLITE_OK;
}

SqlState state_of(int extended_code) {
  switch (extended_code) {
    case SQLITE_CONSTRAINT_PRIMARYKEY:
    case SQLITE_CONSTRAINT_ROWID:
    case SQLITE_CONSTRAINT_UNIQUE: return SqlState::UniqueViolation;
    case SQLITE_CONSTRAINT_NOTNULL: return SqlState::NotNullViolation;
    case SQLITE_CONSTRAINT_FOREIGNKEY: return SqlState::ForeignKeyViolation;
    case SQLITE_CONSTRAINT_CHECK: return SqlState::CheckViolation;
    case SQLITE_CONSTRAINT_TRIGGER: return SqlState::RaiseException;
    case SQLITE_CONSTRAINT_DATATYPE:
    case SQLITE_MISMATCH: return SqlState::DatatypeMismatch;
    case SQLITE_BUSY_SNAPSHOT: return SqlState::SerializationFailure;
    case SQLITE_FULL: return SqlState::DiskFull;
    default: break;
  }
  const int code = extended_code & 0xff;
  if (code == SQLITE_READONLY) return SqlState::ReadOnlyTransaction;
  return code == SQLITE_BUSY ? SqlState::LockNotAvailable : SqlState::SourceError;
}

// The query runs inside next(), on the caller's thread.
class SqliteConnection final : public WritableConnection {
 public:
  explicit SqliteConnection(const SourceConfig& config)
      : WritableConnection(config.name),
        database_(open_database(config)),
        statement_timeout_(config.statement_timeout),
        lock_timeout_(config.lock_timeout) {
    constexpr int kStepsBetweenChecks = 20'000;
    server_.dialect = "sqlite";
    server_.version = sqlite3_libversion();
    server_.random_fraction = "(random() / 18446744073709551616.0 + 0.5)";
    functions_.source = config.name;
    register_sqlite_functions(database_.get(), functions_);
    sqlite3_progress_handler(
        database_.get(), kStepsBetweenChecks,
        [](void* self) { return static_cast<SqliteConnection*>(self)->must_stop() ? 1 : 0; }, this);
    sqlite3_busy_handler(
        database_.get(),
        [](void* self, int attempts) { return static_cast<SqliteConnection*>(self)->wait_for_lock(attempts) ? 1 : 0; },
        this);
  }

  void start(const SourceQuery& query, Cancellation& cancellation) override {
    Connection::start(query, cancellation);
    deadline_ = statement_timeout_.count() == 0 ? Deadline::max() : deadline_after(statement_timeout_);
    functions_.error.reset();
  }

  void start_write(const SourceQuery& query, RowStream* /*copied*/, Cancellation& cancellation) override {
    start(query, cancellation);
  }

  void commit() override { run_to_end("COMMIT"); }

  std::vector<TableColumn> describe_native(const SourceQuery& query, Cancellation& cancellation) override {
    start(query, cancellation);
    enter_transaction();
    const char* rest = nullptr;
    const int status = sqlite3_prepare_v2(database_.get(), query.sql.c_str(), -1, &statement_, &rest);
    fresh_.reset(statement_);
    check(status);
    if (!is_blank(rest)) throw several_statements();
    if (sqlite3_stmt_readonly(statement_) == 0) throw not_a_query();
    if (sqlite3_bind_parameter_count(statement_) != 0) throw has_parameters();
    std::vector<TableColumn> columns = result_columns(statement_, [this] { return step(); });
    stop();
    return columns;
  }

  std::optional<Batch> next() override {
    bool has_row = statement_ == nullptr ? execute() : step();
    for (; has_row; has_row = step()) {
      append_row();
      if (result_.full()) return result_.take();
    }
    rows_changed_ = sqlite3_changes64(database_.get());
    std::optional<Batch> last = result_.take_last();
    stop();
    return last;
  }

  void stop() noexcept override {
    result_.clear();
    sqlite3_reset(std::exchange(statement_, nullptr));
    fresh_.reset();
    cancellation_ = nullptr;
    busy_ = false;
  }

  void begin_snapshot(const std::string& /*shared_id*/) noexcept override { run("BEGIN"); }
  void begin_writing(Isolation level) noexcept override { wanted_level_ = level; }
  void end_snapshot() noexcept override {
    wanted_level_.reset();
    if (in_transaction()) run("ROLLBACK");
    if (std::exchange(writing_, false)) run("PRAGMA query_only = ON");
  }

  // A file that was replaced by another is opened again.
  bool alive(std::chrono::steady_clock::duration /*idle*/) override {
    int moved = 0;
    sqlite3_file_control(database_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved == 0;
  }

 private:
  void run(const char* sql) noexcept {
    broken_ |= sqlite3_exec(database_.get(), sql, nullptr, nullptr, nullptr) != SQLITE_OK;
  }

  bool in_transaction() const { return sqlite3_get_autocommit(database_.get()) == 0; }

  // Under READ COMMITTED it begins with a write, and so takes the write lock before it reads anything.
  void enter_transaction() {
    if (const std::optional<Isolation> level = std::exchange(wanted_level_, std::nullopt)) {
      writing_ = true;
      keeps_snapshot_ = level != Isolation::ReadCommitted;
      const std::string sql =
          fmt::format("PRAGMA query_only = OFF; BEGIN {}", keeps_snapshot_ ? "DEFERRED" : "IMMEDIATE");
      check(sqlite3_exec(database_.get(), sql.c_str(), nullptr, nullptr, nullptr));
    }
    // Some errors, and an interrupted write, make SQLite roll back by itself.
    if (writing_ && !in_transaction()) throw transaction_rolled_back(source_);
  }

  bool must_stop() const {
    return cancellation_ != nullptr && (cancellation_->cancelled() || std::chrono::steady_clock::now() > deadline_);
  }

  bool wait_for_lock(int attempts) {
    constexpr milliseconds kPause{2};
    if (attempts == 0) locked_since_ = std::chrono::steady_clock::now();
    const bool timed_out = lock_timeout_.count() > 0 && time_until(locked_since_ + lock_timeout_).count() == 0;
    if (timed_out || cancellation_ == nullptr || must_stop()) return false;
    std::this_thread::sleep_for(kPause);
    return true;
  }

  sqlite3_stmt* prepare(const std::string& sql) {
    const bool kept = query_->reusable && StatementCache<SqliteStatement>::admits(sql);
    if (const SqliteStatement* prepared = kept ? statements_.find(sql) : nullptr) return prepared->get();
    sqlite3_stmt* prepared = nullptr;
    check(
        sqlite3_prepare_v3(database_.get(), sql.c_str(), -1, kept ? SQLITE_PREPARE_PERSISTENT : 0, &prepared, nullptr));
    fresh_.reset(prepared);
    if (kept) {
      statements_.make_room();
      statements_.insert(sql, std::move(fresh_));
    }
    return prepared;
  }

  // Types are checked after the first step, which is when SQLite notices that the schema has changed.
  bool execute() {
    enter_transaction();
    statement_ = prepare(query_->sql);
    int position = 0;
    for (const Value& value : query_->parameters) check(bind(statement_, ++position, value));
    const bool has_row = step();
    result_.reset(source_, *query_);
    for (const SourceColumn& column : query_->columns) {
      const char* declared = sqlite3_column_decltype(statement_, static_cast<int>(result_.columns().size()));
      const bool is_stored = declared != nullptr && has_catalog_type(column);
      if (is_stored && !stored_as(type_of_declaration(declared), column.type)) throw column_changed(source_, column);
      result_.add_column(column.type, column.type);
    }
    return has_row;
  }

  static bool stored_as(Type declared, Type wanted) {
    const bool same_kind = declared.same_base(wanted) || (is_string(declared) && is_string(wanted));
    return same_kind && (wanted.typmod < 0 || declared.typmod == wanted.typmod);
  }

  bool step() {
    const int status = sqlite3_step(statement_);
    if (status != SQLITE_ROW && status != SQLITE_DONE) check(status);
    return status == SQLITE_ROW;
  }

  void append_row() {
    bytes_read_ += result_.append_row([&](std::size_t index, ResultBuilder::Column& column) -> std::size_t {
      sqlite3_value* value = sqlite3_column_value(statement_, static_cast<int>(index));
      const int kind = sqlite3_value_type(value);
      if (kind == SQLITE_NULL) {
        column.values.append_null();
        return 0;
      }
      // A stored date must be in ISO's form, but one that pushed SQL computes may be a Julian day.
      const bool is_computed_moment = is_datetime(column.reader.type()) && kind == SQLITE_TEXT &&
                                      query_->columns[index].origin.empty() &&
                                      sqlite3_column_decltype(statement_, static_cast<int>(index)) == nullptr;
      column.values.append_stored(is_computed_moment ? column.reader.from_string(bytes_of(value, kind), column.arena())
                                                     : read_sqlite_value(value, column.reader, column.arena()));
      return kind == SQLITE_TEXT || kind == SQLITE_BLOB ? sqlite3_value_bytes(value) : sizeof(std::int64_t);
    });
  }

  void check(int status) {
    if (status == SQLITE_OK) return;
    cancellation_->check();
    if (functions_.error) throw SqlError(*functions_.error);
    const std::string_view message = sqlite3_errmsg(database_.get());
    if (must_stop()) throw source_error(source_, SqlState::QueryCanceled, "the query ran past its statement_timeout");
    // One that has read cannot wait for the write lock, whose holder waits for its read to end.
    if (status == SQLITE_BUSY && writing_ && keeps_snapshot_)
      throw source_error(source_, SqlState::SerializationFailure, message);
    // These have no codes of their own.
    if (message.starts_with("no such table") || message.starts_with("no such column"))
      throw source_changed(source_, message);
    if (message == "integer overflow") throw source_error(source_, SqlState::NumericOutOfRange, "bigint out of range");
    if (message.ends_with("already exists")) throw source_error(source_, SqlState::DuplicateTable, message);
    // A foreign key's RESTRICT is a trigger within SQLite.
    if (message == "FOREIGN KEY constraint failed") throw source_error(source_, SqlState::ForeignKeyViolation, message);
    broken_ = status == SQLITE_IOERR || status == SQLITE_CORRUPT || status == SQLITE_NOTADB;
    throw source_error(source_, state_of(sqlite3_extended_errcode(database_.get())), message);
  }

  SqliteFunctionState functions_;
  SqliteHandle database_;
  milliseconds statement_timeout_;
  milliseconds lock_timeout_;
  StatementCache<SqliteStatement> statements_;
  std::optional<Isolation> wanted_level_;  // of a transaction that the next query is to begin
  bool writing_ = false;
  bool keeps_snapshot_ = false;

  // Of the current query.
  Deadline deadline_;
  Deadline locked_since_;
  sqlite3_stmt* statement_ = nullptr;
  SqliteStatement fresh_;  // the statement, unless it is in the cache
  ResultBuilder result_;
};

}  // namespace

void check_sqlite_options(const SourceUrl& url) {
  if (!url.options.empty()) throw SqlError(SqlState::ConfigFileError, "an SQLite URL takes no options");
}

std::unique_ptr<Connection> connect_to_sqlite(const SourceConfig& config,
                                              const std::optional<std::string>& /*password*/) {
  return std::make_unique<SqliteConnection>(config);
}

}  // namespace sluice
