#include "connectors/sqlite/result_columns.h"

#include <map>
#include <set>

#include "connectors/driver/native_statement.h"
#include "connectors/sqlite/values.h"

namespace sluice {
namespace {

constexpr int kSampledRows = 1000;

Type type_that_holds(const std::set<int>& kinds) {
  if (kinds.contains(SQLITE_BLOB)) return types::Bytea;
  if (kinds.contains(SQLITE_TEXT)) return types::Text;
  if (kinds.contains(SQLITE_FLOAT)) return types::Float8;
  return kinds.contains(SQLITE_INTEGER) ? types::Int8 : types::Text;
}

}  // namespace

std::vector<TableColumn> result_columns(sqlite3_stmt* statement, const std::function<bool()>& step) {
  std::vector<TableColumn> columns;
  std::map<int, std::set<int>> kinds;  // of the values in each computed column
  for (int index = 0; index < sqlite3_column_count(statement); ++index) {
    const char* declared = sqlite3_column_decltype(statement, index);
    if (declared == nullptr) kinds[index] = {};
    columns.push_back(result_column(sqlite3_column_name(statement, index),
                                    declared != nullptr ? type_of_declaration(declared) : types::Text));
  }
  for (int rows = 0; !kinds.empty() && rows < kSampledRows && step(); ++rows) {
    for (auto& [index, seen] : kinds) seen.insert(sqlite3_column_type(statement, index));
  }
  for (const auto& [index, seen] : kinds) columns[index].type = type_that_holds(seen);
  return columns;
}

}  // namespace sluice
