// Before: Join[a.x > m](a, Aggregate[m := max(y)](b))
// After:  lateral Join(Aggregate[m := max(y)](b), Filter[a.x > m](a))
// The one row is computed first, so that the other side's source gets its values as parameters.
// Must not fire on: an input that can have no row, or several.

#include <algorithm>

#include "algebra/properties.h"
#include "planner/alternatives/alternatives.h"

namespace sluice {

Plan with_single_row_first(const JoinGraph& graph, RewriteContext& context) {
  for (const std::size_t i : members_of(graph.all())) {
    const JoinGraph::Relation& relation = graph.relations()[i];
    if (relation.is_attached() || !has_exactly_one_row(relation.plan)) continue;
    const Relations rest = graph.all() & ~only(i);
    const auto depends_on_it = [&](const JoinGraph::Relation& other) { return (other.needs & only(i)) != 0; };
    if (std::any_of(graph.relations().begin(), graph.relations().end(), depends_on_it)) continue;
    std::vector<Expr> terms;
    bool filters_a_table = false;
    for (const JoinGraph::Predicate& predicate : graph.predicates()) {
      if ((predicate.reads & only(i)) == 0) continue;
      terms.push_back(predicate.expr);
      // An equality is left to the dependent join.
      filters_a_table = filters_a_table || (predicate.left_reads == 0 && is_single(predicate.reads & rest));
    }
    const std::vector<std::size_t> others = members_of(rest);
    const bool has_start =
        std::any_of(others.begin(), others.end(), [&](std::size_t j) { return !graph.relations()[j].is_attached(); });
    if (!filters_a_table || !has_start) continue;
    const Plan narrowed = push_filters(filtered(graph.assemble(graph.parts_of(rest)), conjunction(terms)), context);
    return make_plan(Join{JoinKind::Inner, boolean(true), true}, {relation.plan, narrowed});
  }
  return nullptr;
}

}  // namespace sluice
