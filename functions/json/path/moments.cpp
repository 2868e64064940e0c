#include "functions/json/path/moments.h"

#include <algorithm>

#include "core/three_way.h"
#include "core/time/calendar.h"
#include "functions/casts.h"
#include "functions/formatting/date_picture.h"
#include "functions/time/arithmetic.h"
#include "functions/time/schema_form.h"

namespace sluice::jsonpath {
namespace {

using namespace types;

Type type_of(const DatePicture& picture) {
  using enum DateField;
  bool dated = false;
  bool timed = false;
  bool zoned = false;
  for (const DatePiece& piece : picture) {
    if (piece.field >= ZoneName && piece.field <= ZoneMinutes) {
      zoned = true;
    } else if (piece.field == Meridiem || (piece.field >= Hour12 && piece.field <= SecondOfDay)) {
      timed = true;
    } else if (piece.field > FixedFormat) {
      dated = true;
    }
  }
  if (timed && dated) return zoned ? TimestampTz : Timestamp;
  if (timed) return zoned ? TimeTz : Time;
  if (dated && !zoned) return Date;
  throw SqlError(SqlState::InvalidDatetimeFormat, "datetime format is {} not timed",
                 dated ? "zoned but" : "not dated and");
}

Moment scan(std::string_view text, const DatePicture& picture) {
  const ScannedTimestamp scanned = scan_timestamp(text, picture, Scanning::Standard);
  const Type type = type_of(picture);
  const int offset = scanned.offset.value_or(0);
  const std::int64_t time = round_to_precision(scanned.time, scanned.precision);
  if (type == Time) return {type, time, 0};
  if (type == TimeTz) return {type, ZonedTime{time, offset}.packed(), 0};
  if (type != Date) return {type, shift_timestamp(make_timestamp(scanned.date, time), -offset), offset};
  if (!is_valid_date(scanned.date)) throw SqlError(SqlState::DatetimeOverflow, "date out of range: {}", quoted(text));
  return {type, scanned.date, 0};
}

MomentOrError try_scan(std::string_view text, const DatePicture& picture) {
  try {
    return scan(text, picture);
  } catch (const SqlError& error) {
    return error;
  }
}

// The one ISO form that the text can be in, by its separators.
std::string iso_picture_for(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return "yyyy-mm-dd";
  std::string picture;
  if (text.find('-') < colon) picture = text.find('T') < colon ? "yyyy-mm-dd\"T\"" : "yyyy-mm-dd ";
  picture += text.find('.') == std::string_view::npos ? "HH24:MI:SS" : "HH24:MI:SS.US";
  if (std::count(text.begin(), text.end(), ':') > 2) return picture + "TZH:TZM";
  const std::string_view clock = text.substr(colon, text.find_last_not_of(' ') + 1 - colon);
  return clock.find_first_of("+- ") == std::string_view::npos ? picture : picture + "TZH";
}

bool has_date(Type type) { return type != Time && type != TimeTz; }
bool has_zone(Type type) { return type == TimeTz || type == TimestampTz; }

// The types are in the order in which they widen.
std::int64_t widened(const Moment& moment, Type type, bool uses_time_zone, const EvalContext& context) {
  if (has_zone(type) && !has_zone(moment.type) && !uses_time_zone) {
    throw SqlError(SqlState::FeatureNotSupported, "cannot convert value from {} to {} without time zone usage",
                   info_of(moment.type.id).name, info_of(type.id).name)
        .with_hint("Use *_tz() function for time zone support.");
  }
  if (moment.type == type) return moment.value;
  if (moment.type == Date && moment.value >= kEndTimestampDate) return kTimeInfinity;
  return cast_value(Value::integer(moment.value, moment.type), type, context).as<std::int64_t>();
}

}  // namespace

MomentOrError read_moment(std::string_view text) {
  MomentOrError found = try_scan(text, parse_date_picture(iso_picture_for(text)));
  if (std::holds_alternative<Moment>(found)) return found;
  return SqlError(SqlState::InvalidJsonDatetimeArgument, "datetime format is not recognized: {}", quoted(text));
}

MomentOrError read_moment(std::string_view text, std::string_view picture) {
  const DatePicture pieces = parse_date_picture(picture);
  for (const DatePiece& piece : pieces) {
    if (piece.field == DateField::Literal && !piece.is_quoted && piece.text.find_first_of("-./,':; ") != 0) {
      throw SqlError(SqlState::InvalidDatetimeFormat, "invalid datetime format separator: {}", quoted(piece.text));
    }
  }
  return try_scan(text, pieces);
}

std::string text_of(const Moment& moment) {
  EvalContext context;
  if (moment.type == TimestampTz)
    context.time_zone = TimeZone::find(fmt::format("INTERVAL '{} seconds'", moment.offset));
  std::string text;
  write_schema_form(Datum::of(moment.value), moment.type, context, text);
  return text;
}

std::optional<int> compare_moments(const Moment& left, const Moment& right, bool uses_time_zone,
                                   const EvalContext& context) {
  if (has_date(left.type) != has_date(right.type)) return std::nullopt;
  const Type common{std::max(left.type.id, right.type.id)};
  const std::int64_t first = widened(left, common, uses_time_zone, context);
  const std::int64_t second = widened(right, common, uses_time_zone, context);
  return three_way(first, second);
}

}  // namespace sluice::jsonpath
