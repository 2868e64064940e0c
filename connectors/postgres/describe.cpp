#include <absl/strings/ascii.h>

#include <algorithm>
#include <unordered_map>

#include "catalog/type_spelling.h"
#include "connectors/driver/catalog_queries.h"
#include "connectors/postgres/postgres_driver.h"
#include "core/array.h"
#include "core/codec.h"
#include "core/collation.h"

// No query here takes a lock on a user's table, unless it gives up at once: a migration at the source must not hold
// up the catalog.

namespace sluice {
namespace {

constexpr std::string_view kRelations = R"(
  WITH relations AS (
    SELECT c.oid, n.nspname, c.relname, c.relkind, c.relhassubclass, c.reltuples, c.relpages, c.relnatts,
      c.relhasrules OR c.relrowsecurity AS rewritten
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'v', 'm', 'p', 'f') AND n.nspname = ANY ($1)
      AND has_any_column_privilege(c.oid, 'SELECT')))";

constexpr std::string_view kImpatient = "(SELECT set_config('lock_timeout', '100ms', true)) <> ''";

std::string names_of(std::string_view relation, std::string_view numbers) {
  return fmt::format(R"(ARRAY(SELECT a.attname FROM unnest({}) WITH ORDINALITY u (number, place)
                              JOIN pg_attribute a ON a.attrelid = {} AND a.attnum = u.number ORDER BY u.place))",
                     numbers, relation);
}

std::vector<std::string> elements_of(const std::optional<std::string>& array) {
  if (!array) return {};
  const Vector elements = array_elements(value_from_text(*array, array_of(types::Text)));
  std::vector<std::string> texts;
  texts.reserve(elements.size());
  for (std::size_t row = 0; row < elements.size(); ++row) texts.emplace_back(elements.get<std::string_view>(row));
  return texts;
}

// Queries on the relations of some schemas. Each row begins with the schema and name of one.
class RelationReader {
 public:
  RelationReader(CatalogReader& reader, const std::vector<std::string>& schemas) : reader_(reader) {
    VectorBuilder names(types::Name);
    for (const std::string& schema : schemas) names.append(Datum::of(std::string_view(schema)));
    schemas_ = array_value(names.finish());
  }

  void read(std::string_view rest, std::size_t columns, const CatalogReader::Visitor& visit) {
    reader_.read(sql(rest), columns + 2, visit, {schemas_});
  }
  void try_read(std::string_view rest, std::size_t columns, const CatalogReader::Visitor& visit) {
    reader_.try_read(sql(rest), columns + 2, visit, {schemas_});
  }

 private:
  static std::string sql(std::string_view rest) {
    return fmt::format("{} SELECT r.nspname, r.relname, {}", kRelations, rest);
  }

  CatalogReader& reader_;
  Value schemas_;
};

TableKind kind_of(const std::string& relkind) {
  if (relkind == "v") return TableKind::View;
  if (relkind == "m") return TableKind::MaterializedView;
  if (relkind == "p") return TableKind::Partitioned;
  return relkind == "f" ? TableKind::Foreign : TableKind::Table;
}

bool orders_by_code_point(const std::string& locale) {
  const std::string name = absl::AsciiStrToLower(locale);
  return name == "c" || name == "posix" || name == "c.utf-8" || name == "c.utf8" || name == "ucs_basic";
}

class PostgresDescriber {
 public:
  PostgresDescriber(Connection& connection, Cancellation& cancellation) : reader_(connection, cancellation) {}

  SourceDescription describe(const SourceConfig& config) {
    read_database(config);
    find_unicode_collation();
    read_types();
    RelationReader relations(reader_, description_.schemas);
    read_tables(relations);
    read_columns(relations);
    read_indexes(relations);
    read_foreign_keys(relations);
    return std::move(description_);
  }

 private:
  struct SourceType {
    TypeDescription description;
    std::string sql_name;
    Oid base = 0;  // of a domain
    int base_typmod = -1;
    Oid element = 0;  // of an array
  };

