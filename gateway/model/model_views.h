#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/model.h"
#include "core/error.h"

namespace sluice {

class Federation;
class Gateway;
class SessionCatalog;

// A policy or mask, as it stands against a catalog.
struct ProtectionStatus {
  RelationName table;
  std::string name;      // a mask's is its column's
  const Policy* policy;  // one of these two is null
  const Mask* mask;
  std::vector<RelationName> dependencies = {};
  std::optional<SqlError> problem = std::nullopt;
};

// They point into the catalog's model.
std::vector<ProtectionStatus> protection_statuses(const SessionCatalog& names);

// What is wrong with the views, policies and masks, a line for each cause. For a process that runs no gateway.
std::vector<std::string> model_problems(Federation& federation);

// sys.views and sys.policies, and pg_matviews.
void add_model_views(Gateway& gateway);

}  // namespace sluice
