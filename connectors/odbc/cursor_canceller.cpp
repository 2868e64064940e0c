#include "connectors/odbc/cursor_canceller.h"

#include <fmt/core.h>

#include <random>
#include <utility>

namespace sluice {

CursorCanceller::CursorCanceller(std::string connection_string) : connection_string_(std::move(connection_string)) {
  std::random_device random;
  name_ = fmt::format("sluice_{:08x}{:08x}", random(), random());
}

void CursorCanceller::name_cursor_of(const OdbcHandle& statement) const {
  check_odbc(statement, SQLSetCursorName(statement.get(), as_argument(name_), SQL_NTS));
}

void CursorCanceller::cancel() const noexcept {
  constexpr SQLULEN kLoginSeconds = 2;
  const OdbcHandle connection = allocate_odbc_handle(SQL_HANDLE_DBC, odbc_environment());
  if (!connection || !connect_odbc(connection, connection_string_, kLoginSeconds)) return;
  const std::string sql = fmt::format(
      "SELECT pg_catalog.pg_cancel_backend(pid) FROM pg_catalog.pg_stat_activity "
      "WHERE state = 'active' AND pid <> pg_catalog.pg_backend_pid() AND query ~* '^fetch .*{}'",
      name_);
  const OdbcHandle statement = allocate_odbc_handle(SQL_HANDLE_STMT, connection.get());
  SQLExecDirect(statement.get(), as_argument(sql), SQL_NTS);
}

}  // namespace sluice
