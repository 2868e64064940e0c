#include "pushdown/writes/write_text.h"

#include "pushdown/operand.h"
#include "pushdown/writes/stored_values.h"

namespace sluice {

WriteDialect write_dialect(const Source& source) {
  if (source.dialect == "postgresql") return WriteDialect::Postgres;
  if (source.dialect == "sqlite") return WriteDialect::Sqlite;
  return source.dialect == "mariadb" ? WriteDialect::Mariadb : WriteDialect::Mysql;
}

WriteText::WriteText(const Table& table) : table_(table), dialect_(write_dialect(*table.source)) {}

std::string WriteText::table_name() const {
  const pushdown::Capabilities& capabilities = pushdown::capabilities_of(*table_.source);
  const std::string name = capabilities.identifier(table_.name);
  return table_.source_schema.empty() ? name : capabilities.identifier(table_.source_schema) + '.' + name;
}

std::string WriteText::name_of(int column) const {
  return pushdown::capabilities_of(*table_.source).identifier(table_.columns[column].name);
}

// SQLite has no such keyword.
std::string WriteText::default_of(int column) const {
  if (dialect_ != WriteDialect::Sqlite) return "DEFAULT";
  const TableColumn& definition = table_.columns[column];
  return definition.default_expression.empty() || definition.generated != 0 ? "NULL"
                                                                            : '(' + definition.default_expression + ')';
}

std::string WriteText::bind(int column, const Value& value) {
  query.parameters.push_back(sent_form(dialect_, table_.columns[column], value));
  return dialect_ == WriteDialect::Postgres ? '$' + std::to_string(query.parameters.size()) : "?";
}

std::string WriteText::result_list(const std::string& number, const std::string& qualifier,
                                   std::span<const int> columns) {
  const pushdown::Capabilities& capabilities = pushdown::capabilities_of(*table_.source);
  std::string list = number;
  query.columns.push_back({types::Int8, {}});
  for (const int position : columns) {
    const TableColumn& column = table_.columns[position];
    const pushdown::StoredColumn stored{qualifier + name_of(position), &table_, &column,
                                        capabilities.rule_for(column), false,   pushdown::Searchability::All};
    list += ", ";
    list += stored.rule != nullptr && stored.rule->output ? stored.fill(stored.rule->output, {stored.sql}) : stored.sql;
    query.columns.push_back({column.type, stored.origin(), false, column.retyped});
  }
  return list;
}

}  // namespace sluice
