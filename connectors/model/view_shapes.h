#pragma once

#include <memory>
#include <span>

#include "catalog/catalog.h"

namespace sluice {

class SystemTables;

// A view of a catalog that nobody reads yet.
struct PendingView {
  Table* table;
  View* view;
};

// Gives each view its columns and dependencies, or its problem. `catalog` holds the views' tables.
void describe_views(std::span<const PendingView> views, const std::shared_ptr<const Catalog>& catalog,
                    SystemTables& system, const Catalog* previous);

}  // namespace sluice
