#include "catalog/table.h"

#include <algorithm>

namespace sluice {

std::optional<int> Table::position_of(std::string_view column) const {
  const auto found = std::ranges::find(columns, column, &TableColumn::name);
  if (found == columns.end()) return std::nullopt;
  return static_cast<int>(found - columns.begin());
}

}  // namespace sluice
