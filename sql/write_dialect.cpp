#include "sql/write_dialect.h"

namespace sluice {

WriteDialect write_dialect(const Source& source) {
  if (source.dialect == "postgresql") return WriteDialect::Postgres;
  if (source.dialect == "sqlite") return WriteDialect::Sqlite;
  if (source.dialect == "mariadb") return WriteDialect::Mariadb;
  return source.dialect == "mysql" ? WriteDialect::Mysql : WriteDialect::None;
}

WriteDialect write_dialect(const Table& table) {
  return table.source ? write_dialect(*table.source) : WriteDialect::None;
}

}  // namespace sluice
