#include "connectors/odbc/connection.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <utility>

#include "catalog/source_url.h"
#include "connectors/driver/connecting.h"
#include "connectors/driver/native_statement.h"
#include "connectors/driver/source_errors.h"
#include "connectors/mysql/errors.h"
#include "connectors/odbc/cancel_relay.h"
#include "connectors/odbc/odbc_driver.h"
#include "connectors/odbc/refinements.h"
#include "connectors/odbc/result_columns.h"
#include "connectors/odbc/wide_text.h"
#include "core/text/ascii.h"
#include "core/text/identifier.h"

namespace sluice {
namespace {

using Interruption = OdbcProduct::Interruption;

// MySQL's drivers convert text by the character set that they connected with, which must be the session's.
void require_utf8mb4(const std::string& source, const std::string& settings) {
  for (const auto& [key, value] : parse_settings(settings)) {
    if (key == "charset" && !equals_ignoring_case(value, "utf8mb4"))
      throw source_unreachable(source, "its Charset must be utf8mb4");
  }
}

std::string missing_settings(const OdbcProduct& product, const std::string& settings) {
  const auto given = parse_settings(settings);
  std::string missing;
  for (const auto& wanted : product.driver_settings) {
    if (std::none_of(given.begin(), given.end(), [&](const auto& setting) { return setting.first == wanted.first; }))
      missing += fmt::format(";{}={}", wanted.first, wanted.second);
  }
  return missing;
}

}  // namespace

OdbcConnection::OdbcConnection(const SourceConfig& config, const std::optional<std::string>& password)
    : Connection(config.name),
      handle_(allocate_odbc_handle(SQL_HANDLE_DBC, odbc_environment())),
      timeout_seconds_(whole_seconds(config.statement_timeout)) {
  if (!handle_) throw source_unreachable(source_, "the ODBC driver manager did not start");
  std::string settings = config.url.substr(config.url.find(':') + 1);
  if (password) settings += fmt::format(";PWD={{{}}}", absl::StrReplaceAll(*password, {{"}", "}}"}}));
  connect(config, settings);
  product_ = product_of(handle_, config);
  if (product_.is_mysql()) require_utf8mb4(source_, settings);
  // Only a connection tells which product it is.
  if (const std::string missing = missing_settings(product_, settings); !missing.empty()) {
    SQLDisconnect(handle_.get());
    connect(config, settings + missing);
  }
  const std::string quote = info_text(handle_, SQL_IDENTIFIER_QUOTE_CHAR);
  server_.dialect = product_.dialect;
  server_.version = info_text(handle_, SQL_DBMS_VER);
  server_.identifier_quote = quote.empty() ? ' ' : quote.front();
  server_.random_fraction = product_.random_fraction;
  server_.snapshots = product_.snapshots;
  set_up(config);
  wide_bytes_ = product_.speaks_utf8 ? 0 : find_wide_bytes();
  if (product_.interruption == Interruption::ThroughSpareStatement) spare_ = new_statement();
  if (product_.is_postgres) cursor_canceller_.emplace(settings);
  // The driver manager has no way to hand such a driver wide text.
  server_.refinements = refinements_for(handle_, product_, wide_bytes_ != sizeof(char32_t));
}

void OdbcConnection::connect(const SourceConfig& config, const std::string& settings) {
  if (connect_odbc(handle_, settings, whole_seconds(config.connect_timeout))) return;
  OdbcFailure failure = failure_of(handle_);
  for (const auto& [key, value] : parse_settings(settings)) {
    if (!is_public_setting(key) && value.size() > 3) absl::StrReplaceAll({{value, "..."}}, &failure.message);
  }
  const SqlError error = source_unreachable(source_, failure.message);
  if (failure.state.starts_with("28") || failure.message.find("authentication failed") != std::string::npos)
    throw PasswordRejected(error);
  throw SqlError(error);
}

void OdbcConnection::set_up(const SourceConfig& config) {
  SQLSetConnectAttr(handle_.get(), SQL_ATTR_ACCESS_MODE, as_attribute(SQL_MODE_READ_ONLY), 0);
  if (timeout_seconds_ > 0) {
    SQLSetConnectAttr(handle_.get(), SQL_ATTR_CONNECTION_TIMEOUT, as_attribute(whole_seconds(silence_limit(config))),
                      0);
  }
  for (const std::string& sql : product_.session) {
    const OdbcHandle statement = new_statement();
    const SQLRETURN status = SQLExecDirect(statement.get(), as_argument(sql), SQL_NTS);
    if (!SQL_SUCCEEDED(status) && status != SQL_NO_DATA)
      throw source_unreachable(source_, failure_of(statement).message);
  }
}

// A driver that was built for iODBC has wide characters of four bytes, which shows in the name of a type.
std::size_t OdbcConnection::find_wide_bytes() {
  const OdbcHandle statement = new_statement();
  char16_t name[128] = {};
  SQLLEN length = 0;
  const bool has_wide_type = SQL_SUCCEEDED(SQLGetTypeInfo(statement.get(), SQL_WVARCHAR)) &&
                             SQL_SUCCEEDED(SQLFetch(statement.get())) &&
                             SQL_SUCCEEDED(SQLGetData(statement.get(), 1, SQL_C_WCHAR, name, sizeof name, &length));
  if (!has_wide_type) return 0;
  return name[0] != 0 && name[1] != 0 ? sizeof(char16_t) : sizeof(char32_t);
}

OdbcHandle OdbcConnection::new_statement() {
  OdbcHandle statement = allocate_odbc_handle(SQL_HANDLE_STMT, handle_.get());
  if (statement) return statement;
  broken_ = true;
  throw connection_lost(source_, failure_of(handle_).message);
}

void OdbcConnection::start(const SourceQuery& query, Cancellation& cancellation) {
  Connection::start(query, cancellation);
  try {
    if (std::exchange(snapshot_unused_, false) && product_.snapshots == Snapshots::Shared) enter_shared_snapshot();
  } catch (const OdbcFailure& failure) {
    broken_ = true;
    throw connection_lost(source_, failure.message);
  }
  statement_ = new_statement();
}

std::string OdbcConnection::start_and_share_snapshot(const SourceQuery& query, Cancellation& cancellation) {
  start(query, cancellation);
  return snapshot_id_;
}

// Only a transaction's first statement can join or export a snapshot, since the driver runs the others under
// savepoints. One that joins exports too, as it may outlast the one that it joined.
void OdbcConnection::enter_shared_snapshot() {
  const OdbcHandle statement = new_statement();
  const bool joins = !snapshot_id_.empty();
  std::string sql = "SELECT pg_catalog.pg_export_snapshot()";
  if (joins) sql = fmt::format("SET TRANSACTION SNAPSHOT {}; {}", quote_literal(snapshot_id_), sql);
  check_odbc(statement, SQLExecDirect(statement.get(), as_argument(sql), SQL_NTS));
  if (joins) check_odbc(statement, SQLMoreResults(statement.get()));
  char id[64] = {};
  SQLLEN length = 0;
  check_odbc(statement, SQLFetch(statement.get()));
  check_odbc(statement, SQLGetData(statement.get(), 1, SQL_C_CHAR, id, sizeof id, &length));
  snapshot_id_ = id;
}

// Not every product has read-only sessions, so the query runs in a transaction that is rolled back.
void OdbcConnection::start_native(const SourceQuery& query, Cancellation& cancellation) {
  begin_transaction();
  Connection::start_native(query, cancellation);
  is_native_ = true;
}

// A driver may run a statement to describe it.
std::vector<TableColumn> OdbcConnection::describe_native(const SourceQuery& query, Cancellation& cancellation) {
  require_one_statement(query.sql, /*needs_no_semicolons=*/product_.dialect == "sqlserver");
  start_native(query, cancellation);
  std::vector<TableColumn> columns;
  try {
    std::optional<CancelRelay> relay;
    if (product_.interruption != Interruption::None) relay.emplace(cancellation, [this] { interrupt(); });
    columns = result_columns(statement_, query.sql, product_, wide_bytes_);
  } catch (const OdbcFailure& failure) {
    fail(failure);
  }
  close_statement();
  return columns;
}

std::optional<Batch> OdbcConnection::next() {
  RawRows block = read_block();
  cancellation_->check();  // a cancelled query may end as if it were complete
  bytes_read_ += block.bytes();
  decoder_->append(block);
  if (!block.last) return result_.take();
  close_statement();
  return result_.take_last();
}

// A thread that reads ahead must be interrupted when its query is stopped, so only some products get one.
RawRows OdbcConnection::read_block() {
  const bool interruptible = product_.interruption != Interruption::None;
  try {
    std::optional<CancelRelay> relay;
    if (interruptible) relay.emplace(*cancellation_, [this] { interrupt(); });
    if (!fetcher_) {
      execute_query();
    } else if (interruptible && !read_ahead_) {
      read_ahead_.emplace(*fetcher_);
    }
    return read_ahead_ ? read_ahead_->take() : fetcher_->fetch();
  } catch (const OdbcFailure& failure) {
    fail(failure);
  } catch (const OverlongOdbcValue& value) {
    throw result_.unreadable(value.column, SqlError(SqlState::StringTooLong,
                                                    "a value is longer than the ODBC driver said that any would be"));
  }
}

void OdbcConnection::interrupt() const noexcept {
  SQLCancel(spare_ ? spare_.get() : statement_.get());
  if (cursor_canceller_) cursor_canceller_->cancel();
}

void OdbcConnection::execute(const std::string& sql) {
  if (goes_as_wide_text(sql, wide_bytes_)) {
    std::u16string units = to_utf16(sql);
    check_odbc(statement_, SQLExecDirectW(statement_.get(), reinterpret_cast<SQLWCHAR*>(units.data()), SQL_NTS));
  } else {
    check_odbc(statement_, SQLExecDirect(statement_.get(), as_argument(sql), SQL_NTS));
  }
}

void OdbcConnection::execute_query() {
  if (!product_.session_has_timeout)
    SQLSetStmtAttr(statement_.get(), SQL_ATTR_QUERY_TIMEOUT, as_attribute(timeout_seconds_), 0);
  parameters_ = OdbcParameters(query_->parameters, product_, wide_bytes_);
  parameters_.bind_to(statement_);
  if (cursor_canceller_) cursor_canceller_->name_cursor_of(statement_);
  const RowDecoder::Context context{source_, product_, wide_bytes_, *query_, result_};
  const bool may_pack_rows = !is_native_ && !catalog_call_ && !query_->columns.empty();
  // A query on the catalog takes any type, and may list fewer columns than it has.
  const bool lists_all_columns = may_pack_rows && !query_->columns.front().type.is(TypeId::Unknown);
  if (product_.is_postgres && may_pack_rows) {
    execute_for_records(context);
  } else if (product_.has_sqlite_types && lists_all_columns) {
    execute(array_query(*query_));
    decoder_ = decode_arrays(context);
  } else {
    const CatalogCall call = std::exchange(catalog_call_, nullptr);
    call ? check_odbc(statement_, call(statement_.get())) : execute(query_->sql);
    decoder_ = decode_columns(context, statement_);
  }
  fetcher_.emplace(statement_, decoder_->bindings(),
                   RowFetcher::Options{fetch_rows_, query_->expected_rows, product_.rereading});
}

// The columns' types are checked too. A few rows bring their values twice for that, and many are worth a round trip.
void OdbcConnection::execute_for_records(const RowDecoder::Context& context) {
  constexpr double kFewRows = 200;
  const bool checks = std::ranges::any_of(query_->columns, has_catalog_type);
  RecordQuery first =
      query_->expected_rows <= kFewRows ? RecordQuery::RecordsAndColumns : RecordQuery::ColumnsWithoutRows;
  if (!checks) first = RecordQuery::RecordsAlone;
  execute(record_query(query_->sql, first));
  decoder_ = decode_records(context, statement_);
  if (first != RecordQuery::ColumnsWithoutRows) return;
  check_odbc(statement_, SQLFreeStmt(statement_.get(), SQL_CLOSE));
  execute(record_query(query_->sql, RecordQuery::RecordsAlone));
}

void OdbcConnection::fail(const OdbcFailure& failure) {
  const std::string& code = failure.state;
  broken_ = code.starts_with("08") || code == "HYT01" || code.starts_with("57P");
  cancellation_->check();
  if (broken_) throw connection_lost(source_, failure.message);
  if (product_.is_mysql()) throw_mysql_error(source_, failure.native, failure.message);
  constexpr std::string_view kMissing[] = {"42S02", "42S22", "S0002", "S0022", "42P01", "42703"};
  if (std::find(std::begin(kMissing), std::end(kMissing), code) != std::end(kMissing))
    throw source_changed(source_, failure.message);
  if (code == "HYT00" || code == "HY008" || code == "57014")
    throw source_error(source_, SqlState::QueryCanceled, failure.message);
  const bool is_kept =
      code.size() == 5 && (code.starts_with("22") || code == "21000" || code == "40001" || code == "42501");
  throw source_error(source_, is_kept ? SqlState{pack_sql_state(code)} : SqlState::SourceError, failure.message);
}

void OdbcConnection::stop() noexcept {
  constexpr std::chrono::milliseconds kPatience{50};
  if (read_ahead_ && !read_ahead_->stop(kPatience)) {
    Cancellation stopping;
    stopping.cancel(SqlError(SqlState::QueryCanceled, "the query was stopped"));
    const CancelRelay relay(stopping, [this] { interrupt(); });
    read_ahead_.reset();
  }
  if (fetcher_ && !broken_) SQLCancel(statement_.get());
  close_statement();
  result_.clear();
}

void OdbcConnection::close_statement() noexcept {
  read_ahead_.reset();
  statement_.reset();
  fetcher_.reset();
  decoder_.reset();
  catalog_call_ = nullptr;
  is_native_ = false;
  busy_ = false;
}

// Where a transaction would hold locks to repeat its reads, the source is spared one.
void OdbcConnection::begin_snapshot(const std::string& shared_id) noexcept {
  snapshot_id_ = shared_id;
  snapshot_unused_ = product_.snapshots != Snapshots::None;
  if (snapshot_unused_) begin_transaction();
}

void OdbcConnection::begin_transaction() noexcept {
  if (std::exchange(in_snapshot_, true)) return;
  broken_ |= !SQL_SUCCEEDED(SQLSetConnectAttr(handle_.get(), SQL_ATTR_AUTOCOMMIT, as_attribute(SQL_AUTOCOMMIT_OFF), 0));
}

void OdbcConnection::end_snapshot() noexcept {
  snapshot_unused_ = false;
  if (!std::exchange(in_snapshot_, false)) return;
  broken_ |= !SQL_SUCCEEDED(SQLEndTran(SQL_HANDLE_DBC, handle_.get(), retired_ ? SQL_ROLLBACK : SQL_COMMIT)) ||
             !SQL_SUCCEEDED(SQLSetConnectAttr(handle_.get(), SQL_ATTR_AUTOCOMMIT, as_attribute(SQL_AUTOCOMMIT_ON), 0));
}

// Some drivers make a round trip to answer, so a connection that was just used is not asked.
bool OdbcConnection::alive(std::chrono::steady_clock::duration idle) {
  SQLULEN dead = SQL_CD_FALSE;
  if (idle > std::chrono::seconds(1)) SQLGetConnectAttr(handle_.get(), SQL_ATTR_CONNECTION_DEAD, &dead, 0, nullptr);
  return dead == SQL_CD_FALSE;
}

std::unique_ptr<Connection> connect_to_odbc(const SourceConfig& config, const std::optional<std::string>& password) {
  return std::make_unique<OdbcConnection>(config, password);
}

}  // namespace sluice
