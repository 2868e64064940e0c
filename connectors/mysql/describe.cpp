
#include <algorithm>
#include <set>
#include <utility>

#include "connectors/driver/catalog_queries.h"
#include "connectors/mysql/information_schema.h"
#include "connectors/mysql/mysql_driver.h"
#include "core/text/ascii.h"

namespace sluice {
namespace {

struct TypeMapping {
  std::string_view name;
  TypeId id;
  TypeId unsigned_id = id;
};

// Any other type is text if it has a character set or MariaDB prints it so, and otherwise bytea.
constexpr TypeMapping kTypes[] = {
    {"tinyint", TypeId::Int2},
    {"year", TypeId::Int2},
    {"smallint", TypeId::Int2, TypeId::Int4},
    {"mediumint", TypeId::Int4},
    {"int", TypeId::Int4, TypeId::Int8},
    {"bigint", TypeId::Int8, TypeId::Numeric},
    {"decimal", TypeId::Numeric},
    {"float", TypeId::Float4},
    {"double", TypeId::Float8},
    {"char", TypeId::Varchar},
    {"varchar", TypeId::Varchar},
    {"json", TypeId::Json},
    {"date", TypeId::Date},
    {"datetime", TypeId::Timestamp},
    {"timestamp", TypeId::TimestampTz},
    {"time", TypeId::Interval},
    {"uuid", TypeId::Uuid},
    {"inet4", TypeId::Text},
    {"inet6", TypeId::Text},
};

enum ColumnField : std::size_t {
  kName = 2,
  kDataType,
  kUnsigned,
  kLength,
  kPrecision,
  kScale,
  kNullable,
  kCharacterSet,
  kCollation,
  kDefault,
  kComment,
  kDeclaration,
  kExtra,
  kFields
};

Type type_of(const CatalogRow& row, const std::string& name) {
  const auto* mapping =
      std::find_if(std::begin(kTypes), std::end(kTypes), [&](const auto& entry) { return entry.name == name; });
  if (mapping == std::end(kTypes))
    return row.text(kCharacterSet).empty() || row.text(kCharacterSet) == "binary" ? types::Bytea : types::Text;
  const Type type{row.flag(kUnsigned) ? mapping->unsigned_id : mapping->id};
  if (type.is(TypeId::Numeric)) {
    return type.with_typmod(name == "bigint" ? numeric_typmod(20, 0)
                                             : numeric_typmod(row.integer(kPrecision), row.integer(kScale)));
  }
  if (type.is(TypeId::Varchar)) return type.with_typmod(length_typmod(std::max(row.integer(kLength), 1)));
  return type;
}

ColumnDescription column_of(const CatalogRow& row) {
  ColumnDescription column;
  column.name = row.text(kName);
  column.native_type = ascii_lower(row.text(kDataType));
  column.type = type_of(row, column.native_type);
  if (row.flag(kUnsigned) && column.type.physical() != Physical::Bytes && !is_float(column.type) &&
      column.native_type != "decimal") {
    column.native_type += " unsigned";
  }
  const bool has_zero_date = column.type.id >= TypeId::Date && column.type.id <= TypeId::TimestampTz;
  column.not_null = !row.flag(kNullable) && !has_zero_date;
  if (const auto collation = row.value(kCollation); collation && !column.type.is(TypeId::Bytea)) {
    column.character_set = row.text(kCharacterSet);
    column.collation = *collation;
    column.binary_order = column.deterministic = *collation == "utf8mb4_nopad_bin" || *collation == "utf8mb4_0900_bin";
  }
  if (row.text(kDefault) != "NULL") column.default_expression = row.text(kDefault);
  column.comment = row.text(kComment);
  column.declaration = row.text(kDeclaration) + (row.flag(kNullable) ? "" : " not null");
  const std::string extra = ascii_lower(row.text(kExtra));
  if (extra.find("auto_increment") != std::string::npos) column.generated = 'd';
  if (extra.find(" generated") != std::string::npos) column.generated = 's';
  return column;
}

void read_schemas(CatalogReader& reader, const SourceConfig& config, SourceDescription& description) {
  reader.read("SELECT DATABASE()", 1, [&](const CatalogRow& row) { description.default_schema = row.text(0); });
  reader.read(R"(SELECT schema_name, schema_name IN ('information_schema', 'mysql', 'performance_schema', 'sys')
                 FROM information_schema.schemata ORDER BY 1)",
              2, [&](const CatalogRow& row) {
                const std::string name = row.text(0);
                const bool is_wanted =
                    !row.flag(1) || name == description.default_schema || config.schemas.contains(name);
                if (is_wanted && is_picked(config, name)) description.schemas.push_back(name);
              });
}

class MysqlDescriber {
 public:
  MysqlDescriber(CatalogReader& reader, SourceDescription& description)
      : catalog_(reader, description.schemas), description_(description) {
    reader.try_read("SELECT engine FROM information_schema.engines WHERE transactions = 'YES'", 1,
                    [&](const CatalogRow& row) { transactional_engines_.insert(row.text(0)); });
  }

