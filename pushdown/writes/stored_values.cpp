#include "pushdown/writes/stored_values.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/codec.h"
#include "core/compare.h"
#include "core/error.h"
#include "core/numeric/numeric.h"
#include "core/time/calendar.h"
#include "pushdown/rendering/value_writer.h"

namespace sluice {
namespace {

// Why a value cannot be stored.
struct Loss {
  SqlState state;
  std::string reason;
  std::string hint = {};
};

bool is_timestamp(Type type) { return type.is(TypeId::Timestamp) || type.is(TypeId::TimestampTz); }

// The number at this place in the brackets of "decimal(12,2)".
std::optional<int> declared_number(const TableColumn& column, std::size_t place = 0) {
  const std::size_t open = column.declaration.find('(');
  if (open == std::string::npos) return std::nullopt;
  const std::vector<std::string> parts = absl::StrSplit(column.declaration.substr(open + 1), absl::ByAnyChar(",)"));
  int number = 0;
  return place + 1 < parts.size() && absl::SimpleAtoi(parts[place], &number) ? std::optional(number) : std::nullopt;
}

char unescaped(char letter) {
  if (letter == 'n') return '\n';
  return letter == 'r' ? '\r' : letter;
}

// Of "enum('a','it''s')".
std::vector<std::string> declared_labels(std::string_view text) {
  std::vector<std::string> labels;
  for (std::size_t at = text.find('\''); at != std::string_view::npos; at = text.find('\'', at + 1)) {
    std::string& label = labels.emplace_back();
    for (++at; at < text.size() && (text[at] != '\'' || text.substr(at).starts_with("''")); ++at) {
      const bool is_escape = text[at] == '\\' && at + 1 < text.size();
      if (is_escape || text[at] == '\'') ++at;
      label += is_escape ? unescaped(text[at]) : text[at];
    }
  }
  return labels;
}

// The source would match labels whatever their case, take digits for a label's number, and sort a set.
std::optional<Loss> check_labels(const TableColumn& column, std::string_view text) {
  const std::vector<std::string> labels = declared_labels(column.declaration);
  std::vector<std::string> given = {std::string(text)};
  if (column.native_type == "set")
    given = text.empty() ? std::vector<std::string>() : absl::StrSplit(std::string(text), ',');
  auto next = labels.begin();
  for (const std::string& label : given) {
    next = std::find(next, labels.end(), label);
    if (next++ != labels.end()) continue;
    return Loss{SqlState::InvalidTextRepresentation, column.native_type == "set"
                                                         ? "it is not a list of the set's members in their order"
                                                         : "it is not one of the enum's labels"};
  }
  return std::nullopt;
}

std::optional<Loss> check_mysql_bytes(const TableColumn& column, std::string_view bytes) {
  const std::string& native = column.native_type;
  if (native == "enum" || native == "set") return check_labels(column, bytes);
  if (native == "binary" || native == "bit") {
    const int declared = declared_number(column).value_or(1);
    const auto length = static_cast<std::size_t>(native == "bit" ? (declared + 7) / 8 : declared);
    if (bytes.size() == length) return std::nullopt;
    return Loss{bytes.size() > length ? SqlState::StringTooLong : SqlState::StringLengthMismatch,
                fmt::format("it holds exactly {} bytes", length)};
  }
  if (!bytes.ends_with(' ')) return std::nullopt;
  if (native == "char") return Loss{SqlState::DataException, "it drops blanks at the end"};
  const bool overflows = (native == "tinytext" && bytes.size() > 0xff) || (native == "text" && bytes.size() > 0xffff) ||
                         (native == "mediumtext" && bytes.size() > 0xff'ffff);
  return overflows ? std::optional(Loss{SqlState::StringTooLong, "it is too long"}) : std::nullopt;
}

std::optional<Loss> check_fraction(const TableColumn& column, std::int64_t microseconds) {
  const int digits = declared_number(column).value_or(0);
  if (microseconds % std::llround(std::pow(10, 6 - digits)) == 0) return std::nullopt;
  return Loss{SqlState::DatetimeOverflow, fmt::format("it keeps {} digits of a second", digits),
              fmt::format("Round the value, with a cast to {}({}).", info_of(column.type.id).name, digits)};
}

std::optional<Loss> check_mysql_number(const TableColumn& column, const Value& value) {
  if (column.native_type.starts_with("year")) {
    const auto year = value.as<std::int64_t>();
    if (year != 0 && (year < 1901 || year > 2155))
      return Loss{SqlState::NumericOutOfRange, "it holds years from 1901 to 2155"};
  }
  const std::optional<int> scale = declared_number(column, 1);
  if (is_float(value.type()) && !std::isfinite(value.as<double>()))
    return Loss{SqlState::NumericOutOfRange, "it is not finite"};
  if (!scale || is_integer(value.type())) return std::nullopt;
  const std::string text = to_text(value_from_text(to_text(value), types::Numeric));
  const std::size_t point = text.find('.');
  if (point == std::string::npos || text.find_last_not_of('0') <= point + static_cast<std::size_t>(*scale))
    return std::nullopt;
  return Loss{SqlState::NumericOutOfRange, fmt::format("it keeps {} digits after the point", *scale)};
}

std::optional<Loss> check_for_mysql(const TableColumn& column, const Value& value) {
  const Type type = value.type();
  if (column.retyped && column.character_set.empty() && !is_integer(type) && !type.is(TypeId::Bool))
    return Loss{SqlState::FeatureNotSupported,
                "the configuration gives it another type, which the source would convert"};
  if (is_timestamp(type) && !column.retyped) return check_fraction(column, value.as<std::int64_t>());
  if (type.is(TypeId::Interval) && !column.retyped) {
    const auto interval = value.as<IntervalValue>();
    if (interval.days != 0 || interval.months != 0)
      return Loss{SqlState::IntervalFieldOverflow, "it holds no days or months"};
    return check_fraction(column, interval.microseconds);
  }
  if (type.physical() == Physical::Bytes) return check_mysql_bytes(column, value.as<std::string_view>());
  if (is_integer(type) || is_float(type) || type.is(TypeId::Numeric)) return check_mysql_number(column, value);
  return std::nullopt;
}

// As SQLite holds a decimal: an integer, or else a double.
Value sqlite_number(const Value& value) {
  std::string text = to_text(value);
  if (const std::size_t point = text.find('.'); point != std::string::npos && text.find_last_not_of('0') == point)
    text.resize(point);
  std::int64_t integer = 0;
  return absl::SimpleAtoi(text, &integer) ? Value::integer(integer)
                                          : Value::real(numeric_to_double(value.as<NumericValue>()));
}

bool is_altered_as_number(std::string_view given) {
  const std::string text(given);
  double real = 0;
  if (text.find_first_not_of("0123456789+-.eE \t\n\v\f\r") != std::string::npos || !absl::SimpleAtod(text, &real))
    return false;
  std::int64_t integer = 0;
  return !absl::SimpleAtoi(text, &integer) || std::to_string(integer) != text;
}

std::optional<Loss> check_for_sqlite(const TableColumn& column, const Value& value) {
  if (is_float(value.type()) && std::isnan(value.as<double>()))
    return Loss{SqlState::NumericOutOfRange, "it has no NaN"};
  const Value sent = sent_form(WriteDialect::Sqlite, column, value);
  if (value.type().is(TypeId::Numeric) && !is_string(sent.type()) &&
      compare(value_from_text(to_text(sent), types::Numeric), value) != 0) {
    return Loss{SqlState::NumericOutOfRange, "it keeps about 15 digits of a decimal"};
  }
  const bool converts =
      !has_text_affinity(column) && !column.native_type.empty() && !absl::StrContains(column.native_type, "blob");
  if (is_string(sent.type()) && converts && is_altered_as_number(sent.as<std::string_view>()))
    return Loss{SqlState::DataException, "it would turn this text into a number"};
  return std::nullopt;
}

// What neither MySQL nor SQLite has.
std::optional<Loss> check_range(const Value& value) {
  const Type type = value.type();
  if (type.is(TypeId::Numeric) && value.as<NumericValue>().kind > NumericValue::Kind::Big)
    return Loss{SqlState::NumericOutOfRange, "it is not finite"};
  if (!is_timestamp(type) && !type.is(TypeId::Date)) return std::nullopt;
  const std::int64_t unit = type.is(TypeId::Date) ? 1 : kMicrosPerDay;
  const auto time = value.as<std::int64_t>();
  if (time >= days_from_civil({1, 1, 1}) * unit && time < days_from_civil({10000, 1, 1}) * unit) return std::nullopt;
  return Loss{SqlState::DatetimeOverflow, "it holds years from 1 to 9999"};
}

// These sources put a number or the time in place of some NULLs, and SQLite lets a key have them.
bool must_not_be_null(const Table& table, int position) {
  const TableColumn& column = table.columns[position];
  if (column.generated == 'd' || (column.native_type == "timestamp" && column.declaration.ends_with(" not null")))
    return true;
  return std::ranges::any_of(table.indexes, [&](const Index& index) {
    return index.primary && std::ranges::find(index.columns, position) != index.columns.end();
  });
}

}  // namespace

bool has_text_affinity(const TableColumn& column) {
  const auto has = [&](const char* part) { return absl::StrContains(column.native_type, part); };
  return !has("int") && (has("char") || has("clob") || has("text"));
}

SqlError null_not_allowed(const Table& table, const TableColumn& column) {
  return {SqlState::NotNullViolation, "null value in column {} of relation {} violates not-null constraint",
          quoted(column.name), quoted(table.name)};
}

void check_storable(WriteDialect dialect, const Table& table, int column, const Value& value) {
  if (dialect == WriteDialect::Postgres) return;
  const TableColumn& definition = table.columns[column];
  if (value.is_null()) {
    if (!must_not_be_null(table, column)) return;
    throw null_not_allowed(table, definition);
  }
  std::optional<Loss> loss = check_range(value);
  if (!loss) loss = (dialect == WriteDialect::Sqlite ? check_for_sqlite : check_for_mysql)(definition, value);
  if (!loss) return;
  throw SqlError(loss->state, "source {} cannot store a value in column {} of relation {}: {}",
                 quoted(table.source->name), quoted(definition.name), quoted(table.name), loss->reason)
      .with_hint(loss->hint);
}

Value sent_form(WriteDialect dialect, const TableColumn& column, const Value& value) {
  const Type type = value.type();
  if (dialect == WriteDialect::Postgres) {
    if (!column.retyped) return value.is_null() ? Value::null(column.type) : value;
    return value.is_null() ? Value() : Value::text(to_text(value), types::Unknown);
  }
  if (value.is_null() || is_integer(type) || is_float(type) || type.is(TypeId::Bytea)) return value;
  if (type.is(TypeId::Bool)) return Value::integer(value.as<std::int64_t>());
  if (type.is(TypeId::Numeric) && dialect == WriteDialect::Sqlite && !has_text_affinity(column))
    return sqlite_number(value);
  if (type.is(TypeId::Bpchar)) {
    const auto padded = value.as<std::string_view>();
    return Value::text(padded.substr(0, padded.find_last_not_of(' ') + 1));
  }
  if (is_string(type)) return value;
  return Value::text(to_text(type.is(TypeId::TimestampTz) ? Value(types::Timestamp, value.datum()) : value));
}

}  // namespace sluice
