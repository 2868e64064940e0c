#include "connectors/mysql/bindings.h"

#include <algorithm>

#include "connectors/driver/source_errors.h"
#include "connectors/mysql/moments.h"
#include "core/time/calendar.h"

namespace sluice {
namespace {

constexpr std::size_t kFirstStringBytes = 512;  // room for any number as text
constexpr std::size_t kKeptStringBytes = std::size_t{64} << 10U;

// Bytes in a signed integer that holds every value of the field; 0 when it is no integer.
int integer_width(const MYSQL_FIELD& field) {
  const int extra = (field.flags & UNSIGNED_FLAG) != 0 ? 1 : 0;
  switch (field.type) {
    case MYSQL_TYPE_TINY:
    case MYSQL_TYPE_YEAR: return 2;
    case MYSQL_TYPE_SHORT: return 2 + extra;
    case MYSQL_TYPE_INT24: return 4;
    case MYSQL_TYPE_LONG: return 4 + extra;
    case MYSQL_TYPE_LONGLONG: return 8 + extra;
    default: return 0;
  }
}

// Whether a table's column still has a type that the catalog's stands for.
bool stored_as(const MYSQL_FIELD& field, Type type) {
  if (const int width = integer_width(field); width > 0) {
    return is_integer(type) ? width <= info_of(type.id).length : type.is(TypeId::Numeric) || type.is(TypeId::Bytea);
  }
  switch (field.type) {
    case MYSQL_TYPE_DECIMAL:
    case MYSQL_TYPE_NEWDECIMAL:
      if (is_integer(type)) return field.decimals == 0;
      return type.is(TypeId::Numeric) &&
             (type.typmod < 0 || typmod_scale(type.typmod) == static_cast<int>(field.decimals));
    case MYSQL_TYPE_FLOAT:
    case MYSQL_TYPE_DOUBLE: return is_float(type);
    case MYSQL_TYPE_DATE:
    case MYSQL_TYPE_NEWDATE: return type.is(TypeId::Date);
    case MYSQL_TYPE_DATETIME:
    case MYSQL_TYPE_TIMESTAMP: return type.is(TypeId::Timestamp) || type.is(TypeId::TimestampTz);
    case MYSQL_TYPE_TIME: return type.is(TypeId::Interval);
    case MYSQL_TYPE_NULL: return true;
    default: return type.physical() == Physical::Bytes;
  }
}

// Nullopt for the zero date.
std::optional<Datum> datum_from(const MYSQL_TIME& time, Type type) {
  const std::int64_t micros = micros_from_clock(
      {time.hour, static_cast<int>(time.minute), static_cast<int>(time.second), static_cast<int>(time.second_part)});
  if (type.is(TypeId::Interval)) return Datum::of(IntervalValue{time.neg != 0 ? -micros : micros, 0, 0});
  const CivilDate date{static_cast<int>(time.year), static_cast<int>(time.month), static_cast<int>(time.day)};
  return mysql_moment(date, micros, type);
}

std::string decimal_from_bits(std::string_view bytes) {
  std::uint64_t number = 0;
  for (const char byte : bytes) number = number << 8U | static_cast<unsigned char>(byte);
  return std::to_string(number);
}

}  // namespace

MysqlParameters::MysqlParameters(std::span<const Value> values) : binds_(values.size()), numbers_(values.size()) {
  for (std::size_t index = 0; index < values.size(); ++index) {
    const Value& value = values[index];
    MYSQL_BIND& bind = binds_[index];
    if (value.is_null()) {
      bind.buffer_type = MYSQL_TYPE_NULL;
    } else if (is_integer(value.type()) || is_float(value.type())) {
      numbers_[index] = value.as<std::int64_t>();  // the same eight bytes for either
      bind.buffer_type = is_float(value.type()) ? MYSQL_TYPE_DOUBLE : MYSQL_TYPE_LONGLONG;
      bind.buffer = &numbers_[index];
    } else if (is_string(value.type()) || value.type().is(TypeId::Bytea)) {
      const auto bytes = value.as<std::string_view>();
      // As a STRING it would make a CHAR of a derived table's column, which drops blanks at the end.
      bind.buffer_type = value.type().is(TypeId::Bytea) ? MYSQL_TYPE_BLOB : MYSQL_TYPE_VAR_STRING;
      bind.buffer = const_cast<char*>(bytes.data());
      bind.buffer_length = bytes.size();
    } else {
      throw unsupported(fmt::format("sending a value of type {} to MySQL", type_name(value.type())));
    }
  }
}

// Whatever has no form of its own is written as text by the library, and parsed.
MysqlRow::Form MysqlRow::form_for(const MYSQL_FIELD& field, Type wanted) {
  if (const int width = integer_width(field); width > 0) return width <= 8 ? Form::Integer : Form::String;
  switch (field.type) {
    case MYSQL_TYPE_FLOAT:
    case MYSQL_TYPE_DOUBLE: return Form::Real;
    case MYSQL_TYPE_DATE:
    case MYSQL_TYPE_DATETIME:
    case MYSQL_TYPE_TIMESTAMP: return is_datetime(wanted) ? Form::Time : Form::String;
    case MYSQL_TYPE_TIME: return wanted.is(TypeId::Interval) ? Form::Time : Form::String;
    case MYSQL_TYPE_BIT: return wanted.is(TypeId::Bytea) ? Form::String : Form::Bits;
    default: return Form::String;
  }
}

void MysqlRow::bind(std::string_view source, const SourceQuery& query, MYSQL_STMT* statement, ResultBuilder& result) {
  source_ = source;
  statement_ = statement;
  const std::span fields(mariadb_stmt_fetch_fields(statement), mysql_stmt_field_count(statement));
  cells_.resize(std::max(cells_.size(), fields.size()));
  binds_.assign(fields.size(), {});
  for (std::size_t index = 0; index < fields.size(); ++index) {
    // A retyped value is rounded by being read from its text.
    const bool as_text =
        index >= query.columns.size() || (query.columns[index].retyped && query.columns[index].type.typmod >= 0);
    cells_[index].form = form_for(fields[index], as_text ? types::Text : query.columns[index].type);
    bind_cell(index);
  }
  bind_buffers();
  result.reset(source, query);
  result.require_columns(fields.size());
  for (std::size_t index = 0; index < query.columns.size(); ++index) {
    const SourceColumn& column = query.columns[index];
    const bool is_stored = has_catalog_type(column) && fields[index].org_name[0] != '\0';
    if (is_stored && !stored_as(fields[index], column.type)) throw column_changed(source, column);
    const bool needs_typmod = column.retyped || (!is_stored && column.type.is(TypeId::Numeric));
    result.add_column(column.type, needs_typmod ? column.type : column.type.with_typmod(-1));
  }
}

void MysqlRow::bind_buffers() {
  grown_ = false;
  if (mysql_stmt_bind_result(statement_, binds_.data()) != 0) {
    throw source_error(source_, SqlState::SourceError, mysql_stmt_error(statement_));
  }
}

void MysqlRow::bind_cell(std::size_t index) {
  Cell& cell = cells_[index];
  MYSQL_BIND& bind = binds_[index];
  bind.is_null = &cell.null;
  bind.error = &cell.truncated;
  bind.length = &cell.length;
  const auto point_to = [&](enum_field_types type, void* buffer) {
    bind.buffer_type = type;
    bind.buffer = buffer;
  };
  switch (cell.form) {
    case Form::Integer: return point_to(MYSQL_TYPE_LONGLONG, &cell.integer);
    case Form::Real: return point_to(MYSQL_TYPE_DOUBLE, &cell.real);
    case Form::Time: return point_to(MYSQL_TYPE_DATETIME, &cell.time);
    case Form::Bits:
    case Form::String: break;
  }
  if (cell.bytes.empty() || cell.bytes.size() > kKeptStringBytes) cell.bytes = std::string(kFirstStringBytes, '\0');
  bind.buffer_length = cell.bytes.size();
  point_to(MYSQL_TYPE_STRING, cell.bytes.data());
}

// A value that did not fit is fetched again from the row, into a buffer that later rows keep.
std::string_view MysqlRow::whole_string(std::size_t index) {
  Cell& cell = cells_[index];
  if (cell.length > cell.bytes.size()) {
    cell.bytes.resize(std::max<std::size_t>(cell.length, cell.bytes.size() * 2));
    binds_[index].buffer = cell.bytes.data();
    binds_[index].buffer_length = cell.bytes.size();
    grown_ = true;
    if (mysql_stmt_fetch_column(statement_, &binds_[index], index, 0) != 0) {
      throw SqlError(SqlState::SourceError, "{}", mysql_stmt_error(statement_));
    }
  }
  return {cell.bytes.data(), cell.length};
}

void MysqlRow::append_cell(std::size_t index, ResultBuilder::Column& column) {
  const Cell& cell = cells_[index];
  const ValueReader& reader = column.reader;
  VectorBuilder& values = column.values;
  if (cell.null != 0) return values.append_null();
  switch (cell.form) {
    case Form::Integer: return values.append_stored(reader.from_integer(cell.integer, column.arena()));
    case Form::Real: return values.append_stored(reader.from_real(cell.real, column.arena()));
    case Form::Bits:
      return values.append_stored(reader.from_text(decimal_from_bits(whole_string(index)), column.arena()));
    case Form::Time: {
      const std::optional<Datum> time = datum_from(cell.time, reader.type());
      return time ? values.append_stored(*time) : values.append_null();
    }
    case Form::String: break;
  }
  const std::string_view text = whole_string(index);
  if (is_zero_date(text, reader.type())) return values.append_null();
  values.append_stored(reader.from_string(text, column.arena()));
}

std::size_t MysqlRow::append_to(ResultBuilder& result) {
  try {
    const std::size_t bytes = result.append_row([&](std::size_t index, ResultBuilder::Column& column) {
      append_cell(index, column);
      const Cell& cell = cells_[index];
      return cell.form == Form::String && cell.null == 0 ? cell.length : sizeof(std::int64_t);
    });
    if (grown_) bind_buffers();  // not earlier: binding makes the library forget the row
    return bytes;
  } catch (const SqlError&) {
    bind_buffers();  // the remaining rows are fetched to be skipped
    throw;
  }
}

}  // namespace sluice
