#include "pushdown/writes/mysql_matching.h"

#include <fmt/core.h>

namespace sluice {

std::string as_mysql_column(const TableColumn& column, const std::string& value) {
  if (column.retyped) return value;
  if (!column.collation.empty())
    return fmt::format("CONVERT({} USING {}) COLLATE {}", value, column.character_set, column.collation);
  const Type type = column.type;
  switch (type.id) {
    case TypeId::Numeric:
      return fmt::format("CAST({} AS DECIMAL({},{}))", value, typmod_precision(type.typmod), typmod_scale(type.typmod));
    case TypeId::Date: return fmt::format("CAST({} AS DATE)", value);
    case TypeId::Timestamp:
    case TypeId::TimestampTz: return fmt::format("CAST({} AS DATETIME(6))", value);
    case TypeId::Interval: return fmt::format("CAST({} AS TIME(6))", value);
    default: return value;
  }
}

std::string mysql_same_value(const TableColumn& column, const std::string& name, const std::string& value) {
  const Type type = column.type;
  if (column.retyped || (type.physical() == Physical::Bytes && !type.is(TypeId::Bytea)))
    return fmt::format("CAST(CONVERT({} USING utf8mb4) AS BINARY) <=> CAST({} AS BINARY)", name, value);
  if (type.is(TypeId::Bytea)) return fmt::format("CAST({} AS BINARY) <=> CAST({} AS BINARY)", name, value);
  if (is_float(type)) return fmt::format("CAST({} AS DOUBLE) <=> {}", name, value);
  const bool has_zero = type.id >= TypeId::Date && type.id <= TypeId::TimestampTz;
  return fmt::format("{} <=> {}", has_zero ? fmt::format("IF({0} > '0000-00-00 00:00:00', {0}, NULL)", name) : name,
                     as_mysql_column(column, value));
}

}  // namespace sluice
