#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "catalog/table.h"

namespace sluice {

struct Grant {
  std::string schema;  // either may be "*"
  std::string table;
};

// A user, with the grants of all their roles.
struct User {
  Oid oid = 0;
  std::string name;
  std::string password;  // plain text or a SCRAM verifier
  bool admin = false;
  std::vector<std::string> roles;
  std::vector<Grant> select_grants;

  bool may_select(const Table& table) const;
  bool may_use_schema(std::string_view schema) const;
};

}  // namespace sluice
