#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "catalog/table.h"

// What a driver learns from a source's catalog, in the source's own names, before the configuration is applied.
// It is plain data, so that it can be compared and kept in the state file.

namespace sluice {

// An enum, or a type that is carried as text.
struct TypeDescription {
  std::string schema;
  std::string name;
  bool is_enum = false;
  std::vector<std::string> labels;
  bool operator==(const TypeDescription&) const = default;
};

struct ColumnDescription : TableColumn {
  std::string user_type;  // a key of SourceDescription::types; only `is_array` of `type` counts then
  bool operator==(const ColumnDescription& other) const;
};

// The name of a primary key that has none at its source.
inline constexpr const char* kUnnamedPrimaryKey = "PRIMARY";

struct IndexDescription {
  std::string name;
  std::vector<std::string> columns = {};
  bool unique = false;
  bool primary = false;
  bool constraint = false;
  bool ordered = true;
  bool clustered = false;
  bool operator==(const IndexDescription&) const = default;
};

using TableName = std::pair<std::string, std::string>;  // schema and table

// Between SQL's name of a referential action and pg_constraint's letter for it.
inline constexpr char kNoAction = 'a';
char referential_action_code(std::string_view name);
std::string_view referential_action_name(char code);

struct ForeignKeyDescription {
  std::string name;
  std::vector<std::string> columns;
  TableName target;
  std::vector<std::string> target_columns;
  char on_update = kNoAction;
  char on_delete = kNoAction;
  bool enforced = false;
  bool operator==(const ForeignKeyDescription&) const = default;
};

struct TableDescription {
  TableKind kind = TableKind::Table;
  std::vector<ColumnDescription> columns;
  std::vector<IndexDescription> indexes;
  std::vector<ForeignKeyDescription> foreign_keys;
  std::string comment;
  std::string view_definition;
  bool transactional = true;  // these three as in Table
  bool row_ids = false;
  bool rewritten = false;

  const ColumnDescription* find_column(std::string_view name) const;
  // For a catalog that lists each index column by column. The first column's `index` is the one that is kept.
  IndexDescription& add_index_column(IndexDescription index, std::string column);
  bool operator==(const TableDescription&) const = default;
};

// How far the queries of one statement can see the same state of a source.
enum class Snapshots : std::uint8_t { None, OneConnection, Shared };

struct SourceDescription {
  std::string dialect;
  std::string version;
  std::string refinements;
  Snapshots snapshots = Snapshots::OneConnection;
  std::string default_schema;
  std::vector<std::string> schemas;
  bool schemas_are_databases = false;
  std::map<std::string, TypeDescription> types;  // by its name in the source's SQL
  std::map<TableName, TableDescription> tables;
  std::vector<std::string> warnings;

  // Whether a schema is a database on the same server that the source's URL does not name.
  bool is_other_database(const std::string& schema) const {
    return schemas_are_databases && !default_schema.empty() && schema != default_schema;
  }
  void drop_tables_without_columns();
  bool operator==(const SourceDescription&) const = default;
};

// Values are in the text form of the column's type. One that cannot be read is left out.
struct ColumnFigures {
  std::optional<double> distinct;
  std::optional<double> null_fraction;
  std::optional<double> width;
  std::optional<double> correlation;
  std::optional<std::string> min;
  std::optional<std::string> max;
  std::vector<std::pair<std::string, double>> common_values;
  std::vector<std::string> histogram;
  bool operator==(const ColumnFigures&) const = default;
};

struct TableFigures {
  std::optional<double> rows;
  std::optional<double> pages;
  bool analyzed = false;  // the columns' figures come from their values, not just from indexes
  std::map<std::string, ColumnFigures> columns;
  std::map<std::vector<std::string>, double> groups;  // distinct combinations

  // Records how many distinct values some leading columns of an index have, unless that is known.
  void add_distinct(std::vector<std::string> names, double distinct);
  bool operator==(const TableFigures&) const = default;
};

using SourceFigures = std::map<TableName, TableFigures>;

}  // namespace sluice
