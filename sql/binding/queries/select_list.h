#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "sql/binding/scope.h"

namespace sluice::binding {

// The columns of a SELECT, followed by the expressions that only its ORDER BY, GROUP BY or DISTINCT ON needs.
class SelectList {
 public:
  SelectList(Scope& scope, pg::Nodes nodes);
  SelectList(Scope& scope, std::vector<Target> given);

  void show(const std::vector<Target>& more);

  // The position of what an item of the scope's current clause stands for: an output column by its name or number, or
  // an expression, which is added if no column has it. A column that is used so is text if it has no type.
  std::size_t resolve(const pg::Node& item);

  std::vector<Target> targets;
  std::size_t shown;

 private:
  std::optional<std::size_t> find_by_name(const pg::Node& item);
  std::size_t find_by_number(const PgQuery__AConst& number) const;
  std::size_t find_or_add(const Operand& value);

  Scope& scope_;
};

}  // namespace sluice::binding
