#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/model.h"
#include "core/error.h"

namespace sluice {

// A view of the gateway's, as it stands against one catalog.
struct View {
  ViewDefinition definition;
  std::vector<RelationName> dependencies = {};  // the tables and views that its query names
  // Why its query cannot run. Its table then has the columns last known.
  std::optional<SqlError> problem = std::nullopt;
};

// Null for a table that is no view, and for a materialised view that still has its columns, and so its rows.
inline const SqlError* why_unreadable(const Table& table) {
  const bool has_rows = table.kind == TableKind::MaterializedView && !table.columns.empty();
  return table.view && table.view->problem && !has_rows ? &*table.view->problem : nullptr;
}

}  // namespace sluice
