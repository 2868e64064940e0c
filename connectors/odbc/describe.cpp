
#include <algorithm>
#include <set>

#include "connectors/driver/catalog_queries.h"
#include "connectors/mysql/mysql_driver.h"
#include "connectors/odbc/column_types.h"
#include "connectors/odbc/connection.h"
#include "connectors/odbc/odbc_driver.h"
#include "connectors/postgres/postgres_driver.h"
#include "connectors/sqlite/values.h"
#include "core/text/ascii.h"

// Columns of the catalog functions' results are taken by their places in the ODBC specification, counted from 0.

namespace sluice {
namespace {

SQLCHAR* argument_or_null(const std::string& text) { return text.empty() ? nullptr : as_argument(text); }

char action_of(int rule) {
  switch (rule) {
    case SQL_CASCADE: return 'c';
    case SQL_RESTRICT: return 'r';
    case SQL_SET_NULL: return 'n';
    case SQL_SET_DEFAULT: return 'd';
    default: return kNoAction;
  }
}

class OdbcCatalog {
 public:
  OdbcCatalog(Connection& connection, Cancellation& cancellation)
      : connection_(static_cast<OdbcConnection&>(connection)), reader_(connection, cancellation) {
    char name[256] = {};
    SQLINTEGER length = 0;
    SQLGetConnectAttr(connection_.handle().get(), SQL_ATTR_CURRENT_CATALOG, name, sizeof name - 2, &length);
    catalog_ = name;
  }

  const OdbcProduct& product() const { return connection_.product(); }
  SQLCHAR* catalog() const { return argument_or_null(catalog_); }
  CatalogReader& reader() { return reader_; }
  std::string user() const { return info_text(connection_.handle(), SQL_USER_NAME); }

  void read(OdbcConnection::CatalogCall call, std::size_t columns, const CatalogReader::Visitor& visit) {
    connection_.call_next(std::move(call));
    reader_.read("", columns, visit);
  }
  void try_read(OdbcConnection::CatalogCall call, std::size_t columns, const CatalogReader::Visitor& visit) {
    connection_.call_next(std::move(call));
    reader_.try_read("", columns, visit);
  }

  // Its rows are the table's own figures, and then the parts of each index in order.
  void read_indexes(const TableName& name, const CatalogReader::Visitor& visit) {
    try_read(
        [&](SQLHSTMT statement) {
          return SQLStatistics(statement, catalog(), SQL_NTS, argument_or_null(name.first), SQL_NTS,
                               as_argument(name.second), SQL_NTS, SQL_INDEX_ALL, SQL_QUICK);
        },
        13, visit);
  }

