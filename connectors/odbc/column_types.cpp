#include "connectors/odbc/column_types.h"

#include <algorithm>

#include "connectors/driver/result_builder.h"

namespace sluice {
namespace {

Type plain_type(int sql_type, bool is_unsigned) {
  switch (sql_type) {
    case SQL_BIT: return types::Bool;
    case SQL_TINYINT: return types::Int2;
    case SQL_SMALLINT: return is_unsigned ? types::Int4 : types::Int2;
    case SQL_INTEGER: return is_unsigned ? types::Int8 : types::Int4;
    case SQL_BIGINT: return is_unsigned ? types::Numeric : types::Int8;
    case SQL_DECIMAL:
    case SQL_NUMERIC: return types::Numeric;
    case SQL_REAL: return types::Float4;
    case SQL_FLOAT:
    case SQL_DOUBLE: return types::Float8;
    case SQL_CHAR:
    case SQL_WCHAR: return types::Bpchar;
    case SQL_VARCHAR:
    case SQL_WVARCHAR: return types::Varchar;
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY: return types::Bytea;
    case SQL_DATE:
    case SQL_TYPE_DATE: return types::Date;
    case SQL_TIME:
    case SQL_TYPE_TIME: return types::Time;
    case SQL_TIMESTAMP:
    case SQL_TYPE_TIMESTAMP: return types::Timestamp;
    case SQL_GUID: return types::Uuid;
    default: return types::Text;
  }
}

}  // namespace

Type type_of(const OdbcColumn& column, std::string_view name, const OdbcProduct& product) {
  constexpr int kMaxPrecision = 1000;
  constexpr int kMaxLength = 10 << 20;
  const auto named =
      std::find_if(product.types.begin(), product.types.end(), [&](const auto& entry) { return entry.first == name; });
  const Type type = named != product.types.end()
                        ? named->second
                        : plain_type(column.sql_type, name.find("unsigned") != std::string_view::npos);
  const bool is_decimal = column.sql_type == SQL_DECIMAL || column.sql_type == SQL_NUMERIC;
  if (is_decimal && type.is(TypeId::Numeric) && column.size > 0 && column.size <= kMaxPrecision && column.digits >= 0) {
    return type.with_typmod(numeric_typmod(static_cast<int>(column.size), column.digits));
  }
  if (!type.is(TypeId::Varchar) && !type.is(TypeId::Bpchar)) return type;
  return column.size > 0 && column.size <= kMaxLength ? type.with_typmod(length_typmod(static_cast<int>(column.size)))
                                                      : types::Text;
}

OdbcColumn describe_column(const OdbcHandle& statement, std::size_t index) {
  SQLSMALLINT type = 0;
  SQLULEN size = 0;
  SQLSMALLINT digits = 0;
  SQLSMALLINT ignored = 0;
  SQLCHAR name[512];
  check_odbc(statement,
             SQLDescribeCol(statement.get(), index + 1, name, sizeof name, &ignored, &type, &size, &digits, &ignored));
  return {type, static_cast<long long>(size), digits};
}

bool is_stored_as(const OdbcColumn& described, Type wanted, const OdbcProduct& product) {
  const Type given = type_of(described, "", product);
  if (is_datetime(wanted))
    return is_datetime(given) ? given.is(TypeId::Date) == wanted.is(TypeId::Date) : is_string(given);
  if (is_float(wanted)) return is_float(given);
  if (is_string(wanted)) return given.physical() == Physical::Bytes;
  if (!is_integer(wanted) && !wanted.is(TypeId::Numeric)) return true;
  if (wanted.is(TypeId::Numeric) && wanted.typmod < 0) return true;
  const int scale = is_integer(wanted) ? 0 : typmod_scale(wanted.typmod);
  return is_integer(given) || given.is(TypeId::Bool) || (given.is(TypeId::Numeric) && described.digits <= scale);
}

}  // namespace sluice
