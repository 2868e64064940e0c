#pragma once

#include <memory>
#include <span>

#include "connectors/model/model_catalog.h"

namespace sluice {

// A view of a catalog that nobody reads yet.
struct PendingView {
  Table* table;
  View* view;
};

// Gives each view its columns and dependencies, or its problem. `catalog` holds the views' tables.
void describe_views(std::span<const PendingView> views, const std::shared_ptr<const Catalog>& catalog,
                    const CatalogParts& parts);

}  // namespace sluice
