// Before: With[c](definition, Join(Filter[y = 1](SharedScan[c]), Filter[y = 2](SharedScan[c])))
// After:  With[c](Filter[y = 1 OR y = 2](definition), the same)
// A definition that is read several times computes only the rows that one of its readers wants.
// Must not fire on: a column that some reader does not restrict; a term that can fail.

#include "planner/inspection.h"
#include "planner/rewrites/implied_predicates.h"
#include "planner/rewrites/rewrites.h"

namespace sluice {
namespace {

// The filter above each reader, in the columns of the definition.
void collect_wanted(const Plan& plan, std::uint32_t handle, std::vector<Expr>& wanted) {
  const Plan& below = below_filters(plan);
  if (const auto* scan = below->as<SharedScan>(); scan != nullptr && scan->handle == handle) {
    Substitution shared;
    for (std::size_t i = 0; i < scan->columns.size(); ++i)
      shared.emplace(scan->columns[i].id, column_ref(scan->shared_columns[i]));
    wanted.push_back(substitute(implied_predicate(conjunction(filter_terms(plan)), ids_of(scan->columns)), shared));
  }
  for (const Plan& input : below->inputs) collect_wanted(input, handle, wanted);
}

Plan filter_definition(const Plan& plan, RewriteContext& context) {
  const auto* with = plan->as<With>();
  if (with == nullptr || is_volatile(plan->input())) return plan;
  std::vector<Expr> wanted;
  collect_wanted(plan->inputs[1], with->handle, wanted);
  if (wanted.empty()) return plan;

  // Column by column, since such terms sink through groups and joins.
  const Expr any = disjunction(wanted);
  std::vector<Expr> terms;
  for (const ColumnId id : columns_read(wanted.front())) terms.push_back(implied_predicate(any, {id}));
  const Expr predicate = simplify(conjunction(terms), context);
  if (is_true(predicate)) return plan;
  return with_inputs(plan, {push_filters(filtered(plan->input(), predicate), context), plan->inputs[1]});
}

}  // namespace

Plan filter_shared_plans(const Plan& plan, RewriteContext& context) {
  return rewrite_upwards(plan, [&](const Plan& node) { return filter_definition(node, context); });
}

}  // namespace sluice