 private:
  OdbcConnection& connection_;
  CatalogReader reader_;
  std::string catalog_;
};

void read_tables(OdbcCatalog& catalog, const SourceConfig& config, SourceDescription& description) {
  const auto is_wanted = [&](const std::string& schema) {
    const auto& system = catalog.product().system_schemas;
    const bool is_system =
        ascii_lower(schema) == "information_schema" || std::find(system.begin(), system.end(), schema) != system.end();
    return config.schemas.contains(schema) || (config.schemas.empty() && !is_system);
  };
  std::set<std::string> schemas;
  const std::string kinds = "TABLE,VIEW";
  catalog.read(
      [&](SQLHSTMT statement) {
        return SQLTables(statement, catalog.catalog(), SQL_NTS, nullptr, 0, nullptr, 0, as_argument(kinds), SQL_NTS);
      },
      5,
      [&](const CatalogRow& row) {
        if (!is_wanted(row.text(1))) return;
        schemas.insert(row.text(1));
        TableDescription& table = description.tables[row.table_name(1)];
        table.kind = row.text(3) == "VIEW" ? TableKind::View : TableKind::Table;
        table.comment = row.text(4);
      });
  if (const std::string_view query = catalog.product().default_schema_query; !query.empty()) {
    catalog.reader().read(std::string(query), 1,
                          [&](const CatalogRow& row) { description.default_schema = row.text(0); });
  } else {
    const std::string user = catalog.user();
    for (const std::string& schema : schemas) {
      if (schemas.size() == 1 || equals_ignoring_case(schema, user)) description.default_schema = schema;
    }
  }
  if (is_wanted(description.default_schema)) schemas.insert(description.default_schema);
  description.schemas.assign(schemas.begin(), schemas.end());
}

// No driver says how its text compares.
ColumnDescription column_of(const CatalogRow& row, const OdbcProduct& product) {
  ColumnDescription column;
  column.name = row.text(3);
  column.native_type = ascii_lower(row.text(5));
  const OdbcColumn described{row.integer(4), static_cast<long long>(row.number(6).value_or(0)),
                             static_cast<int>(row.number(8).value_or(-1))};
  column.type = product.has_sqlite_types ? type_of_declaration(column.native_type)
                                         : type_of(described, column.native_type, product);
  column.not_null = row.number(10) == SQL_NO_NULLS;
  column.binary_order = column.deterministic = !is_string(column.type);
  column.comment = row.text(11);
  return column;
}

// The names in these calls are patterns, so each row's own names are what count.
void read_columns(OdbcCatalog& catalog, SourceDescription& description) {
  const auto read = [&](const std::string& schema, const std::string& table) {
    catalog.try_read(
        [&](SQLHSTMT statement) {
          return SQLColumns(statement, catalog.catalog(), SQL_NTS, argument_or_null(schema), SQL_NTS,
                            as_argument(table), SQL_NTS, nullptr, 0);
        },
        12,
        [&](const CatalogRow& row) {
          const auto found = description.tables.find(row.table_name(1));
          if (found == description.tables.end() || found->second.find_column(row.text(3)) != nullptr) return;
          found->second.columns.push_back(column_of(row, catalog.product()));
        });
  };
  for (const std::string& schema : description.schemas) read(schema, "%");
  for (const auto& [name, table] : description.tables) {
    if (table.columns.empty()) read(name.first, name.second);
  }
  for (const auto& [name, table] : description.tables) {
    if (table.columns.empty())
      description.warnings.push_back(
          fmt::format("{} is left out, as the driver lists no columns for it", quoted(name.second)));
  }
  description.drop_tables_without_columns();
}

// Only a primary key on integers and text is relied on to be unique: a driver need not report an index's filter, and a
// source may hold more digits or other spellings than Sluice tells apart.
void read_keys(OdbcCatalog& catalog, const TableName& name, TableDescription& table) {
  std::map<int, std::string> parts;
  catalog.try_read(
      [&](SQLHSTMT statement) {
        return SQLPrimaryKeys(statement, catalog.catalog(), SQL_NTS, argument_or_null(name.first), SQL_NTS,
                              as_argument(name.second), SQL_NTS);
      },
      5, [&](const CatalogRow& row) { parts[row.integer(4)] = row.text(3); });
  IndexDescription key{.name = kUnnamedPrimaryKey, .unique = true, .primary = true, .constraint = true};
  for (const auto& part : parts) {
    const ColumnDescription* column = table.find_column(part.second);
    key.columns.push_back(part.second);
    key.unique &= column != nullptr && (is_integer(column->type) || column->type.is(TypeId::Varchar));
  }
  catalog.read_indexes(name, [&](const CatalogRow& row) {
    if (row.integer(6) == SQL_TABLE_STAT || !row.text(12).empty()) return;
    const int kind = row.integer(6);
    table.add_index_column(
        {.name = row.text(5), .ordered = kind != SQL_INDEX_HASHED, .clustered = kind == SQL_INDEX_CLUSTERED},
        row.text(8));
  });
  std::erase_if(table.indexes, [&](const IndexDescription& index) { return index.columns == key.columns; });
  if (!parts.empty()) table.indexes.insert(table.indexes.begin(), std::move(key));
}

void read_foreign_keys(OdbcCatalog& catalog, const TableName& name, TableDescription& table) {
  catalog.try_read(
      [&](SQLHSTMT statement) {
        return SQLForeignKeys(statement, nullptr, 0, nullptr, 0, nullptr, 0, catalog.catalog(), SQL_NTS,
                              argument_or_null(name.first), SQL_NTS, as_argument(name.second), SQL_NTS);
      },
      12,
      [&](const CatalogRow& row) {
        const std::string key_name =
            row.text(11).empty() ? fmt::format("{}_{}_fkey", name.second, row.text(2)) : row.text(11);
        auto& keys = table.foreign_keys;
        auto key = std::find_if(keys.begin(), keys.end(), [&](const auto& other) { return other.name == key_name; });
        if (key == keys.end())
          key = keys.insert(
              key, {key_name, {}, row.table_name(1), {}, action_of(row.integer(9)), action_of(row.integer(10))});
        key->columns.push_back(row.text(7));
        key->target_columns.push_back(row.text(3));
      });
}

}  // namespace

SourceDescription describe_odbc(Connection& connection, const SourceConfig& config, Cancellation& cancellation) {
  OdbcCatalog catalog(connection, cancellation);
  if (catalog.product().is_mysql()) return describe_mysql(connection, config, cancellation);
  SourceDescription description;
  if (catalog.product().is_postgres) {
    description = describe_postgres(connection, config, cancellation);
    description.refinements.clear();  // they are of the `postgresql` dialect
    return description;
  }
  read_tables(catalog, config, description);
  read_columns(catalog, description);
  for (auto& [name, table] : description.tables) {
    if (table.kind != TableKind::Table) continue;
    read_keys(catalog, name, table);
    read_foreign_keys(catalog, name, table);
  }
  return description;
}

SourceFigures read_odbc_statistics(Connection& connection, const SourceDescription& description,
                                   Cancellation& cancellation) {
  OdbcCatalog catalog(connection, cancellation);
  if (catalog.product().is_mysql()) return read_mysql_statistics(connection, description, cancellation);
  if (catalog.product().is_postgres) return read_postgres_statistics(connection, description, cancellation);
  SourceFigures figures;
  for (const auto& entry : description.tables) {
    if (entry.second.kind != TableKind::Table) continue;
    catalog.read_indexes(entry.first, [&](const CatalogRow& row) {
      if (row.integer(6) == SQL_TABLE_STAT && row.number(10) > 0) figures[entry.first].rows = row.number(10);
    });
  }
  return figures;
}

}  // namespace sluice
