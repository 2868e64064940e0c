#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "catalog/catalog.h"
#include "catalog/config.h"
#include "connectors/knowledge/oid_registry.h"

namespace sluice {

class KeptColumns;
class SystemTables;

// What a catalog is made of, besides the configuration.
struct CatalogParts {
  std::uint64_t version;
  std::vector<std::shared_ptr<const Schema>> source_schemas;
  OidRegistry& oids;
  SystemTables* system;     // without them the catalog has no views
  const Catalog* previous;  // for the columns of a view that has broken; may be null
  const KeptColumns& kept_columns;
  const std::unordered_map<Oid, Table>& local_statistics;  // materialised views, as they were when measured
};

// The sources' schemas, with the imported and partitioned tables, views, comments and policies that `config` defines.
// What is wrong with a view is kept in its View.
std::shared_ptr<const Catalog> build_catalog(const CatalogParts& parts, const std::shared_ptr<const Config>& config);

// Whether the table is in the schema of its source that the import names.
bool is_in_imported_schema(const Table& table, const std::string& schema);

}  // namespace sluice
