#include "pushdown/writes/write_text.h"

#include <absl/strings/str_replace.h>
#include <re2/re2.h>

#include "pushdown/expressions/operand.h"
#include "pushdown/writes/stored_values.h"

namespace sluice {

WriteText::WriteText(const Table& table)
    : table_(table), capabilities_(pushdown::capabilities_of(*table.source)), dialect_(write_dialect(*table.source)) {}

std::string WriteText::table_name() const { return capabilities_.table_name(table_); }

std::string WriteText::name_of(int column) const { return capabilities_.identifier(table_.columns[column].name); }

// SQLite has no such keyword.
std::string WriteText::default_of(int column) const {
  if (dialect_ != WriteDialect::Sqlite) return "DEFAULT";
  const TableColumn& definition = table_.columns[column];
  const std::string& sql = definition.default_expression;
  if (sql.empty() || definition.generated != 0) return "NULL";
  // In a definition, but not here, a name stands for a string.
  static const RE2 kName(R"re("((?:[^"]|"")*)"|([A-Za-z_]\w*))re");
  static const RE2 kKeyword("(?i)null|true|false|current_(date|time|timestamp)");
  std::string in_quotes;
  std::string bare;
  if (!RE2::FullMatch(sql, kName, &in_quotes, &bare) || RE2::FullMatch(sql, kKeyword)) return '(' + sql + ')';
  return '\'' + absl::StrReplaceAll(in_quotes + bare, {{"\"\"", "\""}, {"'", "''"}}) + '\'';
}

std::string WriteText::bind(int column, const Value& value) {
  query.parameters.push_back(sent_form(dialect_, table_.columns[column], value));
  return dialect_ == WriteDialect::Postgres ? '$' + std::to_string(query.parameters.size()) : "?";
}

std::string WriteText::result_list(const std::string& number, const std::string& qualifier,
                                   std::span<const int> columns) {
  std::string list = number;
  query.columns.push_back({types::Int8, {}});
  for (const int position : columns) {
    const TableColumn& column = table_.columns[position];
    const pushdown::StoredColumn stored{qualifier + name_of(position),  &table_, &column,
                                        capabilities_.rule_for(column), false,   pushdown::Searchability::All};
    list += ", ";
    list += stored.output_form();
    query.columns.push_back({column.type, stored.origin(), false, column.retyped});
  }
  return list;
}

}  // namespace sluice
