#include "connectors/odbc/handle.h"

#include <unicode/ustring.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "core/error.h"

namespace sluice {
namespace {

static_assert(sizeof(SQLWCHAR) == sizeof(char16_t));

template <class Text, class Convert, class Unit>
Text converted(Convert convert, const Unit* units, std::size_t count, std::size_t room) {
  Text text(std::min<std::size_t>(room, INT32_MAX), 0);
  std::int32_t length = 0;
  UErrorCode status = U_ZERO_ERROR;
  convert(text.data(), static_cast<std::int32_t>(text.size()), &length, units, static_cast<std::int32_t>(count),
          &status);
  if (U_FAILURE(status) != 0) throw SqlError(SqlState::CharacterNotInRepertoire, "invalid Unicode text");
  text.resize(length);
  return text;
}

}  // namespace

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
    SQLHENV made = allocate_odbc_handle(SQL_HANDLE_ENV, nullptr).release();
    SQLSetEnvAttr(made, SQL_ATTR_ODBC_VERSION, as_attribute(SQL_OV_ODBC3), 0);
    return made;
  }();
  return environment;
}

OdbcDiagnostic diagnostic_of(const OdbcHandle& handle) {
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

std::u16string to_utf16(std::string_view text) {
  return converted<std::u16string>(u_strFromUTF8, text.data(), text.size(), text.size());
}

void append_from_wide(std::string_view bytes, std::size_t unit_bytes, std::string& out) {
  const std::size_t units = bytes.size() / unit_bytes;
  if (unit_bytes == sizeof(char16_t)) {
    out += converted<std::string>(u_strToUTF8, reinterpret_cast<const char16_t*>(bytes.data()), units, 3 * units);
    return;
  }
  const auto narrow =
      converted<std::u16string>(u_strFromUTF32, reinterpret_cast<const UChar32*>(bytes.data()), units, 2 * units);
  out += converted<std::string>(u_strToUTF8, narrow.data(), narrow.size(), 4 * units);
}

}  // namespace sluice
