#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "catalog/config.h"
#include "catalog/name_resolver.h"
#include "connectors/row_stream.h"
#include "connectors/system/system_tables.h"
#include "functions/system/catalog_info.h"
#include "functions/system/session_info.h"

namespace sluice {

inline constexpr std::string_view kTemporarySchema = "pg_temp";

// All that a session's view of the catalog depends on.
struct CatalogScope {
  std::shared_ptr<const Catalog> catalog;
  std::shared_ptr<const Config> config;  // for its users and roles
  std::shared_ptr<const User> user;
  std::string database;
  std::optional<std::string> search_path;  // as SHOW prints it; nullopt until it is set
  std::vector<TablePtr> temporary_tables;  // in kTemporarySchema, with oids that no source's object has
};

// The catalog as one session sees it. Immutable and thread-safe; making one takes time in proportion to the number of
// schemas and temporary tables.
class SessionCatalog : public NameResolver, public CatalogInfo {
 public:
  std::string_view database_name() const override = 0;
  virtual const CatalogScope& scope() const = 0;
  // The rows of a table of kind System. Those of temporary tables are the session's to give.
  virtual std::unique_ptr<RowStream> scan(const Table& table, std::span<const int> columns,
                                          SessionInfo& session) const = 0;
};

// `system` outlives the result.
std::shared_ptr<const SessionCatalog> make_session_catalog(SystemTables& system, CatalogScope scope);

}  // namespace sluice
