#include "connectors/odbc/handle.h"

#include <cstring>

#include "core/error.h"
#include "core/text/utf8.h"

namespace sluice {
namespace {

constexpr char32_t kHighSurrogates = 0xD800;
constexpr char32_t kLowSurrogates = 0xDC00;
constexpr char32_t kSurrogateCount = 0x400;
constexpr char32_t kFirstPaired = 0x10000;
constexpr char32_t kLastCharacter = 0x10FFFF;

static_assert(sizeof(SQLWCHAR) == sizeof(char16_t));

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
  std::u16string units;
  for (std::size_t position = 0; position < text.size();) {
    const char32_t character = next_character(text, position);
    if (character >= kFirstPaired)
      units += static_cast<char16_t>(kHighSurrogates + (character - kFirstPaired) / kSurrogateCount);
    units += static_cast<char16_t>(character < kFirstPaired ? character : kLowSurrogates + character % kSurrogateCount);
  }
  return units;
}

void append_from_wide(std::string_view bytes, std::size_t unit_bytes, std::string& out) {
  const auto take = [&]() -> char32_t {
    char16_t narrow = 0;
    char32_t broad = 0;
    void* unit = unit_bytes == sizeof narrow ? static_cast<void*>(&narrow) : &broad;
    bytes.remove_prefix(bytes.copy(static_cast<char*>(unit), unit_bytes));
    return narrow | broad;
  };
  while (!bytes.empty()) {
    char32_t character = take();
    if (character - kHighSurrogates < 2 * kSurrogateCount) {
      const char32_t low = take() - kLowSurrogates;
      if (character >= kLowSurrogates || low >= kSurrogateCount) {
        throw SqlError(SqlState::CharacterNotInRepertoire, "invalid UTF-16 surrogate pair");
      }
      character = kFirstPaired + (character - kHighSurrogates) * kSurrogateCount + low;
    }
    if (character > kLastCharacter) throw SqlError(SqlState::CharacterNotInRepertoire, "invalid Unicode code point");
    append_character(character, out);
  }
}

}  // namespace sluice
