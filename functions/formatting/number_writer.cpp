
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <utility>

#include "core/error.h"
#include "core/numeric/decimal.h"
#include "core/scalar_text.h"
#include "core/text/ascii.h"
#include "functions/formatting/number_picture.h"
#include "functions/formatting/picture.h"
#include "functions/numbers/checked.h"

namespace sluice {
namespace {

using enum NumberSymbol;

constexpr std::size_t kRomanWidth = 15;

// Lays the digits of a number, already rounded, into the places of a picture.
class NumberWriter {
 public:
  // `fraction_digits` is below the picture's when a float has no more to give.
  NumberWriter(std::string& out, const NumberPicture& picture, std::string number, int fraction_digits)
      : out_(out), picture_(picture), digits_(std::move(number)), fraction_digits_(fraction_digits) {
    if (picture.has(Roman)) return;
    sign_ = digits_.starts_with('-') ? '-' : '+';
    if (sign_ == '-') digits_.erase(0, 1);
    const int whole_places = picture.whole_digits + picture.shifted_digits;
    unused_places_ = whole_places - static_cast<int>(std::min(digits_.find('.'), digits_.size()));
    if (unused_places_ < 0) {
      digits_ = std::string(whole_places, '#') + '.' + std::string(fraction_digits, '#');
      unused_places_ = 0;
    }
    plan_sign(whole_places);
    if (fill_mode() && picture.has(Point)) find_last_shown();
    last_place_ = whole_places + fraction_digits - 2 + (picture.has(Point) ? 1 : 0) +
                  (sign_pending_ || unused_places_ > 0 ? 1 : 0);
  }

  void write() {
    for (const NumberPiece& piece : picture_.pieces) {
      if (!ran_out_) write(piece);
    }
  }

 private:
  bool fill_mode() const { return picture_.has(FillMode); }
  void blank() {
    if (!fill_mode()) out_.push_back(' ');
  }
  void sign_if(bool applies) { applies ? out_.push_back(sign_) : blank(); }

  void plan_sign(int whole_places) {
    const bool hides_plus = sign_ == '+' && fill_mode() && !picture_.places_plus() && !picture_.places_minus();
    sign_pending_ = !picture_.places_minus() && (!hides_plus || picture_.has(AnchoredSign));
    brackets_ = picture_.has(Brackets) && !hides_plus;
    sign_trails_ = picture_.digits_before_sign < 0 || picture_.digits_before_sign == whole_places;
  }

  // FM drops the zeros at the end of a fraction, but not those that the picture asks for.
  void find_last_shown() {
    if (digits_.find('.') == std::string::npos) return;
    const int last_asked =
        std::min(picture_.digits_to_last_zero - unused_places_, static_cast<int>(digits_.size()) - 1);
    last_shown_ = std::max(static_cast<int>(digits_.find_last_not_of('0')), last_asked);
  }

  void write(const NumberPiece& piece) {
    switch (piece.symbol) {
      case Literal: out_ += piece.text; return;
      case Nine:
      case Zero:
      case Point: return picture_.has(Roman) ? void() : write_place(piece.symbol);
      case Comma: return after_digit_ ? out_.push_back(',') : blank();
      case Currency: out_ += ' '; return;
      case Minus: return sign_if(sign_ == '-');
      case Plus: return sign_if(sign_ == '+');
      case EitherSign: ran_out_ = picture_.has(Roman); return ran_out_ ? void() : sign_if(true);
      case Roman:
        out_.append(fill_mode() ? 0 : kRomanWidth - digits_.size(), ' ');
        out_ += piece.text == "RN" ? digits_ : ascii_lower(digits_);
        return;
      case Ordinal:
        if (sign_ == '+' && digits_[0] != '#' && !picture_.has(Point))
          out_ += ordinal_suffix(digits_, piece.text == "TH");
        return;
      default: return;
    }
  }

  bool ends_at_point() const { return last_shown_ && digits_[*last_shown_] == '.'; }
  // The 0 of 0.5, which 9.9 leaves out.
  bool at_bare_zero() const {
    return picture_.first_zero < 0 && next_ == 0 && digits_[0] == '0' && fraction_digits_ != 0;
  }

  void write_leading_sign() {
    if (picture_.has(AnchoredSign)) {
      if (sign_trails_) return;
      out_ += sign_;
    } else if (brackets_) {
      out_ += sign_ == '-' ? '<' : ' ';
    } else {
      sign_if(sign_ == '-');
    }
    sign_pending_ = false;
  }

  void write_trailing_sign() {
    if (brackets_ && !sign_pending_) {
      out_ += sign_ == '-' ? '>' : ' ';
    } else if (picture_.has(AnchoredSign) && sign_trails_) {
      out_ += sign_;
    }
  }

