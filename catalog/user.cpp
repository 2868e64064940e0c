#include "catalog/user.h"

#include <algorithm>

namespace sluice {
namespace {

bool covers(std::string_view pattern, std::string_view name) { return pattern == "*" || pattern == name; }

}  // namespace

bool User::may_select(const Table& table) const {
  if (admin || (table.source == nullptr && table.partitioning == nullptr)) return true;
  return std::any_of(select_grants.begin(), select_grants.end(), [&](const Grant& grant) {
    return covers(grant.schema, table.schema) && covers(grant.table, table.name);
  });
}

bool User::may_use_schema(std::string_view schema) const {
  return admin || std::any_of(select_grants.begin(), select_grants.end(),
                              [&](const Grant& grant) { return covers(grant.schema, schema); });
}

}  // namespace sluice
