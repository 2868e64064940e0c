#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "connectors/driver/catalog_queries.h"

namespace sluice {

// Runs `SELECT <selection> WHERE <schema_column> IN (<the schemas>) <rest>` on a MySQL server's catalog.
class InformationSchema {
 public:
  InformationSchema(CatalogReader& reader, const std::vector<std::string>& schemas) : reader_(reader) {
    for (const std::string& schema : schemas) schemas_.push_back(Value::text(schema));
  }

  void read(std::string_view selection, std::string_view schema_column, std::string_view rest, std::size_t columns,
            const CatalogReader::Visitor& visit) {
    if (!schemas_.empty()) reader_.read(sql(selection, schema_column, rest), columns, visit, schemas_);
  }
  void try_read(std::string_view selection, std::string_view schema_column, std::string_view rest, std::size_t columns,
                const CatalogReader::Visitor& visit) {
    if (!schemas_.empty()) reader_.try_read(sql(selection, schema_column, rest), columns, visit, schemas_);
  }

 private:
  std::string sql(std::string_view selection, std::string_view schema_column, std::string_view rest) const {
    std::string marks = "?";
    for (std::size_t index = 1; index < schemas_.size(); ++index) marks += ", ?";
    return fmt::format("SELECT {} WHERE {} IN ({}) {}", selection, schema_column, marks, rest);
  }

  CatalogReader& reader_;
  std::vector<Value> schemas_;
};

}  // namespace sluice
