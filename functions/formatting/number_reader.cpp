#include "core/error.h"
#include "core/numeric/numeric.h"
#include "core/time/scanner.h"
#include "functions/formatting/number_picture.h"
#include "functions/formatting/picture.h"

namespace sluice {
namespace {

using enum NumberSymbol;

// Picks the sign and the digits out of text, one character for each place of the picture.
class NumberReader {
 public:
  NumberReader(std::string_view text, const NumberPicture& picture) : rest_(text), picture_(picture) {}

  NumericValue read(Arena& arena) {
    for (const NumberPiece& piece : picture_.pieces) {
      if (!rest_.empty()) read(piece);
    }
    if (digits_.ends_with('.')) digits_.pop_back();
    const int precision = picture_.whole_digits + picture_.shifted_digits + fraction_digits_;
    return numeric_apply_typmod(numeric_from_text(sign_ + digits_, arena), numeric_typmod(precision, fraction_digits_),
                                arena);
  }

 private:
  char peek(std::size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }
  void advance() { rest_.remove_prefix(rest_.empty() ? 0 : 1); }
  static bool is_sign(char c) { return c == '-' || c == '+'; }
  bool has_digits() const { return !digits_.empty() && digits_ != "."; }

  void skip_decoration(int characters) {
    while (characters-- > 0 && !is_ascii_digit(peek()) && !is_sign(peek()) && peek() != '.' && peek() != ',') {
      take_character(rest_);
    }
  }

  void read_sign(bool matches) {
    if (!matches) return skip_decoration(1);
    sign_ = peek();
    advance();
  }

  void read(const NumberPiece& piece) {
    switch (piece.symbol) {
      case Literal:
        for (std::string_view literal = piece.text; !take_character(literal).empty();) take_character(rest_);
        return;
      case Nine:
      case Zero:
      case Point: read_place(piece.symbol); return advance();
      case Comma: return peek() == ',' && !picture_.has(FillMode) ? advance() : void();
      case Currency: return skip_decoration(1);
      case Ordinal: return skip_decoration(picture_.has(Point) ? 0 : 2);
      case Minus: return read_sign(peek() == '-');
      case Plus: return read_sign(peek() == '+');
      case EitherSign: return read_sign(is_sign(peek()));
      default: return;
    }
  }

  void read_place(NumberSymbol symbol) {
    if (peek() == ' ') advance();
    if (sign_ == ' ' && symbol != Point && !has_digits() &&
        (is_sign(peek()) || (picture_.has(Brackets) && peek() == '<'))) {
      sign_ = peek() == '+' ? '+' : '-';
      advance();
    }
    const bool is_digit = is_ascii_digit(peek());
    if (is_digit && after_point_ && fraction_digits_ == picture_.fraction_digits) return;
    const bool is_point = peek() == '.' && picture_.has(Point) && !after_point_;
    if (is_digit || is_point) digits_ += peek();
    if (is_digit && after_point_) ++fraction_digits_;
    after_point_ = after_point_ || is_point;
    if (sign_ == ' ' && has_digits()) read_trailing_sign(is_digit || is_point);
  }

  void read_trailing_sign(bool place_was_filled) {
    if (picture_.has(AnchoredSign)) {
      if (!place_was_filled || !is_sign(peek(1))) return;
      advance();
      sign_ = peek();
    } else if ((picture_.places_minus() || picture_.places_plus()) && is_sign(peek())) {
      sign_ = peek();
    }
  }

  std::string_view rest_;
  const NumberPicture& picture_;
  char sign_ = ' ';
  std::string digits_;
  int fraction_digits_ = 0;
  bool after_point_ = false;
};

}  // namespace

NumericValue scan_number(std::string_view text, const NumberPicture& picture, Arena& arena) {
  if (picture.has(Exponent) || picture.has(Roman)) {
    throw SqlError(SqlState::FeatureNotSupported, "\"{}\" not supported for input", picture.has(Roman) ? "RN" : "EEEE");
  }
  const NumericValue number = NumberReader(text, picture).read(arena);
  if (!picture.has(Shift)) return number;
  // A power of ten has 16 digits after the point.
  const NumericValue factor = numeric_from_text(fmt::format("1e-{}", picture.shifted_digits), arena);
  return numeric_multiply(number, numeric_round(factor, 16, arena), arena);
}

}  // namespace sluice
