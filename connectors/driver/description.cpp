#include "connectors/driver/description.h"

#include <algorithm>
#include <tuple>

namespace sluice {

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

void TableFigures::add_distinct(std::vector<std::string> names, double distinct) {
  distinct = std::max(1.0, std::min(distinct, rows.value_or(distinct)));
  if (names.size() > 1) {
    groups.emplace(std::move(names), distinct);
  } else if (ColumnFigures& column = columns[names.front()]; !column.distinct) {
    column.distinct = distinct;
  }
}

char referential_action(std::string_view name) {
  if (name == "CASCADE") return 'c';
  if (name == "RESTRICT") return 'r';
  if (name == "SET NULL") return 'n';
  return name == "SET DEFAULT" ? 'd' : 'a';
}

}  // namespace sluice