  // The columns that name a locale's provider differ between versions, so they are read by way of JSON.
  void read_database(const SourceConfig& config) {
    reader_.read(R"(
      SELECT coalesce(current_schema(), 'public'), lower(pg_encoding_to_char(d.encoding)),
        CASE WHEN coalesce(j ->> 'datlocprovider', 'c') = 'c' THEN d.datcollate::text
          ELSE coalesce(j ->> 'daticulocale', j ->> 'datlocale') || CASE j ->> 'datlocprovider' WHEN 'i' THEN '-x-icu' ELSE '' END END,
        ARRAY(SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'
                AND has_schema_privilege(oid, 'USAGE') ORDER BY 1)
      FROM pg_database d, to_jsonb(d) j WHERE d.datname = current_database())",
                 4, [&](const CatalogRow& row) {
                   description_.default_schema = row.text(0);
                   encoding_ = row.text(1);
                   default_locale_ = row.text(2);
                   description_.schemas = elements_of(row.value(3));
                 });
    std::erase_if(description_.schemas, [&](const std::string& schema) { return !is_picked(config, schema); });
  }

  // It maps case as Sluice does, whatever a column's own collation.
  void find_unicode_collation() {
    reader_.read(R"(SELECT collname FROM pg_collation WHERE collname IN ('C.utf8', 'C.UTF-8') AND collprovider = 'c'
      AND collnamespace = 'pg_catalog'::regnamespace AND collencoding = pg_char_to_encoding(getdatabaseencoding()) ORDER BY 1)",
                 1, [&](const CatalogRow& row) {
                   description_.refinements =
                       fmt::format(R"({{"syntax": {{"unicode_collation": "{}"}}}})", row.text(0));
                 });
  }

  void read_types() {
    reader_.read(R"(
      WITH RECURSIVE used (oid) AS (
        SELECT DISTINCT atttypid FROM pg_attribute WHERE attnum > 0
        UNION SELECT greatest(t.typbasetype, t.typelem) FROM used JOIN pg_type t USING (oid))
      SELECT t.oid, n.nspname, t.typname, format('%I.%I', n.nspname, t.typname), t.typtype = 'e', t.typbasetype,
        t.typtypmod, CASE WHEN t.typinput = 'array_in'::regproc AND t.typdelim = ',' THEN t.typelem END,
        CASE WHEN t.typtype = 'e' THEN ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder) END
      FROM used JOIN pg_type t USING (oid) JOIN pg_namespace n ON n.oid = t.typnamespace)",
                 9, [&](const CatalogRow& row) {
                   types_[oid_at(row, 0)] = {{row.text(1), row.text(2), row.flag(4), elements_of(row.value(8))},
                                             row.text(3),
                                             oid_at(row, 5),
                                             row.integer(6),
                                             oid_at(row, 7)};
                 });
  }

  static Oid oid_at(const CatalogRow& row, std::size_t column) {
    return static_cast<Oid>(row.number(column).value_or(0));
  }

  Oid without_domains(Oid oid, int& typmod) {
    for (; types_[oid].base != 0; oid = types_[oid].base) typmod = std::max(typmod, types_[oid].base_typmod);
    return oid;
  }

  void set_type(ColumnDescription& column, Oid oid, int typmod) {
    oid = without_domains(oid, typmod);
    column.native_type = types_[oid].description.is_enum ? "enum" : types_[oid].description.name;
    bool is_array = false;
    if (types_[oid].element != 0) {
      const Oid element = without_domains(types_[oid].element, typmod);
      is_array = types_[element].element == 0;  // an array of arrays is carried whole
      if (is_array) oid = element;
    }
    if (const std::optional<Type> builtin = builtin_type(oid);
        builtin && is_storable(builtin->id) && !builtin->is_array) {
      column.type = builtin->with_typmod(typmod);
    } else {
      column.user_type = types_[oid].sql_name;
      description_.types[column.user_type] = types_[oid].description;
    }
    column.type.is_array = is_array;
  }

  // A column in the database's default collation is in Sluice's default. One that names its own keeps it.
  void set_collation(ColumnDescription& column, const std::string& name, bool deterministic) const {
    column.character_set = encoding_;
    column.collation = name == "default" ? default_locale_ : name;
    column.binary_order = encoding_ == "utf8" && orders_by_code_point(column.collation);
    column.deterministic = deterministic;
    if (is_string(column.type.element())) column.type.collation = find_collation(name).value_or(Collation::Default);
  }

  void read_tables(RelationReader& relations) {
    relations.read(R"(r.relkind, d.description, r.rewritten FROM relations r
      LEFT JOIN pg_description d ON d.objoid = r.oid AND d.classoid = 'pg_class'::regclass AND d.objsubid = 0)",
                   3, [&](const CatalogRow& row) {
                     TableDescription& table = description_.tables[{row.text(0), row.text(1)}];
                     table.kind = kind_of(row.text(2));
                     table.comment = row.text(3);
                     table.row_ids = table.kind == TableKind::Table || table.kind == TableKind::Partitioned;
                     table.rewritten = row.flag(4);
                   });
    relations.try_read(
        fmt::format("pg_get_viewdef(r.oid, true) FROM relations r WHERE r.relkind IN ('v', 'm') AND {}", kImpatient), 1,
        for_table([](TableDescription& table, const CatalogRow& row) { table.view_definition = row.text(2); }));
  }

  CatalogReader::Visitor for_table(TableVisitor visit) { return for_each_table(description_, std::move(visit)); }

  // A foreign table's constraints are not checked, and a child table may drop the NOT NULL of its parent.
  void read_columns(RelationReader& relations) {
    relations.read(R"(a.attname, a.atttypid, a.atttypmod,
        a.attnotnull AND r.relkind <> 'f' AND NOT (r.relkind = 'r' AND r.relhassubclass), o.collname,
        o.collisdeterministic, CASE WHEN a.attgenerated = '' THEN pg_get_expr(e.adbin, 0) END, d.description,
        a.attidentity::text || a.attgenerated::text
      FROM relations r JOIN pg_attribute a ON a.attrelid = r.oid AND a.attnum > 0 AND NOT a.attisdropped
      LEFT JOIN pg_collation o ON o.oid = a.attcollation
      LEFT JOIN pg_attrdef e ON e.adrelid = r.oid AND e.adnum = a.attnum
      LEFT JOIN pg_description d ON d.objoid = r.oid AND d.classoid = 'pg_class'::regclass AND d.objsubid = a.attnum
      ORDER BY r.oid, a.attnum)",
                   9, for_table([&](TableDescription& table, const CatalogRow& row) {
                     ColumnDescription& column = table.columns.emplace_back();
                     column.name = row.text(2);
                     set_type(column, oid_at(row, 3), row.integer(4));
                     column.not_null = row.flag(5);
                     if (const auto collation = row.value(6)) set_collation(column, *collation, row.flag(7));
                     column.default_expression = row.text(8);
                     column.comment = row.text(9);
                     if (!row.text(10).empty()) column.generated = row.text(10).front();
                   }));
  }

  // The rows of a table's inheriting children are outside its keys.
  void read_indexes(RelationReader& relations) {
    relations.read(
        fmt::format(R"(x.relname, {}, i.indisunique AND NOT (r.relkind = 'r' AND r.relhassubclass), i.indisprimary,
        i.indexrelid IN (SELECT conindid FROM pg_constraint WHERE contype IN ('p', 'u')), m.amname = 'btree'
      FROM relations r JOIN pg_index i ON i.indrelid = r.oid JOIN pg_class x ON x.oid = i.indexrelid
      JOIN pg_am m ON m.oid = x.relam
      WHERE i.indisvalid AND i.indpred IS NULL AND i.indexprs IS NULL AND m.amname IN ('btree', 'hash')
      ORDER BY r.oid, NOT i.indisprimary, x.relname)",
                    names_of("r.oid", "i.indkey[0:i.indnkeyatts - 1]")),
        6, for_table([](TableDescription& table, const CatalogRow& row) {
          table.indexes.push_back(
              {row.text(2), elements_of(row.value(3)), row.flag(4), row.flag(5), row.flag(6), row.flag(7), false});
        }));
  }

  // A row that row security hides is as good as missing.
  void read_foreign_keys(RelationReader& relations) {
    relations.read(fmt::format(R"(k.conname, {}, n.nspname, t.relname, {}, k.confupdtype, k.confdeltype,
        k.convalidated AND NOT k.condeferrable AND NOT t.relrowsecurity AND NOT (r.relkind = 'r' AND r.relhassubclass)
          AND k.oid NOT IN (SELECT tgconstraint FROM pg_trigger WHERE tgenabled NOT IN ('O', 'A'))
      FROM relations r JOIN pg_constraint k ON k.conrelid = r.oid AND k.contype = 'f'
      JOIN pg_class t ON t.oid = k.confrelid JOIN pg_namespace n ON n.oid = t.relnamespace
      WHERE k.conparentid = 0 OR NOT t.relispartition ORDER BY r.oid, k.conname)",
                               names_of("k.conrelid", "k.conkey"), names_of("k.confrelid", "k.confkey")),
                   8, for_table([](TableDescription& table, const CatalogRow& row) {
                     table.foreign_keys.push_back({row.text(2),
                                                   elements_of(row.value(3)),
                                                   {row.text(4), row.text(5)},
                                                   elements_of(row.value(6)),
                                                   row.text(7).front(),
                                                   row.text(8).front(),
                                                   row.flag(9)});
                   }));
  }

  CatalogReader reader_;
  SourceDescription description_;
  std::string encoding_;
  std::string default_locale_;
  std::unordered_map<Oid, SourceType> types_;
};

