#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/table.h"

namespace sluice {

class GrantIndex;  // catalog/grant_index.h

// Create and Usage are rights on a schema, and the others on a table.
enum class Right : std::uint8_t { Select, Insert, Update, Delete, Truncate, Create, Usage };

// A user or role, with the rights of all the roles that it belongs to.
struct User {
  Oid oid = 0;
  std::string name = {};
  std::string password = {};  // plain text or a SCRAM verifier; empty when there is none
  bool admin = false;
  bool can_login = true;
  bool bypasses_policies = false;  // and masks. An admin has both of these rights
  bool allows_partial_results = false;
  std::int32_t connection_limit = -1;                      // negative is none
  std::optional<std::int64_t> valid_until = std::nullopt;  // of the password, as a timestamptz
  std::vector<std::string> roles = {};                     // also those of its roles, nearest first
  std::shared_ptr<const GrantIndex> grants = nullptr;

  // Whether it is that role or belongs to it. All belong to "public".
  bool is(std::string_view role) const;
  // Whether it may change, drop and grant what that role owns.
  bool owns(std::string_view owner) const { return admin || (!owner.empty() && is(owner)); }

  bool may(Right right, const Table& table) const;  // on all columns
  bool may_select(const Table& table) const { return may(Right::Select, table); }
  bool may(Right right, const Table& table, std::string_view column) const;
  bool may_on_some_column(Right right, const Table& table) const;
  // Whether it has any right on the table, which otherwise does not exist for it.
  bool sees(const Table& table) const;
  // Whether it may read every row and value, and so also what statistics and files tell of them.
  bool reads_freely(const Table& table) const;

  bool may_use_schema(std::string_view schema) const;
  bool may_create_in(std::string_view schema) const;
};

}  // namespace sluice
