#include "planner/rewrites/rebuilding.h"

#include <unordered_map>
#include <utility>

namespace sluice {
namespace {

std::size_t size_of(const Expr& expr) {
  std::size_t size = 1;
  for (const Expr& argument : expr->arguments) size += size_of(argument);
  return size;
}

}  // namespace

Plan map_inputs(const Plan& plan, const std::function<Plan(const Plan&)>& mapper) {
  std::vector<Plan> inputs;
  inputs.reserve(plan->inputs.size());
  for (const Plan& input : plan->inputs) inputs.push_back(mapper(input));
  return with_inputs(plan, std::move(inputs));
}

Plan rewrite_upwards(const Plan& plan, const std::function<Plan(const Plan&)>& rule) {
  return rule(map_inputs(plan, [&](const Plan& input) { return rewrite_upwards(input, rule); }));
}

Substitution substitution_of(const std::vector<Assignment>& assignments) {
  Substitution substitution;
  for (const auto& [column, value] : assignments) {
    if (value->kind != ExprKind::Column || value->index != column.id) substitution.emplace(column.id, value);
  }
  return substitution;
}

Substitution substitution_of(const SetOp& set, std::size_t input) {
  Substitution substitution;
  for (std::size_t i = 0; i < set.columns.size(); ++i) {
    const Expr fed = column_ref(set.input_columns[input][i]);
    const Collation collation = set.columns[i].type.collation;
    substitution.emplace(set.columns[i].id, cast(fed, fed->type.with_collation(collation)));
  }
  return substitution;
}

std::vector<Assignment> nulls_for(const std::vector<Column>& columns) {
  std::vector<Assignment> nulls;
  nulls.reserve(columns.size());
  for (const Column column : columns) nulls.push_back({column, constant(Value::null(column.type))});
  return nulls;
}

bool can_inline(const std::vector<Assignment>& assignments, const std::vector<Expr>& readers) {
  // Nested subqueries that each use a column twice would otherwise double in size at each level.
  constexpr std::size_t kMostCopiedNodes = 400;
  std::unordered_map<ColumnId, std::size_t> uses;
  for (const Expr& reader : readers) {
    contains(reader, [&](const Expr& node) {
      if (node->kind == ExprKind::Column) ++uses[node->index];
      return false;
    });
  }
  std::size_t copied = 0;
  for (const auto& [column, value] : assignments) {
    if (is_volatile(value)) return false;
    if (const auto used = uses.find(column.id); used != uses.end()) copied += (used->second - 1) * (size_of(value) - 1);
  }
  return copied <= kMostCopiedNodes;
}

}  // namespace sluice
