#include "connectors/odbc/handle.h"

#include "connectors/sqlite/handle.h"

namespace sluice {

void FreeOdbcHandle::operator()(SQLHANDLE handle) const {
  if (kind == SQL_HANDLE_DBC && !SQL_SUCCEEDED(SQLDisconnect(handle))) {
    SQLEndTran(SQL_HANDLE_DBC, handle, SQL_ROLLBACK);
    SQLDisconnect(handle);
  }
  SQLFreeHandle(kind, handle);
}

OdbcHandle allocate_odbc_handle(SQLSMALLINT kind, SQLHANDLE parent) {
  SQLHANDLE handle = nullptr;
  return {SQL_SUCCEEDED(SQLAllocHandle(kind, parent, &handle)) ? handle : nullptr, {kind}};
}

SQLHENV odbc_environment() {
  static SQLHENV environment = [] {
    configure_sqlite();
    SQLHENV made = allocate_odbc_handle(SQL_HANDLE_ENV, nullptr).release();
    SQLSetEnvAttr(made, SQL_ATTR_ODBC_VERSION, as_attribute(SQL_OV_ODBC3), 0);
    return made;
  }();
  return environment;
}

bool connect_odbc(const OdbcHandle& connection, const std::string& settings, SQLULEN login_seconds) {
  SQLSetConnectAttr(connection.get(), SQL_ATTR_LOGIN_TIMEOUT, as_attribute(login_seconds), 0);
  return SQL_SUCCEEDED(SQLDriverConnect(connection.get(), nullptr, as_argument(settings), SQL_NTS, nullptr, 0, nullptr,
                                        SQL_DRIVER_NOPROMPT));
}

OdbcFailure failure_of(const OdbcHandle& handle) {
  char state[6] = {};
  char message[2048] = {};
  SQLINTEGER native = 0;
  SQLSMALLINT length = 0;
  SQLGetDiagRec(handle.get_deleter().kind, handle.get(), 1, reinterpret_cast<SQLCHAR*>(state), &native,
                reinterpret_cast<SQLCHAR*>(message), sizeof message - 1, &length);
  return {state, native, message[0] != '\0' ? message : "the ODBC driver gave no reason"};
}

std::string info_text(const OdbcHandle& connection, SQLUSMALLINT item) {
  char text[256] = {};
  SQLSMALLINT length = 0;
  SQLGetInfo(connection.get(), item, text, sizeof text - 2, &length);
  return text;
}

}  // namespace sluice
