#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "catalog/table.h"

namespace sluice {

struct Function;
struct User;

// Finds objects as one session sees them: through its search path and its user's grants, with system and temporary
// tables. An empty `schema` is an unqualified name. What the user has no grant on does not exist.
class NameResolver {
 public:
  virtual ~NameResolver() = default;

  // Null when there is none. Throws when the name is ambiguous, or its source's tables are unknown.
  virtual TablePtr find_table(std::string_view schema, std::string_view name) const = 0;
  virtual std::optional<Type> find_type(std::string_view schema, std::string_view name) const = 0;
  virtual bool has_schema(std::string_view schema) const = 0;
  virtual std::string_view database_name() const = 0;
  // The overloads of a function that only the source behind this schema can run.
  virtual std::vector<const Function*> source_functions(std::string_view /*schema*/, std::string_view /*name*/) const {
    return {};
  }

  // Whose grants, policies and masks apply.
  virtual const User& user() const = 0;
  // The names that a stored definition sees: with the default search path, no temporary tables, and this role's grants.
  // The empty name is the gateway's own role, which may do anything.
  virtual std::shared_ptr<const NameResolver> as_role(std::string_view role) const = 0;
};

}  // namespace sluice
