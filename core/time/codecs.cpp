#include "core/time/codecs.h"

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "core/big_endian.h"
#include "core/error.h"
#include "core/hash.h"
#include "core/three_way.h"
#include "core/time/input.h"
#include "core/time/interval.h"
#include "core/time/output.h"

namespace sluice {
namespace {

using Int32Limits = std::numeric_limits<std::int32_t>;

Datum read_date_text(std::string_view text, Type /*type*/, const EvalContext& context, Arena& /*arena*/) {
  return Datum::of(parse_date(text, context));
}

Datum read_date_binary(std::string_view bytes, Type /*type*/, const EvalContext& /*context*/, Arena& /*arena*/) {
  const auto date = read_big_endian<std::int32_t>(bytes);
  if (is_valid_date(date)) return Datum::of(date);
  if (date == Int32Limits::max()) return Datum::of(kTimeInfinity);
  if (date == Int32Limits::min()) return Datum::of(kTimeMinusInfinity);
  throw SqlError(SqlState::DatetimeOverflow, "date out of range");
}

void write_date_binary(Datum datum, Type /*type*/, const EvalContext& /*context*/, std::string& out) {
  const auto date = std::clamp<std::int64_t>(datum.as<std::int64_t>(), Int32Limits::min(), Int32Limits::max());
  append_big_endian<std::int32_t>(out, static_cast<std::int32_t>(date));
}

template <auto Parse>
Datum read_rounded(std::string_view text, Type type, const EvalContext& context, Arena& /*arena*/) {
  return Datum::of(round_to_precision(Parse(text, context), type.typmod));
}

template <auto Append>
void write_styled(Datum datum, Type /*type*/, const EvalContext& context, std::string& out) {
  Append(out, datum.as<std::int64_t>(), context);
}

void write_micros_binary(Datum datum, Type /*type*/, const EvalContext& /*context*/, std::string& out) {
  append_big_endian<std::int64_t>(out, datum.as<std::int64_t>());
}

std::int64_t checked_time(std::int64_t time) {
  if (time < 0 || time > kMicrosPerDay) throw SqlError(SqlState::DatetimeOverflow, "time out of range");
  return time;
}

std::int64_t time_from_binary(std::string_view bytes, const EvalContext& /*context*/) {
  return checked_time(read_big_endian<std::int64_t>(bytes));
}

std::int64_t timestamp_from_binary(std::string_view bytes, const EvalContext& /*context*/) {
  const auto timestamp = read_big_endian<std::int64_t>(bytes);
  return is_valid_timestamp(timestamp) || !is_finite_time(timestamp) ? timestamp : checked_timestamp(timestamp);
}

void write_time_text(Datum datum, Type /*type*/, const EvalContext& /*context*/, std::string& out) {
  append_time(out, datum.as<std::int64_t>());
}

ZonedTime timetz_from_binary(std::string_view bytes, const EvalContext& /*context*/) {
  BigEndianReader in(bytes);
  const std::int64_t time = checked_time(in.read<std::int64_t>());
  const std::int64_t west = in.read<std::int32_t>();
  in.expect_end();
  if (std::abs(west) >= std::int64_t{16} * 3600) {
    throw SqlError(SqlState::InvalidTimeZoneDisplacement, "time zone displacement out of range");
  }
  return {time, static_cast<int>(-west)};
}

template <auto Parse>
Datum read_timetz(std::string_view input, Type type, const EvalContext& context, Arena& /*arena*/) {
  const ZonedTime value = Parse(input, context);
  return Datum::of(ZonedTime{round_to_precision(value.time, type.typmod), value.offset}.packed());
}

void write_timetz_text(Datum datum, Type /*type*/, const EvalContext& /*context*/, std::string& out) {
  const ZonedTime value = ZonedTime::unpack(datum.as<std::int64_t>());
  append_time(out, value.time);
  append_zone_offset(out, value.offset);
}

void write_timetz_binary(Datum datum, Type /*type*/, const EvalContext& /*context*/, std::string& out) {
  const ZonedTime value = ZonedTime::unpack(datum.as<std::int64_t>());
  append_big_endian<std::int64_t>(out, value.time);
  append_big_endian<std::int32_t>(out, -value.offset);
}

Datum read_interval_text(std::string_view text, Type type, const EvalContext& context, Arena& /*arena*/) {
  return Datum::of(apply_interval_typmod(parse_interval(text, type.typmod, context), type.typmod));
}

void write_interval_text(Datum datum, Type /*type*/, const EvalContext& context, std::string& out) {
  append_interval(out, datum.as<IntervalValue>(), context.interval_style);
}

Datum read_interval_binary(std::string_view bytes, Type type, const EvalContext& /*context*/, Arena& /*arena*/) {
  BigEndianReader in(bytes);
  const IntervalValue value = {in.read<std::int64_t>(), in.read<std::int32_t>(), in.read<std::int32_t>()};
  in.expect_end();
  return Datum::of(apply_interval_typmod(value, type.typmod));
}

void write_interval_binary(Datum datum, Type /*type*/, const EvalContext& /*context*/, std::string& out) {
  const auto value = datum.as<IntervalValue>();
  append_big_endian<std::int64_t>(out, value.microseconds);
  append_big_endian<std::int32_t>(out, value.days);
  append_big_endian<std::int32_t>(out, value.months);
}

__int128 span_of(Datum datum) { return interval_span(datum.as<IntervalValue>()); }

int compare_intervals(Datum left, Datum right, Type /*type*/) { return three_way(span_of(left), span_of(right)); }
bool equal_intervals(Datum left, Datum right, Type /*type*/) { return span_of(left) == span_of(right); }
std::uint64_t hash_interval(Datum datum, Type /*type*/) {
  return hash_integer(static_cast<std::int64_t>(span_of(datum)));
}

}  // namespace

const Codec kDateCodec = {read_date_text, write_styled<append_date>, read_date_binary, write_date_binary};
const Codec kTimeCodec = {read_rounded<parse_time>, write_time_text, read_rounded<time_from_binary>,
                          write_micros_binary};
const Codec kTimeTzCodec = {read_timetz<parse_timetz>, write_timetz_text, read_timetz<timetz_from_binary>,
                            write_timetz_binary};
const Codec kTimestampCodec = {read_rounded<parse_timestamp>, write_styled<append_timestamp>,
                               read_rounded<timestamp_from_binary>, write_micros_binary};
const Codec kTimestampTzCodec = {read_rounded<parse_timestamptz>, write_styled<append_timestamptz>,
                                 read_rounded<timestamp_from_binary>, write_micros_binary};
const Codec kIntervalCodec = {read_interval_text, write_interval_text, read_interval_binary, write_interval_binary};
const Ordering kIntervalOrdering = {compare_intervals, equal_intervals, hash_interval};

}  // namespace sluice
