#pragma once

#include <sql.h>
#include <sqlext.h>

#include <memory>
#include <string>
#include <string_view>

namespace sluice {

struct FreeOdbcHandle {
  SQLSMALLINT kind;
  void operator()(SQLHANDLE handle) const;
};
using OdbcHandle = std::unique_ptr<void, FreeOdbcHandle>;

OdbcHandle allocate_odbc_handle(SQLSMALLINT kind, SQLHANDLE parent);  // null on failure
SQLHENV odbc_environment();

// Why the last call on a handle failed.
struct OdbcDiagnostic {
  std::string state;
  int native = 0;
  std::string message;
};
OdbcDiagnostic diagnostic_of(const OdbcHandle& handle);

std::string info_text(const OdbcHandle& connection, SQLUSMALLINT item);

// The API takes numbers as pointers, and text as unsigned and writable.
inline SQLPOINTER as_attribute(SQLULEN number) {
  return reinterpret_cast<SQLPOINTER>(number);
}  // NOLINT(performance-no-int-to-ptr)
inline SQLCHAR* as_argument(const std::string& text) {
  return reinterpret_cast<SQLCHAR*>(const_cast<char*>(text.c_str()));
}

std::u16string to_utf16(std::string_view text);
// From UTF-16 or UTF-32. Throws 22021 for what is no character.
void append_from_wide(std::string_view bytes, std::size_t unit_bytes, std::string& out);

}  // namespace sluice