// For a table that was never analyzed, rows are counted as they are written, or else guessed from its size.
void read_sizes(RelationReader& relations, SourceFigures& figures) {
  const auto store = [&](const CatalogRow& row) {
    TableFigures& table = figures[{row.text(0), row.text(1)}];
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
                       const std::optional<double> counted = figures[{row.text(0), row.text(1)}].rows;
                       store(row);
                       if (counted) figures[{row.text(0), row.text(1)}].rows = counted;
                     });
}

void read_column_figures(RelationReader& relations, SourceFigures& figures) {
  relations.read(R"(r.attname, r.n_distinct, r.null_frac, r.avg_width, r.correlation, r.most_common_vals::text,
      r.most_common_freqs, r.histogram_bounds::text
    FROM (SELECT schemaname AS nspname, tablename AS relname, * FROM pg_stats WHERE schemaname = ANY ($1)) r
    ORDER BY r.inherited)",
                 8, [&](const CatalogRow& row) {
                   TableFigures& table = figures[{row.text(0), row.text(1)}];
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
  relations.try_read(
      fmt::format(R"({}, g.value
    FROM relations r JOIN pg_stats_ext s ON s.schemaname = r.nspname AND s.tablename = r.relname,
      json_each_text(s.n_distinct::text::json) g WHERE g.key !~ '-')",
                  names_of("r.oid", "string_to_array(g.key, ', ')::int2[]")),
      2, [&](const CatalogRow& row) {
        figures[{row.text(0), row.text(1)}].groups[elements_of(row.value(2))] = row.number(3).value_or(1);
      });
}

}  // namespace

SourceDescription describe_postgres(Connection& connection, const SourceConfig& config, Cancellation& cancellation) {
  return PostgresDescriber(connection, cancellation).describe(config);
}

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
