#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "catalog/source_url.h"
#include "catalog/type_spelling.h"
#include "connectors/driver/catalog_queries.h"
#include "connectors/trino/trino_driver.h"
#include "connectors/waiting.h"

namespace sluice {
namespace {

// "timestamp(3) with time zone" is "timestamp with time zone".
std::string base_name(std::string_view type) {
  const std::size_t open = type.find('(');
  return open == std::string_view::npos ? std::string(type)
                                        : fmt::format("{}{}", type.substr(0, open), type.substr(type.rfind(')') + 1));
}

void read_figures(const CatalogRow& row, TableFigures& table) {
  if (!row.value(0)) {
    table.rows = row.number(4);
    return;
  }
  ColumnFigures& column = table.columns[row.text(0)];
  column.width = row.number(1);  // of all its values, until the rows are known
  column.distinct = row.number(2);
  column.null_fraction = row.number(3);
  column.min = row.value(5);
  column.max = row.value(6);
  table.analyzed |= column.distinct.has_value();
}

}  // namespace

// A time with more digits than PostgreSQL's has is read as text, so that none is lost.
Type type_of_trino(std::string_view type) {
  const std::string name = base_name(type);
  if (name == "tinyint") return types::Int2;
  if (name == "double") return types::Float8;
  if (name == "varbinary") return types::Bytea;
  if (name == "array" || name == "map" || name == "row") return types::Json;
  return type == "varchar" ? types::Text : type_from_spelling(type).value_or(types::Text);
}

SourceDescription describe_trino(Connection& connection, const SourceConfig& config, Cancellation& cancellation) {
  CatalogReader reader(connection, cancellation);
  SourceDescription description;
  description.schemas_are_databases = true;
  const std::string path = parse_url(config.url).path;
  if (const std::size_t slash = path.find('/', 1); slash != std::string::npos)
    description.default_schema = path.substr(slash + 1);

  std::vector<std::string> literals;
  reader.read(
      "SELECT schema_name FROM information_schema.schemata WHERE schema_name <> 'information_schema' ORDER BY 1", 1,
      [&](const CatalogRow& row) {
        if (!is_picked(config, row.text(0))) return;
        description.schemas.push_back(row.text(0));
        literals.push_back("'" + absl::StrReplaceAll(row.text(0), {{"'", "''"}}) + "'");
      });
  if (literals.empty()) return description;
  const std::string picked = fmt::format("WHERE table_schema IN ({})", absl::StrJoin(literals, ", "));
  reader.read("SELECT table_schema, table_name, table_type FROM information_schema.tables " + picked, 3,
              [&](const CatalogRow& row) {
                description.tables[row.table_name()].kind = row.text(2) == "VIEW" ? TableKind::View : TableKind::Table;
              });
  // Some of Trino's connectors list a column once for each schema that is asked for.
  reader.read(
      "SELECT DISTINCT table_schema, table_name, column_name, data_type, ordinal_position FROM "
      "information_schema.columns " +
          picked + " ORDER BY ordinal_position",
      4, for_each_table(description, [](TableDescription& table, const CatalogRow& row) {
        ColumnDescription& column = table.columns.emplace_back();
        column.name = row.text(2);
        column.type = type_of_trino(row.text(3));
        column.native_type = base_name(row.text(3));
      }));
  return description;
}

// There is one query for each table, so a large catalog has figures for its first tables only, and ANALYZE for the
// rest.
SourceFigures read_trino_statistics(Connection& connection, const SourceDescription& description,
                                    Cancellation& cancellation) {
  CatalogReader reader(connection, cancellation);
  const Deadline deadline = deadline_after(std::chrono::seconds(5));
  SourceFigures figures;
  for (const auto& [name, described] : description.tables) {
    if (time_until(deadline).count() == 0) break;
    if (described.kind != TableKind::Table || description.is_other_database(name.first)) continue;
    TableFigures& table = figures[name];
    reader.try_read("SHOW STATS FOR " + reader.quote(name), 7,
                    [&](const CatalogRow& row) { read_figures(row, table); });
    for (auto& entry : table.columns) {
      std::optional<double>& width = entry.second.width;
      width = width && table.rows > 0 ? std::optional(*width / *table.rows) : std::nullopt;
    }
  }
  return figures;
}

}  // namespace sluice
