#include "core/time/tokens.h"

#include <absl/strings/ascii.h>

#include <cmath>
#include <utility>

#include "core/text/ascii.h"
#include "core/time/words.h"

namespace sluice {
namespace {

using Kind = TimeToken::Kind;

constexpr std::size_t kMostTokens = 25;
constexpr std::size_t kLongestDateTime = 153;
constexpr std::size_t kLongestInterval = 256;

auto digit_or(std::string_view others) {
  return [others](char c) { return is_ascii_digit(c) || others.find(c) != std::string_view::npos; };
}

bool is_date_separator(char c) { return c == '-' || c == '/' || c == '.'; }

Kind skip_from_digit(Scanner& in) {
  in.take_while(is_ascii_digit);
  const char separator = in.peek();
  if (separator == ':') {
    in.take_while(digit_or(":."));
    return Kind::Clock;
  }
  if (!is_date_separator(separator)) return Kind::Number;
  in.take(1);
  if (in.take_while(is_ascii_digit).empty()) {
    in.take_while([&](char c) { return absl::ascii_isalnum(c) || c == separator; });
    return Kind::Compound;
  }
  if (in.peek() != separator) return separator == '.' ? Kind::Number : Kind::Compound;
  in.take_while(digit_or({&separator, 1}));
  return Kind::Compound;
}

// A word runs on into digits (est5edt) unless it is a keyword (t0800).
Kind skip_from_letter(Scanner& in) {
  const std::string word = ascii_lower(in.take_while(absl::ascii_isalpha));
  if (!is_date_separator(in.peek()) && (!digit_or("+")(in.peek()) || find_date_word(word))) return Kind::Word;
  in.take_while([](char c) { return absl::ascii_isalpha(c) || digit_or("+-/_.:")(c); });
  return Kind::Compound;
}

std::optional<TimeToken> read_signed(Scanner& in) {
  std::string text(in.take(1));
  in.take_while(absl::ascii_isspace);
  if (is_ascii_digit(in.peek())) return TimeToken{Kind::Signed, text.append(in.take_while(digit_or(":.-")))};
  if (absl::ascii_isalpha(in.peek())) return TimeToken{Kind::Word, text.append(in.take_while(absl::ascii_isalpha))};
  return std::nullopt;
}

std::optional<TimeToken> read_token(Scanner& in) {
  if (in.peek() == '+' || in.peek() == '-') return read_signed(in);
  const std::string_view start = in.rest();
  Kind kind = Kind::Number;
  if (is_ascii_digit(in.peek())) {
    kind = skip_from_digit(in);
  } else if (absl::ascii_isalpha(in.peek())) {
    kind = skip_from_letter(in);
  } else if (in.accept('.')) {
    in.take_while(is_ascii_digit);
  } else {
    return std::nullopt;
  }
  return TimeToken{kind, std::string(start.substr(0, start.size() - in.rest().size()))};
}

bool separates_tokens(char c) {
  return absl::ascii_isspace(c) || (absl::ascii_ispunct(c) && c != '+' && c != '-' && c != '.');
}

}  // namespace

std::vector<TimeToken> TimeInput::tokens() const {
  std::vector<TimeToken> tokens;
  std::size_t length = 0;
  Scanner in(text_);
  for (in.take_while(separates_tokens); !in.done(); in.take_while(separates_tokens)) {
    std::optional<TimeToken> token = read_token(in);
    if (!token || tokens.size() == kMostTokens) throw bad_format();
    length += token->text.size() + 1;
    if (length > (is_interval() ? kLongestInterval : kLongestDateTime)) throw bad_format();
    absl::AsciiStrToLower(&token->text);
    tokens.push_back(std::move(*token));
  }
  return tokens;
}

std::int64_t TimeInput::read_int64(Scanner& in) const {
  const std::optional<std::int64_t> value = in.integer();
  if (!value) throw field_overflow();
  return *value;
}

int TimeInput::read_int32(Scanner& in) const {
  const std::int64_t value = read_int64(in);
  if (!std::in_range<int>(value)) throw field_overflow();
  return static_cast<int>(value);
}

int TimeInput::read_microseconds(Scanner& in) const {
  const double fraction = in.fraction();
  if (!in.done()) throw bad_format();
  return static_cast<int>(std::rint(fraction * kMicrosPerSecond));
}

ClockTime TimeInput::read_clock(std::string_view token, bool short_is_minutes) const {
  Scanner in(token);
  ClockTime clock{read_int64(in), 0, 0, 0};
  if (!in.accept(':')) throw bad_format();
  clock.minute = read_int32(in);
  const bool starts_with_minutes = in.peek() == '.' || (in.done() && short_is_minutes);
  if (in.accept(':')) clock.second = read_int32(in);
  clock.microsecond = read_microseconds(in);
  if (starts_with_minutes) {
    if (!std::in_range<int>(clock.hour)) throw field_overflow();
    clock = {0, static_cast<int>(clock.hour), clock.minute, clock.microsecond};
  }
  if (clock.minute < 0 || clock.minute > 59 || clock.second < 0 || clock.second > 60) throw field_overflow();
  return clock;
}

int TimeInput::read_zone_offset(std::string_view token) const {
  Scanner in(token);
  const bool west = in.accept('-');
  if (!west && !in.accept('+')) throw bad_format();
  std::int64_t hours = in.integer().value_or(-1);
  std::int64_t minutes = 0;
  std::int64_t seconds = 0;
  if (in.accept(':')) {
    minutes = in.integer().value_or(-1);
    if (in.accept(':')) seconds = in.integer().value_or(-1);
  } else if (in.done() && token.size() > 3) {
    minutes = hours % 100;
    hours /= 100;
  }
  if (hours < 0 || hours > 15 || minutes < 0 || minutes > 59 || seconds < 0 || seconds > 59) {
    throw SqlError(SqlState::InvalidTimeZoneDisplacement, "time zone displacement out of range: {}", quoted(text_));
  }
  if (!in.done()) throw bad_format();
  return static_cast<int>(hours * 3600 + minutes * 60 + seconds) * (west ? -1 : 1);
}

SqlError TimeInput::bad_format() const {
  return {SqlState::InvalidDatetimeFormat, "invalid input syntax for type {}: {}", type_name_, quoted(text_)};
}

SqlError TimeInput::field_overflow() const {
  if (is_interval()) return {SqlState::IntervalFieldOverflow, "interval field value out of range: {}", quoted(text_)};
  return {SqlState::DatetimeOverflow, "date/time field value out of range: {}", quoted(text_)};
}

}  // namespace sluice
