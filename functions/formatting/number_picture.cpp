#include "functions/formatting/number_picture.h"

#include <utility>

#include "core/error.h"
#include "core/text/ascii.h"
#include "functions/formatting/picture.h"

namespace sluice {
namespace {

using enum NumberSymbol;

// A pattern comes before those that it starts with.
constexpr std::pair<std::string_view, NumberSymbol> kPatterns[] = {
    {"9", Nine},   {"0", Zero},        {".", Point},       {"D", Point},    {",", Comma},
    {"G", Comma},  {"L", Currency},    {"MI", Minus},      {"PL", Plus},    {"PR", Brackets},
    {"RN", Roman}, {"TH", Ordinal},    {"SG", EitherSign}, {"SP", Ignored}, {"S", AnchoredSign},
    {"V", Shift},  {"EEEE", Exponent}, {"FM", FillMode},   {"B", Blank},    {"C", Ignored}};

NumberPiece take_piece(std::string_view& picture) {
  for (const auto& [name, symbol] : kPatterns) {
    const std::string given(picture.substr(0, name.size()));
    if (given != name && given != ascii_lower(name)) continue;
    picture.remove_prefix(name.size());
    return {symbol, given};
  }
  return {Literal, take_picture_literal(picture)};
}

void refuse_if(bool condition, std::string_view message) {
  if (condition) throw SqlError(SqlState::SyntaxError, "{}", message);
}

}  // namespace

NumberPicture::NumberPicture(std::string_view picture) {
  while (!picture.empty()) {
    const NumberSymbol symbol = pieces.emplace_back(take_piece(picture)).symbol;
    if (symbol == Literal) continue;
    check(symbol);
    count(symbol);
    if (symbol != Blank || whole_digits + fraction_digits == 0) symbols_ |= 1U << static_cast<unsigned>(symbol);
  }
}

void NumberPicture::check(NumberSymbol symbol) const {
  const bool has_other_sign = places_minus() || places_plus() || has(Brackets);
  refuse_if(has(Exponent),
            symbol == Exponent ? R"(cannot use "EEEE" twice)" : R"("EEEE" must be the last pattern used)");
  switch (symbol) {
    case Nine: return refuse_if(has(Brackets), R"("9" must be ahead of "PR")");
    case Zero: return refuse_if(has(Brackets), R"("0" must be ahead of "PR")");
    case Point:
      refuse_if(has(Point), "multiple decimal points");
      return refuse_if(has(Shift), R"(cannot use "V" and decimal point together)");
    case Shift: return refuse_if(has(Point), R"(cannot use "V" and decimal point together)");
    case AnchoredSign:
      refuse_if(has(AnchoredSign), R"(cannot use "S" twice)");
      return refuse_if(has_other_sign, R"(cannot use "S" and "PL"/"MI"/"SG"/"PR" together)");
    case Minus:
    case Plus:
    case EitherSign: return refuse_if(has(AnchoredSign), R"(cannot use "S" and "PL"/"MI"/"SG" together)");
    case Brackets:
      return refuse_if(has(AnchoredSign) || places_minus() || places_plus(),
                       R"(cannot use "PR" and "S"/"PL"/"MI"/"SG" together)");
    case Exponent:
      return refuse_if(has_other_sign || has(AnchoredSign) || has(Blank) || has(FillMode) || has(Roman) || has(Shift),
                       R"("EEEE" is incompatible with other formats)");
    default: return;
  }
}

void NumberPicture::count(NumberSymbol symbol) {
  if (symbol == AnchoredSign && !has(Point)) digits_before_sign = whole_digits;
  if (symbol == Nine && has(Shift)) {
    ++shifted_digits;
  } else if (symbol == Nine || symbol == Zero) {
    if (symbol == Zero && first_zero < 0 && !has(Point)) first_zero = whole_digits;
    ++(has(Point) ? fraction_digits : whole_digits);
    if (symbol == Zero) digits_to_last_zero = whole_digits + fraction_digits;
  }
}

}  // namespace sluice
