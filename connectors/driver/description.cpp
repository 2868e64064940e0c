#include "connectors/driver/description.h"

#include <algorithm>
#include <tuple>

namespace sluice {
namespace {

constexpr std::pair<char, std::string_view> kReferentialActions[] = {
    {'c', "CASCADE"}, {'r', "RESTRICT"}, {'n', "SET NULL"}, {'d', "SET DEFAULT"}};

}  // namespace

bool ColumnDescription::operator==(const ColumnDescription& other) const {
  const auto fields = [](const ColumnDescription& column) {
    return std::tie(column.name, column.type, column.not_null, column.native_type, column.character_set,
                    column.collation, column.binary_order, column.deterministic, column.default_expression,
                    column.comment, column.user_type, column.generated, column.declaration);
  };
  return fields(*this) == fields(other);
}

const ColumnDescription* TableDescription::find_column(std::string_view name) const {
  const auto found =
      std::find_if(columns.begin(), columns.end(), [&](const auto& column) { return column.name == name; });
  return found == columns.end() ? nullptr : &*found;
}

IndexDescription& TableDescription::add_index_column(IndexDescription index, std::string column) {
  if (indexes.empty() || indexes.back().name != index.name) indexes.push_back(std::move(index));
  indexes.back().columns.push_back(std::move(column));
  return indexes.back();
}

void SourceDescription::drop_tables_without_columns() {
  std::erase_if(tables, [](const auto& entry) { return entry.second.columns.empty(); });
}

void TableFigures::add_distinct(std::vector<std::string> names, double distinct) {
  distinct = std::max(1.0, std::min(distinct, rows.value_or(distinct)));
  if (names.size() > 1) {
    groups.emplace(std::move(names), distinct);
  } else if (ColumnFigures& column = columns[names.front()]; !column.distinct) {
    column.distinct = distinct;
  }
}

char referential_action_code(std::string_view name) {
  for (const auto& [code, spelled] : kReferentialActions) {
    if (spelled == name) return code;
  }
  return kNoAction;
}

std::string_view referential_action_name(char code) {
  for (const auto& [known, spelled] : kReferentialActions) {
    if (known == code) return spelled;
  }
  return "NO ACTION";
}

}  // namespace sluice