  void write_next_digit(NumberSymbol symbol) {
    const char digit = digits_[next_];
    if (digit == '.') {
      out_ += '.';
    } else if (last_shown_ && next_ > *last_shown_ && symbol != Zero) {
      // A zero that FM drops.
    } else if (at_bare_zero()) {
      ends_at_point() ? out_.push_back('0') : blank();
    } else if (digit == '\0') {
      ran_out_ = true;
    } else {
      out_ += digit;
      after_digit_ = true;
    }
    if (digit != '\0') ++next_;
  }

  void write_place(NumberSymbol symbol) {
    const bool unused = place_ < unused_places_;
    if (sign_pending_ && (!unused || picture_.first_zero == place_) && (!at_bare_zero() || ends_at_point())) {
      write_leading_sign();
    }
    after_digit_ = unused && picture_.first_zero >= 0 && picture_.first_zero <= place_;
    if (unused) {
      after_digit_ ? out_.push_back('0') : blank();
    } else {
      write_next_digit(symbol);
    }
    if (place_ == last_place_ && last_shown_ != next_ && !ran_out_) write_trailing_sign();
    ++place_;
  }

  std::string& out_;
  const NumberPicture& picture_;
  std::string digits_;
  const int fraction_digits_;
  char sign_ = '\0';
  int unused_places_ = 0;
  int last_place_ = 0;
  std::optional<int> last_shown_;  // a position in digits_
  bool brackets_ = false;
  bool sign_trails_ = false;

  int place_ = 0;
  int next_ = 0;  // a position in digits_
  bool sign_pending_ = false;
  bool after_digit_ = false;
  bool ran_out_ = false;  // PostgreSQL's output ends at a place that has no digit
};

void write_roman(std::string& out, const NumberPicture& picture, double value) {
  const bool fits = value >= 1 && value <= 3999;
  NumberWriter(out, picture, fits ? roman_numeral(std::llround(value)) : std::string(kRomanWidth, '#'), 0).write();
}

void write_special_scientific(std::string& out, const NumberPicture& picture) {
  out.append(" ").append(picture.whole_digits, '#').append(".").append(picture.fraction_digits + 4, '#');
}

void write_scientific(std::string& out, const NumberPicture& picture, NumericValue value, Arena& scratch) {
  if (!is_finite(value)) return write_special_scientific(out, picture);
  const std::string plain = numeric_to_text(value);
  const auto point = static_cast<int>(std::min(plain.find('.'), plain.size()));
  const int first_digit = is_zero(value) ? point - 1 : static_cast<int>(plain.find_first_of("123456789"));
  const int exponent = point - first_digit - (first_digit < point ? 1 : 0);
  Decimal significand = to_decimal(value);
  significand.scale += exponent;
  out += fmt::format("{}{}e{:+03}", numeric_sign(value) < 0 ? "" : " ",
                     numeric_to_text(to_numeric(rescaled(significand, picture.fraction_digits), scratch)), exponent);
}

std::string fixed_notation(double value, int fraction_digits) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Infinity" : "Infinity";
  return fmt::format("{:.{}f}", value, fraction_digits);
}

}  // namespace

void format_numeric(std::string& out, const NumberPicture& picture, NumericValue value, Arena& scratch) {
  if (picture.has(Exponent)) return write_scientific(out, picture, value, scratch);
  if (picture.has(Roman)) {
    const std::optional<std::int64_t> rounded = numeric_to_int64(value);
    if (!rounded || !std::in_range<std::int32_t>(*rounded)) throw_out_of_range(TypeId::Int4);
    return write_roman(out, picture, static_cast<double>(*rounded));
  }
  if (picture.has(Shift))
    value = numeric_multiply(value, to_numeric({power_of_ten(picture.shifted_digits)}, scratch), scratch);
  const int scale = picture.fraction_digits;
  std::string digits;
  if (is_small(value) && value.scale == 0) {
    append_integer(value.coefficient, digits);
    if (scale > 0) (digits += '.').append(scale, '0');
  } else {
    append_numeric_text(numeric_round(value, scale, scratch), digits);
  }
  NumberWriter(out, picture, std::move(digits), scale).write();
}

void format_float(std::string& out, const NumberPicture& picture, double value, int significant_digits) {
  if (picture.has(Roman)) return write_roman(out, picture, std::rint(value));
  if (picture.has(Exponent)) {
    if (!std::isfinite(value)) return write_special_scientific(out, picture);
    out += fmt::format("{: .{}e}", value, picture.fraction_digits);
    return;
  }
  const double factor = std::pow(10.0, picture.shifted_digits);
  value = significant_digits > 6 ? value * factor : static_cast<float>(value) * static_cast<float>(factor);
  const auto whole_digits = static_cast<int>(fixed_notation(std::abs(value), 0).size());
  const int scale = std::clamp(significant_digits - whole_digits, 0, picture.fraction_digits);
  NumberWriter(out, picture, fixed_notation(value, scale), scale).write();
}

}  // namespace sluice
