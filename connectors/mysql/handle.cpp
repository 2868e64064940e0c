#include "connectors/mysql/handle.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <errmsg.h>
#include <mysqld_error.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "connectors/driver/source_errors.h"
#include "connectors/mysql/mysql_driver.h"

namespace sluice {
namespace {

// MySQL's own, which MariaDB's headers lack.
constexpr unsigned int kMysqlQueryTimeout = 3024;
constexpr unsigned int kMysqlIdleTimeout = 4031;
constexpr unsigned int kMysqlCheckViolated = 3819;
constexpr unsigned int kMysqlCannotConvertText = 3988;
constexpr unsigned int kMysqlTableReferenced = 3730;

constexpr std::string_view kOptions[] = {"socket", "sslmode", "sslrootcert", "sslcert", "sslkey"};
constexpr std::string_view kTlsModes[] = {"disable", "prefer", "require", "verify-full"};

struct Address {
  std::string host;
  unsigned int port = MARIADB_PORT;
};

Address address_of(const std::string& source, const std::string& text) {
  Address address{text};
  const std::size_t colon = text.rfind(':');
  if (colon != std::string::npos && !text.ends_with(']')) {
    if (!absl::SimpleAtoi(text.substr(colon + 1), &address.port) || address.port > 0xffff) {
      throw source_unreachable(source, "the port in its URL is malformed");
    }
    address.host.resize(colon);
  }
  if (address.host.starts_with('[')) address.host = address.host.substr(1, address.host.size() - 2);
  return address;
}

std::string tls_mode(const MysqlEndpoint& endpoint, const std::string& host) {
  const auto& options = endpoint.url.options;
  if (const auto mode = options.find("sslmode"); mode != options.end()) {
    require_one_of(endpoint.source, "sslmode", mode->second, kTlsModes);
    return mode->second;
  }
  if (options.contains("sslrootcert")) return "verify-full";
  return is_local_host(host) && !options.contains("sslcert") ? "disable" : "verify-full";
}

void set_options(MYSQL* handle, const MysqlEndpoint& endpoint, const std::string& tls,
                 std::chrono::milliseconds timeout) {
  const auto seconds = static_cast<unsigned int>(std::chrono::ceil<std::chrono::seconds>(timeout).count());
  for (const mysql_option option : {MYSQL_OPT_CONNECT_TIMEOUT, MYSQL_OPT_READ_TIMEOUT, MYSQL_OPT_WRITE_TIMEOUT}) {
    mysql_options(handle, option, &seconds);
  }
  const unsigned int off = 0;
  mysql_options(handle, MYSQL_OPT_LOCAL_INFILE, &off);
  mysql_options(handle, MYSQL_SET_CHARSET_NAME, "utf8mb4");
  mysql_optionsv(handle, MYSQL_OPT_CONNECT_ATTR_ADD, "program_name", "sluice");
  // Without this, "localhost" would mean the default socket, whatever the port.
  const unsigned int protocol = endpoint.url.options.contains("socket") ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP;
  mysql_options(handle, MYSQL_OPT_PROTOCOL, &protocol);

  const auto set_path = [&](const std::string& name, mysql_option option) {
    const auto path = endpoint.url.options.find(name);
    if (path == endpoint.url.options.end()) return;
    mysql_options(handle, option, (std::filesystem::path(endpoint.folder) / path->second).c_str());
  };
  set_path("socket", MARIADB_OPT_UNIXSOCKET);
  const my_bool encrypt = tls != "disable" ? 1 : 0;
  const my_bool verify = tls == "verify-full" ? 1 : 0;
  mysql_options(handle, MYSQL_OPT_SSL_ENFORCE, &encrypt);
  mysql_options(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verify);
  if (encrypt == 0) return;
  set_path("sslrootcert", MYSQL_OPT_SSL_CA);
  set_path("sslcert", MYSQL_OPT_SSL_CERT);
  set_path("sslkey", MYSQL_OPT_SSL_KEY);
}

SqlState state_of(unsigned int error) {
  switch (error) {
    case ER_WARN_DATA_OUT_OF_RANGE:
    case ER_DATA_OUT_OF_RANGE: return SqlState::NumericOutOfRange;
    case ER_DATA_TOO_LONG: return SqlState::StringTooLong;
    case WARN_DATA_TRUNCATED: return SqlState::DataException;
    case ER_TRUNCATED_WRONG_VALUE: return SqlState::DatetimeOverflow;
    case kMysqlCannotConvertText:
    case ER_TRUNCATED_WRONG_VALUE_FOR_FIELD: return SqlState::UntranslatableCharacter;
    case ER_BAD_NULL_ERROR:
    case ER_WARN_NULL_TO_NOTNULL:
    case ER_NO_DEFAULT_FOR_FIELD: return SqlState::NotNullViolation;
    case ER_DUP_KEY:
    case ER_DUP_ENTRY:
    case ER_DUP_UNIQUE:
    case ER_DUP_ENTRY_WITH_KEY_NAME: return SqlState::UniqueViolation;
    case ER_NO_REFERENCED_ROW:
    case ER_NO_REFERENCED_ROW_2:
    case ER_ROW_IS_REFERENCED:
    case ER_ROW_IS_REFERENCED_2: return kForeignKeyViolation;
    case ER_CONSTRAINT_FAILED:
    case ER_NO_PARTITION_FOR_GIVEN_VALUE:
    case kMysqlCheckViolated: return kCheckViolation;
    case kMysqlTableReferenced: return SqlState::DependentObjectsStillExist;
    case ER_SIGNAL_EXCEPTION: return kRaisedByTrigger;
    case ER_TABLE_EXISTS_ERROR: return SqlState::DuplicateTable;
    case ER_OPTION_PREVENTS_STATEMENT:
    case ER_CANT_EXECUTE_IN_READ_ONLY_TRANSACTION: return SqlState::ReadOnlyTransaction;
    case ER_SUBQUERY_NO_1_ROW: return SqlState::CardinalityViolation;
    case ER_DIVISION_BY_ZERO: return SqlState::DivisionByZero;
    case ER_QUERY_INTERRUPTED:
    case ER_FILSORT_ABORT:
    case ER_STATEMENT_TIMEOUT:
    case kMysqlQueryTimeout: return SqlState::QueryCanceled;
    case ER_LOCK_WAIT_TIMEOUT: return SqlState::LockNotAvailable;
    case ER_LOCK_DEADLOCK: return kDeadlockDetected;
    case ER_CHECKREAD:
    case ER_TABLE_DEF_CHANGED: return SqlState::SerializationFailure;
    case ER_TABLEACCESS_DENIED_ERROR:
    case ER_COLUMNACCESS_DENIED_ERROR:
    case ER_DBACCESS_DENIED_ERROR: return SqlState::InsufficientPrivilege;
    default: return SqlState::SourceError;
  }
}

}  // namespace

MysqlHandle MysqlEndpoint::connect(std::chrono::milliseconds timeout) {
  [[maybe_unused]] static const int initialised = mysql_library_init(0, nullptr, nullptr);
  for (const auto& option : url.options) require_one_of(source, "option", option.first, kOptions);
  std::string reason;
  for (const std::string& text : std::vector<std::string>(absl::StrSplit(url.hosts, ','))) {
    const Address address = address_of(source, text);
    const std::string tls = tls_mode(*this, address.host);
    MysqlHandle handle(mysql_init(nullptr));
    if (!handle) throw std::bad_alloc();
    set_options(handle.get(), *this, tls, timeout);
    const char* database = url.path.size() > 1 ? url.path.c_str() + 1 : nullptr;
    const char* host = address.host.empty() ? "localhost" : address.host.c_str();
    if (mysql_real_connect(handle.get(), host, url.user.c_str(), url.password.value_or("").c_str(), database,
                           address.port, nullptr, CLIENT_FOUND_ROWS) == nullptr) {
      reason = mysql_error(handle.get());
      if (mysql_errno(handle.get()) == ER_ACCESS_DENIED_ERROR)
        throw PasswordRejected(source_unreachable(source, reason));
      if (mysql_errno(handle.get()) == CR_SSL_CONNECTION_ERROR && !url.options.contains("sslmode"))
        reason += kTlsAdvice;
    } else if (tls == "require" && mysql_get_ssl_cipher(handle.get()) == nullptr) {
      reason = "the server does not offer TLS";
    } else {
      url.hosts = text;
      return handle;
    }
  }
  throw source_unreachable(source, reason);
}

bool is_lost_connection(unsigned int error) {
  switch (error) {
    case CR_SERVER_GONE_ERROR:
    case CR_SERVER_LOST:
    case CR_SERVER_LOST_EXTENDED:
    case CR_SSL_CONNECTION_ERROR:
    case CR_ERR_NET_READ:
    case CR_ERR_NET_WRITE:
    case ER_SERVER_SHUTDOWN:
    case ER_CONNECTION_KILLED:
    case kMysqlIdleTimeout: return true;
    default: return false;
  }
}

void throw_mysql_error(std::string_view source, unsigned int error, std::string_view message) {
  if (is_lost_connection(error)) throw connection_lost(source, message);
  if (error == ER_NO_SUCH_TABLE || error == ER_BAD_FIELD_ERROR || error == ER_BAD_DB_ERROR ||
      error == ER_COLLATION_CHARSET_MISMATCH) {
    throw source_changed(source, message);
  }
  throw source_error(source, state_of(error), message);
}

}  // namespace sluice
