#include "catalog/catalog.h"

#include <utility>

namespace sluice {

Catalog::Catalog(std::uint64_t version, std::vector<std::shared_ptr<const Schema>> schemas,
                 std::shared_ptr<const Config> config)
    : version_(version), schemas_(std::move(schemas)), config_(std::move(config)) {
  for (const auto& schema : schemas_) {
    for (const auto& [name, table] : schema->tables) tables_by_oid_.emplace(table->oid, table);
  }
}

const Schema* Catalog::find_schema(std::string_view name) const {
  for (const auto& schema : schemas_) {
    if (schema->name == name) return schema.get();
  }
  return nullptr;
}

TablePtr Catalog::find_table(Oid oid) const {
  const auto found = tables_by_oid_.find(oid);
  return found == tables_by_oid_.end() ? nullptr : found->second;
}

}  // namespace sluice
