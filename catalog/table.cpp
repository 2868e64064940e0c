#include "catalog/table.h"

#include <algorithm>

#include "core/error.h"

namespace sluice {

std::optional<int> Table::position_of(std::string_view column) const {
  const auto found = std::ranges::find(columns, column, &TableColumn::name);
  if (found == columns.end()) return std::nullopt;
  return static_cast<int>(found - columns.begin());
}

TablePtr without_children(const TablePtr& table) {
  if (table->partitioning) throw unsupported("ONLY on a table over several sources");
  if (!table->source) return table;
  auto stand_in = std::make_shared<Table>(*table);
  stand_in->only = true;
  return stand_in;
}

}  // namespace sluice
