
#include <algorithm>
#include <unordered_map>

#include "catalog/type_spelling.h"
#include "connectors/postgres/postgres_driver.h"
#include "connectors/postgres/relation_reader.h"
#include "core/collation.h"
#include "core/text/ascii.h"

namespace sluice {
namespace {

TableKind kind_of(const std::string& relkind, bool has_children) {
  if (relkind == "v") return TableKind::View;
  if (relkind == "m") return TableKind::MaterializedView;
  if (relkind == "p") return TableKind::Partitioned;
  if (relkind == "f") return TableKind::Foreign;
  return has_children ? TableKind::Parent : TableKind::Table;
}

bool orders_by_code_point(const std::string& locale) {
  const std::string name = ascii_lower(locale);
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
    relations.read(R"(r.relkind, d.description, r.rewritten,
        r.oid IN (SELECT inhparent FROM pg_inherits) FROM relations r
      LEFT JOIN pg_description d ON d.objoid = r.oid AND d.classoid = 'pg_class'::regclass AND d.objsubid = 0)",
                   4, [&](const CatalogRow& row) {
                     TableDescription& table = description_.tables[row.table_name()];
                     table.kind = kind_of(row.text(2), row.flag(5));
                     table.comment = row.text(3);
                     table.row_ids = row.text(2) == "r" || row.text(2) == "p";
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
                    column_names_sql("r.oid", "i.indkey[0:i.indnkeyatts - 1]")),
        6, for_table([](TableDescription& table, const CatalogRow& row) {
          table.indexes.push_back({.name = row.text(2),
                                   .columns = elements_of(row.value(3)),
                                   .unique = row.flag(4),
                                   .primary = row.flag(5),
                                   .constraint = row.flag(6),
                                   .ordered = row.flag(7)});
        }));
  }

  // A row that row security hides is as good as missing. A key does not cover the children at either of its ends.
  void read_foreign_keys(RelationReader& relations) {
    relations.read(
        fmt::format(R"(k.conname, {}, n.nspname, t.relname, {}, k.confupdtype, k.confdeltype,
        k.convalidated AND NOT k.condeferrable AND NOT t.relrowsecurity AND NOT (r.relkind = 'r' AND r.relhassubclass)
          AND NOT (t.relkind = 'r' AND t.relhassubclass)
          AND k.oid NOT IN (SELECT tgconstraint FROM pg_trigger WHERE tgenabled NOT IN ('O', 'A'))
      FROM relations r JOIN pg_constraint k ON k.conrelid = r.oid AND k.contype = 'f'
      JOIN pg_class t ON t.oid = k.confrelid JOIN pg_namespace n ON n.oid = t.relnamespace
      WHERE k.conparentid = 0 OR NOT t.relispartition ORDER BY r.oid, k.conname)",
                    column_names_sql("k.conrelid", "k.conkey"), column_names_sql("k.confrelid", "k.confkey")),
        8, for_table([](TableDescription& table, const CatalogRow& row) {
          table.foreign_keys.push_back({row.text(2), elements_of(row.value(3)), row.table_name(4),
                                        elements_of(row.value(6)), row.text(7).front(), row.text(8).front(),
                                        row.flag(9)});
        }));
  }

  CatalogReader reader_;
  SourceDescription description_;
  std::string encoding_;
  std::string default_locale_;
  std::unordered_map<Oid, SourceType> types_;
};

}  // namespace

SourceDescription describe_postgres(Connection& connection, const SourceConfig& config, Cancellation& cancellation) {
  return PostgresDescriber(connection, cancellation).describe(config);
}

}  // namespace sluice
