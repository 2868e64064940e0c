#include "connectors/odbc/connection.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <utility>

#include "catalog/source_url.h"
#include "connectors/driver/connecting.h"
#include "connectors/driver/source_errors.h"
#include "connectors/mysql/errors.h"
#include "connectors/odbc/cancel_relay.h"
#include "connectors/odbc/odbc_driver.h"
#include "connectors/odbc/refinements.h"
#include "connectors/odbc/wide_text.h"
#include "core/text/ascii.h"
#include "core/text/utf8.h"

namespace sluice {
namespace {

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
  // The driver manager has no way to hand such a driver wide text.
  server_.refinements = refinements_for(handle_, product_, wide_bytes_ != sizeof(char32_t));
}

void OdbcConnection::connect(const SourceConfig& config, const std::string& settings) {
  SQLSetConnectAttr(handle_.get(), SQL_ATTR_LOGIN_TIMEOUT, as_attribute(whole_seconds(config.connect_timeout)), 0);
  if (SQL_SUCCEEDED(SQLDriverConnect(handle_.get(), nullptr, as_argument(settings), SQL_NTS, nullptr, 0, nullptr,
                                     SQL_DRIVER_NOPROMPT))) {
    return;
  }
  OdbcDiagnostic failure = diagnostic_of(handle_);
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
      throw source_unreachable(source_, diagnostic_of(statement).message);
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

bool OdbcConnection::sends_wide(std::string_view text) const {
  return wide_bytes_ == sizeof(char16_t) && !is_ascii(text);
}

OdbcHandle OdbcConnection::new_statement() {
  OdbcHandle statement = allocate_odbc_handle(SQL_HANDLE_STMT, handle_.get());
  if (statement) return statement;
  broken_ = true;
  throw connection_lost(source_, diagnostic_of(handle_).message);
}

void OdbcConnection::start(const SourceQuery& query, Cancellation& cancellation) {
  Connection::start(query, cancellation);
  statement_ = new_statement();
}

std::optional<Batch> OdbcConnection::next() {
  bool more = true;
  {
    std::optional<CancelRelay> relay;
    if (product_.cancels_from_another_thread) relay.emplace(*cancellation_, statement_.get());
    if (!rowset_) execute();
    const std::uint64_t before = rowset_->bytes();
    while (more && !result_.full()) more = rowset_->fetch();
    bytes_read_ += rowset_->bytes() - before;
  }
  cancellation_->check();  // a cancelled query may end as if it were complete
  if (more) return result_.take();
  close_statement();
  return result_.take_last();
}

void OdbcConnection::bind_parameters() {
  parameters_.assign(query_->parameters.size(), {});
  for (std::size_t index = 0; index < parameters_.size(); ++index) {
    const Value& value = query_->parameters[index];
    Parameter& parameter = parameters_[index];
    const auto bind = [&](SQLSMALLINT c_type, SQLSMALLINT sql_type, const void* data, std::size_t bytes) {
      parameter.bytes.assign(static_cast<const char*>(data), bytes);
      parameter.length = value.is_null() ? SQL_NULL_DATA : static_cast<SQLLEN>(bytes);
      check(SQLBindParameter(statement_.get(), index + 1, SQL_PARAM_INPUT, c_type, sql_type,
                             std::max<std::size_t>(bytes, 1), 0, parameter.bytes.data(), static_cast<SQLLEN>(bytes),
                             &parameter.length));
    };
    if (is_integer(value.type()) && !product_.binds_bigint()) {
      const std::string digits = std::to_string(value.as<std::int64_t>());
      const auto small = static_cast<SQLINTEGER>(value.as<std::int64_t>());
      small == value.as<std::int64_t>() ? bind(SQL_C_SLONG, SQL_INTEGER, &small, sizeof small)
                                        : bind(SQL_C_CHAR, SQL_DECIMAL, digits.data(), digits.size());
      continue;
    }
    if (is_integer(value.type()) || is_float(value.type())) {
      const auto bits = value.as<std::int64_t>();
      is_float(value.type()) ? bind(SQL_C_DOUBLE, SQL_DOUBLE, &bits, sizeof bits)
                             : bind(SQL_C_SBIGINT, SQL_BIGINT, &bits, sizeof bits);
      continue;
    }
    const std::string_view bytes = value.is_null() ? "" : value.as<std::string_view>();
    if (value.type().is(TypeId::Bytea)) {
      bind(SQL_C_BINARY, SQL_VARBINARY, bytes.data(), bytes.size());
    } else if (sends_wide(bytes)) {
      const std::u16string units = to_utf16(bytes);
      bind(SQL_C_WCHAR, SQL_WVARCHAR, units.data(), units.size() * sizeof(char16_t));
    } else {
      bind(SQL_C_CHAR, SQL_VARCHAR, bytes.data(), bytes.size());
    }
  }
}

void OdbcConnection::execute() {
  SQLHSTMT statement = statement_.get();
  if (!product_.session_has_timeout) {
    SQLSetStmtAttr(statement, SQL_ATTR_QUERY_TIMEOUT, as_attribute(timeout_seconds_), 0);
  }
  bind_parameters();
  if (const CatalogCall call = std::exchange(catalog_call_, nullptr)) {
    check(call(statement));
  } else if (sends_wide(query_->sql)) {
    std::u16string sql = to_utf16(query_->sql);
    check(SQLExecDirectW(statement, reinterpret_cast<SQLWCHAR*>(sql.data()), SQL_NTS));
  } else {
    check(SQLExecDirect(statement, as_argument(query_->sql), SQL_NTS));
  }
  rowset_.emplace(
      OdbcRowset::Context{source_, product_, wide_bytes_, [this](SQLRETURN status) { check(status); }, fetch_rows_},
      statement, *query_, result_);
}

void OdbcConnection::check(SQLRETURN status) {
  if (SQL_SUCCEEDED(status)) return;
  const OdbcDiagnostic failure = diagnostic_of(statement_);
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
  if (rowset_ && !broken_) SQLCancel(statement_.get());
  close_statement();
  result_.clear();
}

void OdbcConnection::close_statement() noexcept {
  statement_.reset();
  rowset_.reset();
  catalog_call_ = nullptr;
  busy_ = false;
}

// Where a transaction would hold locks to repeat its reads, the source is spared one.
void OdbcConnection::begin_snapshot(const std::string& /*shared_id*/) noexcept {
  in_snapshot_ = product_.snapshots != Snapshots::None;
  if (in_snapshot_)
    broken_ |=
        !SQL_SUCCEEDED(SQLSetConnectAttr(handle_.get(), SQL_ATTR_AUTOCOMMIT, as_attribute(SQL_AUTOCOMMIT_OFF), 0));
}

void OdbcConnection::end_snapshot() noexcept {
  if (!std::exchange(in_snapshot_, false)) return;
  broken_ |= !SQL_SUCCEEDED(SQLEndTran(SQL_HANDLE_DBC, handle_.get(), SQL_COMMIT)) ||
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
