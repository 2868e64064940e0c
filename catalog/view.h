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
  std::vector<RelationName> dependencies = {};     // the tables and views that its query names
  std::optional<SqlError> problem = std::nullopt;  // why it cannot be read; its table then has the columns last known
};

}  // namespace sluice
