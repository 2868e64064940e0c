#include "connectors/mysql/result_columns.h"

#include <algorithm>
#include <span>
#include <string_view>

#include "connectors/driver/native_statement.h"

namespace sluice {
namespace {

constexpr unsigned int kBinaryCharacterSet = 63;
constexpr int kUnsignedBigintDigits = 20;
constexpr unsigned long kBytesPerCharacter = 4;  // of utf8mb4, in which lengths are reported

// MariaDB has types that its protocol passes off as strings.
bool has_attribute(const MYSQL_FIELD& field, mariadb_field_attr_t attribute, std::string_view value) {
  MARIADB_CONST_STRING text{};
  return mariadb_field_attr(&text, &field, attribute) == 0 && std::string_view(text.str, text.length) == value;
}

Type string_type(const MYSQL_FIELD& field) {
  if (has_attribute(field, MARIADB_FIELD_ATTR_DATA_TYPE_NAME, "uuid")) return types::Uuid;
  if (has_attribute(field, MARIADB_FIELD_ATTR_FORMAT_NAME, "json")) return types::Json;
  if (field.charsetnr == kBinaryCharacterSet) return types::Bytea;
  const bool is_varchar = (field.type == MYSQL_TYPE_STRING || field.type == MYSQL_TYPE_VAR_STRING) &&
                          (field.flags & (ENUM_FLAG | SET_FLAG)) == 0;
  if (!is_varchar || field.org_table[0] == '\0' || field.db[0] == '\0') return types::Text;
  return types::Varchar.with_typmod(length_typmod(static_cast<int>(std::max(field.length / kBytesPerCharacter, 1UL))));
}

// The length that is reported for a computed decimal is no bound.
Type decimal_type(const MYSQL_FIELD& field, bool is_unsigned) {
  if (field.db[0] == '\0') return types::Numeric;
  const auto scale = static_cast<int>(field.decimals);
  const int marks = (scale > 0 ? 1 : 0) + (is_unsigned ? 0 : 1);
  return types::Numeric.with_typmod(numeric_typmod(static_cast<int>(field.length) - marks, scale));
}

Type type_of(const MYSQL_FIELD& field) {
  const bool is_unsigned = (field.flags & UNSIGNED_FLAG) != 0;
  switch (field.type) {
    case MYSQL_TYPE_TINY:
    case MYSQL_TYPE_YEAR: return types::Int2;
    case MYSQL_TYPE_SHORT: return is_unsigned ? types::Int4 : types::Int2;
    case MYSQL_TYPE_INT24: return types::Int4;
    case MYSQL_TYPE_LONG: return is_unsigned ? types::Int8 : types::Int4;
    case MYSQL_TYPE_LONGLONG:
      return is_unsigned ? types::Numeric.with_typmod(numeric_typmod(kUnsignedBigintDigits, 0)) : types::Int8;
    case MYSQL_TYPE_DECIMAL:
    case MYSQL_TYPE_NEWDECIMAL: return decimal_type(field, is_unsigned);
    case MYSQL_TYPE_FLOAT: return types::Float4;
    case MYSQL_TYPE_DOUBLE: return types::Float8;
    case MYSQL_TYPE_DATE:
    case MYSQL_TYPE_NEWDATE: return types::Date;
    case MYSQL_TYPE_DATETIME: return types::Timestamp;
    case MYSQL_TYPE_TIMESTAMP: return types::TimestampTz;
    case MYSQL_TYPE_TIME: return types::Interval;
    case MYSQL_TYPE_JSON: return types::Json;
    case MYSQL_TYPE_NULL: return types::Text;
    default: return string_type(field);
  }
}

}  // namespace

std::vector<TableColumn> result_columns(MYSQL_STMT* statement) {
  std::vector<TableColumn> columns;
  for (const MYSQL_FIELD& field : std::span(mariadb_stmt_fetch_fields(statement), mysql_stmt_field_count(statement)))
    columns.push_back(result_column(field.name, type_of(field)));
  return columns;
}

}  // namespace sluice
