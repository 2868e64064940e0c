#include "connectors/driver/result_builder.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <string>
#include <utility>

#include "connectors/driver/source_errors.h"
#include "core/numeric/numeric.h"
#include "core/scalar_text.h"
#include "core/text/utf8.h"

namespace sluice {
namespace {

bool takes_any_text(Type type) {
  return type.is(TypeId::Unknown) || type.is(TypeId::Carried) ||
         (is_string(type) && type.id != TypeId::Name && type.typmod < 0);
}

// A whole number may come as a decimal: 12.000.
std::string_view without_zero_fraction(std::string_view number) {
  const std::size_t last = number.find_last_not_of('0');
  return last != std::string_view::npos && last > 0 && number[last] == '.' ? number.substr(0, last) : number;
}

// The decimal with the typmod's scale that was stored as this float, if it has 15 digits at most: no other such one is.
std::optional<NumericValue> short_decimal_of(double value, std::int32_t typmod) {
  constexpr double kPowersOfTen[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
  constexpr double kSafeCoefficient = 1e15;
  const int scale = typmod < 0 ? -1 : typmod_scale(typmod);
  if (scale < 0 || scale >= std::ssize(kPowersOfTen)) return std::nullopt;
  const double scaled = value * kPowersOfTen[scale];
  if (!(std::abs(scaled) < kSafeCoefficient)) return std::nullopt;
  const auto coefficient = static_cast<std::int64_t>(scaled + std::copysign(0.5, scaled));
  if (static_cast<double>(coefficient) / kPowersOfTen[scale] != value) return std::nullopt;
  return NumericValue::small(coefficient, scale);
}

}  // namespace

ValueReader::ValueReader(Type type) : type_(type), codec_(&codec_for(type)), verbatim_(takes_any_text(type)) {
  if (!is_integer(type)) return;
  greatest_ = std::numeric_limits<std::int64_t>::max() >> CHAR_BIT * (sizeof greatest_ - info_of(type.id).length);
  least_ = -greatest_ - 1;
}

Datum ValueReader::check_and_convert(std::string_view bytes, Arena& arena) const {
  if (type_.is(TypeId::Bytea)) return Datum::of(arena.store(bytes));
  // Their input functions accept nothing but ASCII.
  if (type_.is(TypeId::Numeric) || type_.is(TypeId::Date)) return codec_->read_text(bytes, type_, kUtc, arena);
  check_utf8(bytes);
  return from_text(is_integer(type_) || type_.is(TypeId::Bool) ? without_zero_fraction(bytes) : bytes, arena);
}

Datum ValueReader::convert_integer(std::int64_t value, Arena& arena) const {
  if (type_.is(TypeId::Bool) && (value == 0 || value == 1)) return Datum::of(value);
  if (type_.is(TypeId::Float8)) return Datum::of(static_cast<double>(value));
  if (type_.is(TypeId::Numeric)) {
    const auto decimal = short_decimal_of(static_cast<double>(value), type_.typmod);
    return Datum::of(numeric_apply_typmod(decimal.value_or(NumericValue::small(value)), type_.typmod, arena));
  }
  return from_string(std::to_string(value), arena);
}

Datum ValueReader::from_real(double value, Arena& arena) const {
  if (type_.is(TypeId::Float8)) return Datum::of(value);
  if (type_.is(TypeId::Float4) && static_cast<double>(static_cast<float>(value)) == value) return Datum::of(value);
  if (is_integer(type_) && std::trunc(value) == value && std::abs(value) < 0x1p63) {
    return from_integer(static_cast<std::int64_t>(value), arena);
  }
  if (const auto decimal = type_.is(TypeId::Numeric) ? short_decimal_of(value, type_.typmod) : std::nullopt)
    return Datum::of(numeric_apply_typmod(*decimal, type_.typmod, arena));
  std::string shortest;
  append_float(value, TypeId::Float8, 1, shortest);
  return from_string(shortest, arena);
}

void ResultBuilder::reset(std::string_view source, const SourceQuery& query) {
  clear();
  source_ = source;
  query_ = &query;
  first_rows_ = static_cast<std::size_t>(std::min<double>(kBatchRows, std::max(1.0, query.expected_rows)));
}

void ResultBuilder::require_columns(std::size_t given) const {
  if (given < query_->columns.size()) throw source_changed(source_, "a result has too few columns");
}

SqlError ResultBuilder::unreadable(std::size_t column, const SqlError& cause) const {
  return unreadable_value(source_, query_->columns[column], cause);
}

void ResultBuilder::add_column(Type type, Type read_as, bool binary) {
  columns_.push_back({ValueReader(read_as), VectorBuilder(type, first_rows_), binary});
  find_storage(columns_.back());
}

void ResultBuilder::find_storage(Column& column) {
  const Physical physical = column.values.type().physical();
  column.storage = physical == Physical::Bytes || physical == Physical::Numeric ? &column.values.arena() : &unused_;
}

std::optional<Batch> ResultBuilder::take() {
  if (empty()) return std::nullopt;
  Batch batch{{}, std::exchange(rows_, 0)};
  bytes_ = 0;
  batch.columns.reserve(columns_.size());
  for (Column& column : columns_) {
    batch.columns.push_back(column.values.view());
    column.values = VectorBuilder(column.values.type(), batch.rows);
    find_storage(column);
  }
  return batch;
}

std::optional<Batch> ResultBuilder::take_last() {
  Batch batch{{}, rows_};
  batch.columns.reserve(columns_.size());
  for (const Column& column : columns_) batch.columns.push_back(column.values.view());
  clear();
  return batch.rows == 0 ? std::nullopt : std::optional(std::move(batch));
}

void ResultBuilder::clear() noexcept {
  columns_.clear();
  unused_ = {};
  rows_ = 0;
  bytes_ = 0;
}

}  // namespace sluice
