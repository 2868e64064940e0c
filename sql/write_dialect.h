#pragma once

#include <cstdint>

#include "catalog/table.h"

namespace sluice {

// Whose rules a write follows: how rows are identified and locked, and what is stored of a value. Unlike capabilities
// these belong to a source's driver, and no file changes them.
enum class WriteDialect : std::uint8_t { None, Postgres, Mariadb, Mysql, Sqlite };

WriteDialect write_dialect(const Source& source);
WriteDialect write_dialect(const Table& table);  // None for one that the gateway holds

constexpr bool is_mysql_family(WriteDialect dialect) {
  return dialect == WriteDialect::Mariadb || dialect == WriteDialect::Mysql;
}

}  // namespace sluice