  void read_tables() {
    catalog_.read("table_schema, table_name, table_type, table_comment, engine FROM information_schema.tables",
                  "table_schema", "", 5, [&](const CatalogRow& row) {
                    if (row.text(2) == "SEQUENCE" || row.text(2) == "TEMPORARY") return;
                    TableDescription& table = description_.tables[row.table_name()];
                    table.kind = row.text(2).ends_with("VIEW") ? TableKind::View : TableKind::Table;
                    if (table.kind == TableKind::Table) table.comment = row.text(3);
                    if (row.text(4) == "InnoDB") clustered_.insert(&table);
                    table.transactional = transactional_engines_.contains(row.text(4));
                  });
    catalog_.try_read(
        "table_schema, table_name, view_definition FROM information_schema.views", "table_schema", "", 3,
        for_table([](TableDescription& table, const CatalogRow& row) { table.view_definition = row.text(2); }));
  }

  void read_columns() {
    catalog_.read(
        R"(table_schema, table_name, column_name, data_type, column_type LIKE '% unsigned%', character_maximum_length,
        numeric_precision, numeric_scale, is_nullable = 'YES', character_set_name, collation_name, column_default,
        column_comment, column_type, extra FROM information_schema.columns)",
        "table_schema", "ORDER BY ordinal_position", kFields,
        for_table([](TableDescription& table, const CatalogRow& row) { table.columns.push_back(column_of(row)); }));
    description_.drop_tables_without_columns();  // broken views
  }

  // MariaDB's json is a longtext with a check.
  void find_json_columns() {
    catalog_.try_read(
        "constraint_schema, table_name, check_clause FROM information_schema.check_constraints", "constraint_schema",
        "", 3, for_table([&](TableDescription& table, const CatalogRow& row) {
          for (ColumnDescription& column : table.columns) {
            if (column.native_type != "longtext" || row.text(2) != fmt::format("json_valid(`{}`)", column.name))
              continue;
            column.type = types::Json;
            column.native_type = "json";
          }
        }));
  }

  // A part of an index that is an expression has no column, which leaves the index out later.
  void read_indexes() {
    catalog_.read(
        R"(table_schema, table_name, index_name, column_name, non_unique, index_type = 'BTREE' AND sub_part IS NULL
        FROM information_schema.statistics)",
        "table_schema",
        "AND index_type IN ('BTREE', 'HASH') ORDER BY index_name <> 'PRIMARY', index_name, seq_in_index", 6,
        for_table([&](TableDescription& table, const CatalogRow& row) {
          IndexDescription index{.name = row.text(2), .unique = !row.flag(4), .constraint = !row.flag(4)};
          index.primary = index.name == kUnnamedPrimaryKey;
          index.clustered = index.primary && clustered_.contains(&table);
          table.add_index_column(std::move(index), row.text(3)).ordered &= row.flag(5);
        }));
  }

  // They never count as enforced: any session may turn the checks off, as every restore of a dump does, and nothing
  // records that it did.
  void read_foreign_keys() {
    catalog_.read(
        R"(table_schema, table_name, constraint_name, column_name, referenced_table_schema, referenced_table_name,
        referenced_column_name FROM information_schema.key_column_usage)",
        "table_schema", "AND referenced_table_name IS NOT NULL ORDER BY constraint_name, ordinal_position", 7,
        for_table([](TableDescription& table, const CatalogRow& row) {
          if (table.foreign_keys.empty() || table.foreign_keys.back().name != row.text(2)) {
            table.foreign_keys.push_back({row.text(2), {}, row.table_name(4), {}});
          }
          table.foreign_keys.back().columns.push_back(row.text(3));
          table.foreign_keys.back().target_columns.push_back(row.text(6));
        }));
    catalog_.try_read(R"(constraint_schema, table_name, constraint_name, update_rule, delete_rule
        FROM information_schema.referential_constraints)",
                      "constraint_schema", "", 5, for_table([](TableDescription& table, const CatalogRow& row) {
                        for (ForeignKeyDescription& key : table.foreign_keys) {
                          if (key.name != row.text(2)) continue;
                          key.on_update = referential_action_code(row.text(3));
                          key.on_delete = referential_action_code(row.text(4));
                        }
                      }));
  }

 private:
  CatalogReader::Visitor for_table(TableVisitor visit) { return for_each_table(description_, std::move(visit)); }

  InformationSchema catalog_;
  SourceDescription& description_;
  std::set<const TableDescription*> clustered_;
  std::set<std::string> transactional_engines_;
};

}  // namespace

SourceDescription describe_mysql(Connection& connection, const SourceConfig& config, Cancellation& cancellation) {
  CatalogReader reader(connection, cancellation);
  SourceDescription description;
  description.schemas_are_databases = true;
  read_schemas(reader, config, description);
  MysqlDescriber describer(reader, description);
  describer.read_tables();
  describer.read_columns();
  if (reader.server().dialect == "mariadb") describer.find_json_columns();
  describer.read_indexes();
  describer.read_foreign_keys();
  return description;
}

}  // namespace sluice
