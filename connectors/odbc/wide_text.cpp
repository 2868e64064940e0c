#include "connectors/odbc/wide_text.h"

#include <sqltypes.h>
#include <unicode/ustring.h>

#include <algorithm>
#include <cstdint>
#include <vector>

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

template <class Units>
Units aligned(std::string_view bytes) {
  constexpr std::size_t kUnitBytes = sizeof(typename Units::value_type);
  Units units(bytes.size() / kUnitBytes, 0);
  bytes.copy(reinterpret_cast<char*>(units.data()), units.size() * kUnitBytes);
  return units;
}

}  // namespace

std::u16string to_utf16(std::string_view text) {
  return converted<std::u16string>(u_strFromUTF8, text.data(), text.size(), text.size());
}

std::string from_wide(std::string_view bytes, std::size_t unit_bytes) {
  std::u16string units;
  if (unit_bytes == sizeof(char16_t)) {
    units = aligned<std::u16string>(bytes);
  } else {
    const auto characters = aligned<std::vector<UChar32>>(bytes);
    units = converted<std::u16string>(u_strFromUTF32, characters.data(), characters.size(), 2 * characters.size());
  }
  return converted<std::string>(u_strToUTF8, units.data(), units.size(), 3 * units.size());
}

}  // namespace sluice
