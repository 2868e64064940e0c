#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/driver/catalog_queries.h"

namespace sluice {

// No catalog query takes a lock on a user's table, unless it has this condition and so gives up at once: a migration at
// the source must not hold up the catalog.
inline constexpr std::string_view kImpatient = "(SELECT set_config('lock_timeout', '100ms', true)) <> ''";

// Queries on the readable relations of some schemas of a PostgreSQL source. Each row begins with the schema and name of
// one; `rest` has the other `columns`, and the FROM clause, in which `relations` and `schemas` may stand.
class RelationReader {
 public:
  RelationReader(CatalogReader& reader, const std::vector<std::string>& schemas);

  void read(std::string_view rest, std::size_t columns, const CatalogReader::Visitor& visit);
  void try_read(std::string_view rest, std::size_t columns, const CatalogReader::Visitor& visit);

 private:
  CatalogReader& reader_;
  std::string start_;  // of each query
};

// SQL for the array of the names of a relation's columns, from SQL for its oid and for their numbers.
std::string column_names_sql(std::string_view relation, std::string_view numbers);

// Of an array in its text form. NULL has none.
std::vector<std::string> elements_of(const std::optional<std::string>& array);

}  // namespace sluice
