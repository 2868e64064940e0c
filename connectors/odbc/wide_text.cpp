#include "connectors/odbc/wide_text.h"

#include <sqltypes.h>
#include <unicode/ustring.h>

#include <algorithm>
#include <cstdint>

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
