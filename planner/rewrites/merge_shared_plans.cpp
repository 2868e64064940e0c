// Before: With[c](definition, ... SharedScan[c] ...)    After: ... definition ...
// Fires when the definition is read once, or is so plain that each reader is better off filtering its own copy.
// Must not fire on: a volatile or MATERIALIZED definition.

#include "catalog/native_query.h"
#include "planner/inspection.h"
#include "planner/rewrites/rewrites.h"

namespace sluice {
namespace {

// Like rewrite_upwards(), but also inside subqueries, which still exist at this point.
Plan rewrite_everywhere(const Plan& root, const std::function<Plan(const Plan&)>& rule) {
  return rewrite_upwards(root, [&](const Plan& plan) {
    bool has_subqueries = false;
    for_each_expression(plan->op,
                        [&](const Expr& expr) { has_subqueries = has_subqueries || contains(expr, is_subquery); });
    if (!has_subqueries) return rule(plan);
    const auto enter = [&](const Expr& expr) {
      if (!is_subquery(expr)) return expr;
      ExprNode node = *expr;
      node.subquery = rewrite_everywhere(expr->subquery, rule);
      return make_expr(std::move(node));
    };
    return rule(
        make_plan(map_expressions(plan->op, [&](const Expr& expr) { return transform(expr, enter); }), plan->inputs));
  });
}

bool is_plain(const Plan& definition) {
  // A native query may be costly or volatile, and no filter reaches it.
  if (const auto* scan = definition->as<Scan>()) return !is_native(*scan->table);
  bool plain = definition->as<Filter>() != nullptr || definition->as<Project>() != nullptr;
  for_each_expression(definition->op, [&](const Expr& expr) { plain = plain && !contains(expr, is_subquery); });
  return plain && is_plain(definition->input());
}

Plan merge(const Plan& plan, RewriteContext& context) {
  const auto* with = plan->as<With>();
  if (with == nullptr) return plan;
  const Plan& definition = plan->inputs[0];
  const Plan& body = plan->inputs[1];
  const auto is_reader = [&](const Plan& node) {
    return node->as<SharedScan>() != nullptr && node->as<SharedScan>()->handle == with->handle;
  };
  const auto repeats_reader = [&](const Plan& node) {
    return node->as<Recursion>() != nullptr && contains_node(node->inputs[1], is_reader);
  };

  int readers = 0;
  for_each_node(body, [&](const Plan& node) { readers += is_reader(node) ? 1 : 0; });
  if (readers == 0) return body;
  if (with->materialized || is_volatile(definition)) return plan;
  if ((readers > 1 || contains_node(body, repeats_reader)) && !is_plain(definition)) return plan;

  return rewrite_everywhere(body, [&](const Plan& node) {
    if (!is_reader(node)) return node;
    std::unordered_map<ColumnId, Column> renamed;
    const Plan copy = readers == 1 ? definition : copy_plan(definition, context.columns, renamed);
    const auto& scan = *node->as<SharedScan>();
    Project project;
    for (std::size_t i = 0; i < scan.columns.size(); ++i) {
      const Column shared = scan.shared_columns[i];
      project.columns.push_back({scan.columns[i], column_ref(readers == 1 ? shared : renamed.at(shared.id))});
    }
    return make_plan(std::move(project), {copy});
  });
}

}  // namespace

Plan merge_shared_plans(const Plan& plan, RewriteContext& context) {
  return rewrite_everywhere(plan, [&](const Plan& node) { return merge(node, context); });
}

}  // namespace sluice
