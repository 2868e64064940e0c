#include <algorithm>

#include "connectors/postgres/postgres_driver.h"
#include "connectors/postgres/relation_reader.h"
#include "core/codec.h"

namespace sluice {
namespace {

// For a table that was never analyzed, rows are counted as they are written, or else guessed from its size.
void read_sizes(RelationReader& relations, SourceFigures& figures) {
  const auto store = [&](const CatalogRow& row) {
    TableFigures& table = figures[row.table_name()];
    table.rows = row.number(2);
    table.pages = row.number(3);
  };
  relations.read("r.reltuples::float8, r.relpages FROM relations r WHERE r.reltuples > 0", 2, store);
  relations.try_read(fmt::format(R"(coalesce(nullif(live, 0), bytes / (28 + 8 * r.relnatts)), bytes / 8192 FROM (
      SELECT r.*, (SELECT sum(pg_stat_get_live_tuples(p)) FROM unnest(parts) p) AS live,
        (SELECT sum(pg_relation_size(p)) FROM unnest(parts) p)::int8 AS bytes
      FROM relations r, LATERAL (SELECT CASE WHEN r.relkind = 'p'
        THEN ARRAY(SELECT relid::oid FROM pg_partition_tree(r.oid) WHERE isleaf) ELSE ARRAY[r.oid] END AS parts) t
      WHERE (r.reltuples <= 0 OR r.relkind = 'p') AND r.relkind IN ('r', 'm', 'p') AND {}) r)",
                                 kImpatient),
                     2, [&](const CatalogRow& row) {
                       const std::optional<double> counted = figures[row.table_name()].rows;
                       store(row);
                       if (counted) figures[row.table_name()].rows = counted;
                     });
}

void read_column_figures(RelationReader& relations, SourceFigures& figures) {
  relations.read(R"(r.attname, r.n_distinct, r.null_frac, r.avg_width, r.correlation, r.most_common_vals::text,
      r.most_common_freqs, r.histogram_bounds::text
    FROM (SELECT schemaname AS nspname, tablename AS relname, * FROM pg_stats WHERE schemaname IN (SELECT name FROM schemas)) r
    ORDER BY r.inherited)",
                 8, [&](const CatalogRow& row) {
                   TableFigures& table = figures[row.table_name()];
                   table.analyzed = true;
                   ColumnFigures& column = table.columns[row.text(2)] = {};
                   const double distinct = row.number(3).value_or(0);  // a negative one is a share of the rows
                   if (distinct > 0) column.distinct = distinct;
                   if (distinct < 0 && table.rows) column.distinct = -distinct * *table.rows;
                   column.null_fraction = row.number(4);
                   column.width = row.number(5);
                   column.correlation = row.number(6);
                   const std::vector<std::string> values = elements_of(row.value(7));
                   const std::vector<std::string> shares = elements_of(row.value(8));
                   for (std::size_t index = 0; index < std::min(values.size(), shares.size()); ++index) {
                     column.common_values.emplace_back(values[index],
                                                       value_from_text(shares[index], types::Float8).as<double>());
                   }
                   column.histogram = elements_of(row.value(9));
                 });
}

void read_column_groups(RelationReader& relations, SourceFigures& figures) {
  relations.try_read(fmt::format(R"({}, g.value
    FROM relations r JOIN pg_stats_ext s ON s.schemaname = r.nspname AND s.tablename = r.relname,
      json_each_text(s.n_distinct::text::json) g WHERE g.key !~ '-')",
                                 column_names_sql("r.oid", "string_to_array(g.key, ', ')::int2[]")),
                     2, [&](const CatalogRow& row) {
                       figures[row.table_name()].groups[elements_of(row.value(2))] = row.number(3).value_or(1);
                     });
}

}  // namespace

SourceFigures read_postgres_statistics(Connection& connection, const SourceDescription& description,
                                       Cancellation& cancellation) {
  CatalogReader reader(connection, cancellation);
  RelationReader relations(reader, description.schemas);
  SourceFigures figures;
  read_sizes(relations, figures);
  read_column_figures(relations, figures);
  read_column_groups(relations, figures);
  return figures;
}

}  // namespace sluice
