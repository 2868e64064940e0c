#include "connectors/files/spellings.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/time/civil_time.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/text/ascii.h"

namespace sluice::files {
namespace {

class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  bool at_end() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  bool accept(std::string_view wanted) {
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(wanted.size());
    return true;
  }
  std::string_view take_while(bool (*belongs)(unsigned char)) {
    const std::string_view run(rest_.begin(), std::find_if_not(rest_.begin(), rest_.end(), belongs));
    rest_.remove_prefix(run.size());
    return run;
  }
  std::string_view digits() { return take_while(absl::ascii_isdigit); }
  std::string letters() { return ascii_lower(take_while(absl::ascii_isalpha)); }

 private:
  std::string_view rest_;
};

// Appends the digits before the decimal mark.
bool take_whole_part(Cursor& cursor, DecimalMark mark, std::string& out) {
  const std::string_view first = cursor.digits();
  out += first;
  if (first.empty() || first.size() > 3 || first[0] == '0' || cursor.at_end()) return true;
  const std::string_view punctuation = mark == DecimalMark::Comma ? "." : ",";
  for (const std::string_view separator :
       std::array<std::string_view, 6>{punctuation, " ", "'", "\u00a0", "\u202f", "\u2019"}) {
    if (!cursor.rest().starts_with(separator)) continue;
    while (cursor.accept(separator)) {
      const std::string_view group = cursor.digits();
      if (group.size() != 3) return false;
      out += group;
    }
    break;
  }
  return true;
}

int number_of(std::string_view digits, std::size_t most_digits) {
  int number = -1;
  if (digits.size() <= most_digits) std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

int month_named(const std::string& name) {
  constexpr std::array kMonths = {"january", "february", "march",     "april",   "may",      "june",
                                  "july",    "august",   "september", "october", "november", "december"};
  const auto* found = std::find_if(kMonths.begin(), kMonths.end(), [&](const char* month) {
    return name.size() >= 3 && absl::StartsWith(month, name);
  });
  return found == kMonths.end() ? -1 : static_cast<int>(found - kMonths.begin()) + 1;
}

struct DatePart {
  int value;
  std::size_t digits;  // 0 for a month's name
};

DatePart take_date_part(Cursor& cursor) {
  const std::string_view digits = cursor.digits();
  return {digits.empty() ? month_named(cursor.letters()) : number_of(digits, 4), digits.size()};
}

std::string_view take_date_separator(Cursor& cursor) {
  return cursor.take_while([](unsigned char byte) {
    return std::string_view("-/., ").find(static_cast<char>(byte)) != std::string_view::npos;
  });
}

// The year has four digits, and stands first or last.
bool take_date(Cursor& cursor, DayPlace place, std::string& out) {
  const DatePart first = take_date_part(cursor);
  const std::string_view separator = take_date_separator(cursor);
  const DatePart second = take_date_part(cursor);
  const std::string_view next_separator = take_date_separator(cursor);
  const DatePart third = take_date_part(cursor);
  const bool has_name = first.digits == 0 || second.digits == 0;
  if (!has_name && (separator != next_separator || separator.size() != 1 || separator == " " || separator == ","))
    return false;
  std::array parts = {first, second, third};  // year, month, day
  if (first.digits != 4) {
    const bool day_first = has_name ? second.digits == 0 : separator == "." || place == DayPlace::First;
    parts = {third, day_first ? second : first, day_first ? first : second};
  }
  const absl::CivilDay day(parts[0].value, parts[1].value, parts[2].value);
  if (parts[0].digits != 4 || parts[0].value == 0 || parts[1].digits > 2 || parts[2].digits == 0 ||
      parts[2].digits > 2 || day.month() != parts[1].value || day.day() != parts[2].value) {
    return false;
  }
  out = fmt::format("{:04}-{:02}-{:02}", day.year(), day.month(), day.day());
  return true;
}

bool take_time(Cursor& cursor, std::string& out) {
  int hour = number_of(cursor.digits(), 2);
  const int minute = cursor.accept(":") ? number_of(cursor.digits(), 2) : -1;
  const int second = cursor.accept(":") ? number_of(cursor.digits(), 2) : 0;
  const std::string_view fraction = cursor.accept(".") || cursor.accept(",") ? cursor.digits() : "0";
  cursor.accept(" ");
  Cursor after_half = cursor;
  if (const std::string half = after_half.letters(); half == "am" || half == "pm") {
    hour = hour >= 1 && hour <= 12 ? hour % 12 + (half == "pm" ? 12 : 0) : -1;
    cursor = after_half;
  }
  out += fmt::format(" {:02}:{:02}:{:02}.{}", hour, minute, second, fraction);
  return std::min({hour, minute, second}) >= 0 && hour < 24 && std::max(minute, second) < 60 && !fraction.empty();
}

bool is_zone(Cursor cursor) {
  if (cursor.rest() == "Z" || cursor.rest() == "UTC") return true;
  if (!cursor.accept("+") && !cursor.accept("-")) return false;
  const std::size_t digits = cursor.digits().size();
  return (digits == 4 || (digits == 2 && (!cursor.accept(":") || cursor.digits().size() == 2))) && cursor.at_end();
}

}  // namespace

std::optional<TypeId> respell_number(std::string_view text, DecimalMark mark, std::string& out) {
  out.clear();
  // Ledgers write a negative amount as (1.50) or 1.50-. Without a fraction, that may as well be a note or a range.
  const bool is_bracketed = text.starts_with('(') && text.ends_with(')');
  if ((is_bracketed || text.ends_with('-')) &&
      text.find(mark == DecimalMark::Comma ? ',' : '.') != std::string_view::npos) {
    text = is_bracketed ? text.substr(1, text.size() - 2) : text.substr(0, text.size() - 1);
    out += '-';
  }
  Cursor cursor(text);
  if (out.empty() && (cursor.accept("-") || cursor.accept("\u2212"))) out += '-';
  if (out.empty()) cursor.accept("+");
  if (!take_whole_part(cursor, mark, out)) return std::nullopt;
  const bool has_fraction = cursor.accept(mark == DecimalMark::Comma ? "," : ".");
  if (has_fraction) out.append(".").append(cursor.digits());
  if (out.empty() || !absl::ascii_isdigit(out.back())) return std::nullopt;
  if (cursor.accept("e") || cursor.accept("E")) {
    const bool negative = cursor.accept("-");
    // Without a fraction or a sign, 12E34 is more likely a code.
    if (!negative && !cursor.accept("+") && !has_fraction) return std::nullopt;
    const int exponent = number_of(cursor.digits(), 3);
    if (exponent < 0) return std::nullopt;
    out += fmt::format("e{}", negative ? -exponent : exponent);
  }
  if (!cursor.at_end()) return std::nullopt;
  std::int64_t whole = 0;
  const auto parsed = std::from_chars(out.data(), out.data() + out.size(), whole);
  return parsed.ec == std::errc() && parsed.ptr == out.data() + out.size() ? TypeId::Int8 : TypeId::Numeric;
}

std::optional<TypeId> respell_moment(std::string_view text, DayPlace place, std::string& out) {
  Cursor cursor(text);
  if (!take_date(cursor, place, out)) return std::nullopt;
  if (cursor.at_end()) return TypeId::Date;
  cursor.accept(",");
  if ((!cursor.accept("T") && !cursor.accept(" ")) || !take_time(cursor, out)) return std::nullopt;
  if (cursor.at_end()) return TypeId::Timestamp;
  if (!is_zone(cursor)) return std::nullopt;
  out += cursor.rest();
  return TypeId::TimestampTz;
}

bool looks_like_code(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  if (text.starts_with('+')) return text.find_first_of(".,") == std::string_view::npos;
  return text.size() > 1 && text[0] == '0' && absl::ascii_isdigit(text[1]);
}

}  // namespace sluice::files
