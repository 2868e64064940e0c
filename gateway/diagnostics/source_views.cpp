// The views of sources: their health, what they can run, and what is believed of their tables.

#include <map>

#include "algebra/describe.h"
#include "catalog/statistics.h"
#include "core/codec.h"
#include "gateway/diagnostics/views.h"
#include "gateway/session/session.h"
#include "pushdown/capabilities.h"

namespace sluice {
namespace {

const Catalog& catalog_of(const Request& reader) {
  return *dynamic_cast<const SessionCatalog&>(reader.catalog()).scope().catalog;
}

std::optional<std::string> text_of(const Value& value, const Request& reader) {
  return value.is_null() ? std::nullopt : std::optional(to_text(value, reader.evaluation()));
}

// clang-format off
void add_statistics(SystemRows& rows, const Request& reader, const Table& table) {
  const TableStatistics none;
  const TableStatistics& known = table.statistics ? *table.statistics : none;
  const auto add_row = [&] {
    rows.add({{"schema_name", table.schema}, {"table_name", table.name}, {"origin", null_if_empty(known.origin)},
              {"rows", known.rows}, {"pages", known.pages}});
  };
  add_row();
  for (std::size_t position = 0; position < known.columns.size(); ++position) {
    const ColumnStatistics& column = known.columns[position];
    add_row();
    rows.set({{"column_name", table.columns[position].name}, {"distinct_values", column.distinct},
              {"null_fraction", column.null_fraction}, {"width", column.width}, {"min", text_of(column.min, reader)},
              {"max", text_of(column.max, reader)}, {"common_values", column.common_values.size()},
              {"histogram_bounds", column.histogram.size()}});
  }
}

// clang-format on

void list_statistics(SystemRows& rows, const Request& reader) {
  for (const auto& schema : catalog_of(reader).schemas()) {
    for (const auto& [name, table] : schema->tables) {
      if (reader.user().reads_freely(*table)) add_statistics(rows, reader, *table);
    }
  }
}

void add_capabilities(SystemRows& rows, const Source& source) {
  const pushdown::Capabilities& capabilities = pushdown::capabilities_of(source);
  const auto add = [&](std::string_view kind, std::string_view name, Cell value = std::nullopt) {
    rows.add({{"source", source.name}, {"kind", kind}, {"name", name}, {"value", value}});
  };
  for (const JoinKind kind : capabilities.profile.joins) add("join", name_of(kind));
  for (const auto& [name, feature] : pushdown::feature_names()) {
    if (capabilities.has(feature)) add("feature", name);
  }
  for (const auto& [id, rule] : capabilities.types) add("type", info_of(id).name);
  for (const auto& [signature, rules] : capabilities.functions) {
    if (!rules.empty()) add("function", signature, rules.front().superset ? "superset" : "exact");
  }
  for (const auto& [signature, function] : capabilities.source_functions) add("source function", signature);
  add("limit", "tables", capabilities.profile.max_tables);
  add("limit", "keys per query", capabilities.profile.max_keys_per_query);
  if (capabilities.limits.in_list != 0) add("limit", "in list", capabilities.limits.in_list);
  if (capabilities.limits.parameters != 0) add("limit", "parameters", capabilities.limits.parameters);
}

void list_capabilities(SystemRows& rows, const Request& reader) {
  std::map<std::string_view, const Source*> sources;
  for (const auto& schema : catalog_of(reader).schemas()) {
    const bool is_known = schema->source && schema->load_error.empty();
    if (is_known && reader.user().may_use_schema(schema->name)) sources[schema->source->name] = schema->source.get();
  }
  for (const auto& [name, source] : sources) add_capabilities(rows, *source);
}

void list_sources(SystemRows& rows, const Request& request) {
  if (!request.user().admin) return;
  for (const SourceStatus& source : request.gateway().federation().status()) {
    rows.add({{"name", source.name},
              {"url", source.url},
              {"dialect", null_if_empty(source.dialect)},
              {"version", null_if_empty(source.version)},
              {"state", source.state},
              {"error", null_if_empty(source.error)},
              {"snapshots", null_if_empty(source.snapshots)},
              {"tables", source.tables},
              {"connections", source.connections},
              {"connections_in_use", source.connections_in_use},
              {"max_connections", source.max_connections},
              {"waiting", source.waiting},
              {"round_trip_ms", source.round_trip_ms}});
  }
}

}  // namespace

void add_source_views(SystemTables& tables) {
  tables.define("sources",
                "name text, url text, dialect text, version text, state text, error text, snapshots text, tables int8, "
                "connections int8, connections_in_use int8, max_connections int8, waiting int8, round_trip_ms float8",
                for_request(list_sources));
  tables.define("statistics",
                "schema_name name, table_name name, column_name name, origin text, rows float8, pages float8, "
                "distinct_values float8, null_fraction float8, width float8, min text, max text, common_values int4, "
                "histogram_bounds int4",
                for_request(list_statistics));
  tables.define("capabilities", "source name, kind text, name text, value text", for_request(list_capabilities));
}

}  // namespace sluice
