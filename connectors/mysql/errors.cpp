#include "connectors/mysql/errors.h"

#include <errmsg.h>
#include <mysqld_error.h>

#include "connectors/driver/source_errors.h"

namespace sluice {
namespace {

// MySQL's own, which MariaDB's headers lack.
constexpr unsigned int kMysqlQueryTimeout = 3024;
constexpr unsigned int kMysqlIdleTimeout = 4031;
constexpr unsigned int kMysqlCheckViolated = 3819;
constexpr unsigned int kMysqlCannotConvertText = 3988;
constexpr unsigned int kMysqlTableReferenced = 3730;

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
    case ER_ROW_IS_REFERENCED_2: return SqlState::ForeignKeyViolation;
    case ER_CONSTRAINT_FAILED:
    case ER_NO_PARTITION_FOR_GIVEN_VALUE:
    case kMysqlCheckViolated: return SqlState::CheckViolation;
    case kMysqlTableReferenced: return SqlState::DependentObjectsStillExist;
    case ER_SIGNAL_EXCEPTION: return SqlState::RaiseException;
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
    case ER_LOCK_DEADLOCK: return SqlState::DeadlockDetected;
    case ER_CHECKREAD:
    case ER_TABLE_DEF_CHANGED: return SqlState::SerializationFailure;
    case ER_TABLEACCESS_DENIED_ERROR:
    case ER_COLUMNACCESS_DENIED_ERROR:
    case ER_DBACCESS_DENIED_ERROR: return SqlState::InsufficientPrivilege;
    default: return SqlState::SourceError;
  }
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

}  // namespace

// An error of the client library may have come in the middle of a message.
bool breaks_mysql_connection(unsigned int error) {
  return error == 0 || is_lost_connection(error) || (error >= CR_MIN_ERROR && error <= CR_MAX_ERROR) ||
         error >= CER_MIN_ERROR;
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
