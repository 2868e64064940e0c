#include "core/text/characters.h"

#include <unicode/uchar.h>

#include <clocale>
#include <cwctype>

#include "core/collation.h"
#include "core/error.h"

namespace sluice {
namespace {

locale_t unicode_locale() {
  static const locale_t locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (locale == nullptr) throw SqlError(SqlState::SystemError, "the C library has no locale \"C.UTF-8\"");
  return locale;
}

struct ClassTests {
  int (*library)(wint_t, locale_t);
  UBool (*icu)(UChar32);
};

// In the order of CharacterClass.
constexpr ClassTests kClassTests[] = {
    {iswalnum_l, u_isalnum}, {iswalpha_l, u_isalpha}, {iswdigit_l, u_isdigit},
    {iswgraph_l, u_isgraph}, {iswlower_l, u_islower}, {iswprint_l, u_isprint},
    {iswpunct_l, u_ispunct}, {iswspace_l, u_isspace}, {iswupper_l, u_isupper},
};

}  // namespace

bool is_in_class(char32_t character, CharacterClass group, Collation collation) {
  const ClassTests& tests = kClassTests[static_cast<std::size_t>(group)];
  if (is_icu(collation)) return tests.icu(static_cast<UChar32>(character)) != 0;
  return (collation == Collation::Default || character < 0x80) && tests.library(character, unicode_locale()) != 0;
}

char32_t lower_case(char32_t character, Collation collation) {
  if (character < 0x80) return character >= 'A' && character <= 'Z' ? character + ('a' - 'A') : character;
  if (is_icu(collation)) return static_cast<char32_t>(u_tolower(static_cast<UChar32>(character)));
  return collation == Collation::C ? character : towlower_l(character, unicode_locale());
}

char32_t upper_case(char32_t character, Collation collation) {
  if (character < 0x80) return character >= 'a' && character <= 'z' ? character - ('a' - 'A') : character;
  if (is_icu(collation)) return static_cast<char32_t>(u_toupper(static_cast<UChar32>(character)));
  return collation == Collation::C ? character : towupper_l(character, unicode_locale());
}

}  // namespace sluice
