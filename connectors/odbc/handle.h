#pragma once

#include <sql.h>
#include <sqlext.h>

#include <memory>
#include <string>

namespace sluice {

struct FreeOdbcHandle {
  SQLSMALLINT kind;
  void operator()(SQLHANDLE handle) const;
};
using OdbcHandle = std::unique_ptr<void, FreeOdbcHandle>;

OdbcHandle allocate_odbc_handle(SQLSMALLINT kind, SQLHANDLE parent);  // null on failure
SQLHENV odbc_environment();
bool connect_odbc(const OdbcHandle& connection, const std::string& settings, SQLULEN login_seconds);

// Why the last call on a handle failed.
struct OdbcFailure {
  std::string state;
  int native = 0;
  std::string message;
};
OdbcFailure failure_of(const OdbcHandle& handle);
inline void check_odbc(const OdbcHandle& handle, SQLRETURN status) {
  if (!SQL_SUCCEEDED(status)) throw failure_of(handle);
}

std::string info_text(const OdbcHandle& connection, SQLUSMALLINT item);

// The API takes numbers as pointers, and text as unsigned and writable.
inline SQLPOINTER as_attribute(SQLULEN number) {
  return reinterpret_cast<SQLPOINTER>(number);  // NOLINT(performance-no-int-to-ptr)
}
inline SQLCHAR* as_argument(const std::string& text) {
  return reinterpret_cast<SQLCHAR*>(const_cast<char*>(text.c_str()));
}

}  // namespace sluice
