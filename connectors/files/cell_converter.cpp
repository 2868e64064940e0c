#include "connectors/files/cell_converter.h"

#include "core/json/json_text.h"
#include "core/scalar_text.h"
#include "core/text/utf8.h"

namespace sluice::files {
namespace {

// Digits with at most one decimal mark, that 64 bits hold: what nearly every number in a file is.
std::optional<NumericValue> short_decimal(std::string_view text, char mark) {
  constexpr std::size_t kSafeDigits = 18;
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  if (text.empty() || text.size() > kSafeDigits) return std::nullopt;
  std::int64_t coefficient = 0;
  std::size_t scale = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (const unsigned digit = text[i] - '0'; digit <= 9) {
      coefficient = coefficient * 10 + digit;
    } else if (text[i] == mark && scale == 0 && i + 1 < text.size()) {
      scale = text.size() - i - 1;
    } else {
      return std::nullopt;
    }
  }
  return NumericValue::small(negative ? -coefficient : coefficient, static_cast<int>(scale));
}

SqlError ambiguous(std::string_view text, std::string_view choices) {
  return {SqlState::InvalidTextRepresentation, "{} can be read in two ways; say {}", quoted(text), choices};
}

}  // namespace

void CellConverter::append(const Cell& cell, ResultBuilder::Column& column) {
  const bool keeps_spaces = is_string(type_) || type_.is(TypeId::Bytea);
  const bool is_json = type_.is(TypeId::Jsonb) || type_.is(TypeId::Json);
  std::string_view text = keeps_spaces || is_json ? cell.text : trim_spaces(cell.text);
  if (cell.kind == Cell::Kind::Null || (text.empty() && !keeps_spaces && cell.kind == Cell::Kind::Untyped)) {
    column.values.append_null();
    return;
  }
  if (is_integer(type_) || is_float(type_) || type_.is(TypeId::Numeric)) {
    column.values.append_stored(read_number(text, cell.kind, column));
    return;
  }
  if (!is_valid_utf8(text)) {
    const bool has_zero = text.find('\0') != std::string_view::npos;
    throw SqlError(SqlState::CharacterNotInRepertoire, "{}", has_zero ? "text cannot hold a zero byte" : kEncodingHint);
  }
  if (is_datetime(type_)) text = plain_moment(text);
  if (is_json && (cell.kind == Cell::Kind::String || (cell.kind == Cell::Kind::Untyped && !pinned_))) {
    first_.clear();
    append_json_string(text, first_);
    text = first_;
  }
  column.values.append_stored(column.reader.from_text(text, column.arena()));
}

Datum CellConverter::read_number(std::string_view text, Cell::Kind kind, ResultBuilder::Column& column) {
  if (!pinned_ && (kind == Cell::Kind::String || looks_like_code(text))) throw invalid_input(type_name(type_), text);
  const bool is_literal = kind == Cell::Kind::Literal;
  const bool has_comma = !is_literal && conventions_.decimal == DecimalMark::Comma;
  const bool is_certain = is_literal || conventions_.decimal != DecimalMark::Unknown || conventions_.point_is_usual;
  if (const auto number = short_decimal(text, has_comma ? ',' : '.'); number && (is_certain || number->scale == 0)) {
    if (type_ == types::Numeric) return Datum::of(*number);
    if (number->scale == 0) return column.reader.from_integer(number->coefficient, column.arena());
  }
  return column.reader.from_string(is_literal ? text : plain_number(text), column.arena());
}

// What is no number in the column's convention goes to the type's input function as it is, if that cannot misread it.
std::string_view CellConverter::plain_number(std::string_view text) {
  const DecimalMark mark = conventions_.decimal;
  const bool with_point = mark != DecimalMark::Comma && respell_number(text, DecimalMark::Point, first_);
  const bool with_comma = mark != DecimalMark::Point && respell_number(text, DecimalMark::Comma, second_);
  const bool is_usual = conventions_.point_is_usual && text.find(',') == std::string_view::npos;
  if (with_point && with_comma && first_ != second_ && !is_usual)
    throw ambiguous(text, "decimal=point or decimal=comma");
  if (with_point || with_comma) return with_point ? first_ : second_;
  if (mark == DecimalMark::Comma && text.find('.') != std::string_view::npos)
    throw invalid_input(type_name(type_), text);
  return text;
}

std::string_view CellConverter::plain_moment(std::string_view text) {
  constexpr std::size_t kIsoDateBytes = 10;
  const bool starts_as_iso = text.size() >= kIsoDateBytes && text[4] == '-' && text[7] == '-';
  if (starts_as_iso && text.size() == kIsoDateBytes && type_.id != TypeId::TimestampTz) return text;
  const DayPlace place = conventions_.day;
  std::optional<TypeId> day_first;
  std::optional<TypeId> day_second;
  if (place != DayPlace::Second || starts_as_iso) day_first = respell_moment(text, DayPlace::First, first_);
  if (place != DayPlace::First && !starts_as_iso) day_second = respell_moment(text, DayPlace::Second, second_);
  if (day_first && day_second && first_ != second_) throw ambiguous(text, "dates=dmy or dates=mdy");
  const std::optional<TypeId> found = day_first ? day_first : day_second;
  // Only a pinned type may drop a time of day or a zone, or take a time without a zone as UTC.
  const bool fits = found == type_.id || (found == TypeId::Date && type_.id == TypeId::Timestamp);
  if (found && (fits || pinned_)) return day_first ? first_ : second_;
  if (pinned_ && text.find_first_of("/.") == std::string_view::npos && text.find('-') >= 4) return text;
  throw SqlError(SqlState::InvalidDatetimeFormat, "invalid input syntax for type {}: {}", type_name(type_),
                 quoted(text));
}

}  // namespace sluice::files
