#include "catalog/native_query.h"

#include "connectors/native_columns.h"
#include "gateway/query/source_access.h"
#include "gateway/session/session.h"

namespace sluice {
namespace {

// One that has no schema of its own shows in the tables that were imported from it.
const Source& source_named(std::string_view name, const Catalog& catalog) {
  for (const auto& schema : catalog.schemas()) {
    if (schema->source && schema->source->name == name) return *schema->source;
  }
  for (const auto& schema : catalog.schemas()) {
    for (const auto& entry : schema->tables) {
      if (entry.second->source && entry.second->source->name == name) return *entry.second->source;
    }
  }
  throw SqlError(SqlState::UndefinedObject, "source {} does not exist", quoted(name));
}

}  // namespace

Table Request::describe_native(std::string_view source, const std::string& sql) {
  const Source& real = source_named(source, whole_catalog());

  Table table;
  table.schema = "sys";
  table.name = "native";
  table.kind = TableKind::View;
  table.source = std::make_shared<const Source>(
      Source{real.name, std::string(kNativeDialect), {}, real.version, real.round_trip_ms, real.config});
  table.view_definition = sql;
  table.columns = native_columns(gateway_.federation(), real, sql, access_options(*this), cancellation_);
  return table;
}

}  // namespace sluice
