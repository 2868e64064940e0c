#include <limits>

#include "core/error.h"
#include "core/scalar_text.h"
#include "functions/formatting/date_picture.h"
#include "functions/formatting/number_picture.h"
#include "functions/kernel/prepared.h"
#include "functions/numbers/checked.h"
#include "functions/registry.h"
#include "functions/time/arithmetic.h"

namespace sluice {
namespace {

using namespace types;
using std::int64_t;
using std::string_view;
using MaybeText = std::optional<string_view>;

NumberPicture parse_number_picture(string_view picture) { return NumberPicture(picture); }

bool has_empty_picture(const KernelCall& call, std::size_t row) {
  return call.arguments[1].get<string_view>(row).empty();
}

Vector timestamps_to_char(const KernelCall& call) {
  const bool zoned = call.arguments[0].type().is(TypeId::TimestampTz);
  std::string text;
  return map_prepared(call, 1, parse_date_picture, [&](const DatePicture& picture, std::size_t row, Arena& arena) {
    const auto instant = call.arguments[0].get<int64_t>(row);
    if (!is_finite_time(instant) || has_empty_picture(call, row)) return MaybeText();
    const ZoneOffset zone = zoned ? TimeZone::of(call.context).at(instant) : ZoneOffset{};
    text.clear();
    format_timestamp(text, picture, instant + zone.seconds * kMicrosPerSecond, zone);
    return MaybeText(arena.store(text));
  });
}

Vector intervals_to_char(const KernelCall& call) {
  std::string text;
  return map_prepared(call, 1, parse_date_picture, [&](const DatePicture& picture, std::size_t row, Arena& arena) {
    text.clear();
    format_interval(text, picture, call.arguments[0].get<IntervalValue>(row));
    return has_empty_picture(call, row) ? MaybeText() : arena.store(text);
  });
}

void format_integer(std::string& out, const NumberPicture& picture, int64_t value, Type type, Arena& scratch) {
  if (type.is(TypeId::Int4) && picture.has(NumberSymbol::Exponent)) {
    return format_float(out, picture, static_cast<double>(value), std::numeric_limits<double>::digits10);
  }
  int64_t shifted = value;
  for (int digit = 0; digit < picture.shifted_digits && !picture.has(NumberSymbol::Roman); ++digit) {
    if (__builtin_mul_overflow(shifted, 10, &shifted) || !fits_integer(shifted, type.id)) {
      throw_out_of_range(type.id);
    }
  }
  format_numeric(out, picture, NumericValue::small(value), scratch);
}

Vector numbers_to_char(const KernelCall& call) {
  const Vector& numbers = call.arguments[0];
  const Type type = numbers.type();
  std::string text;
  Arena scratch;
  return map_prepared(call, 1, parse_number_picture, [&](const NumberPicture& picture, std::size_t row, Arena& arena) {
    text.clear();
    if (is_integer(type)) {
      format_integer(text, picture, numbers.get<int64_t>(row), type, scratch);
    } else if (is_float(type)) {
      format_float(
          text, picture, numbers.get<double>(row),
          type.is(TypeId::Float4) ? std::numeric_limits<float>::digits10 : std::numeric_limits<double>::digits10);
    } else {
      format_numeric(text, picture, numbers.get<NumericValue>(row), scratch);
    }
    return arena.store(has_empty_picture(call, row) ? string_view() : text);
  });
}

Vector to_date(const KernelCall& call) {
  return map_prepared(call, 1, parse_date_picture, [&](const DatePicture& picture, std::size_t row, Arena&) {
    const auto text = call.arguments[0].get<string_view>(row);
    const int64_t date = scan_timestamp(text, picture).date;
    if (!is_valid_date(date)) throw SqlError(SqlState::DatetimeOverflow, "date out of range: {}", quoted(text));
    return date;
  });
}

Vector to_timestamp(const KernelCall& call) {
  return map_prepared(call, 1, parse_date_picture, [&](const DatePicture& picture, std::size_t row, Arena&) {
    const ScannedTimestamp scanned = scan_timestamp(call.arguments[0].get<string_view>(row), picture);
    const int64_t local = make_timestamp(scanned.date, scanned.time);
    const int offset = scanned.offset ? *scanned.offset : TimeZone::of(call.context).offset_of_local(local);
    return round_to_precision(shift_timestamp(local, -offset), scanned.precision);
  });
}

Vector to_number(const KernelCall& call) {
  return map_prepared(call, 1, parse_number_picture, [&](const NumberPicture& picture, std::size_t row, Arena& arena) {
    if (has_empty_picture(call, row)) return std::optional<NumericValue>();
    return std::optional(scan_number(call.arguments[0].get<string_view>(row), picture, arena));
  });
}

constexpr Function kFunctions[] = {
    {"to_char", {Timestamp, Text}, Text, Stable, timestamps_to_char},
    {"to_char", {TimestampTz, Text}, Text, Stable, timestamps_to_char},
    {"to_char", {Interval, Text}, Text, Stable, intervals_to_char},
    {"to_char", {Int4, Text}, Text, Stable, numbers_to_char},
    {"to_char", {Int8, Text}, Text, Stable, numbers_to_char},
    {"to_char", {Float4, Text}, Text, Stable, numbers_to_char},
    {"to_char", {Float8, Text}, Text, Stable, numbers_to_char},
    {"to_char", {Numeric, Text}, Text, Stable, numbers_to_char},
    {"to_date", {Text, Text}, Date, Stable, to_date},
    {"to_timestamp", {Text, Text}, TimestampTz, Stable, to_timestamp},
    {"to_number", {Text, Text}, Numeric, Stable, to_number},
};

}  // namespace

std::vector<Family> formatting_families() { return {{"Formatting", kFunctions}}; }

}  // namespace sluice
