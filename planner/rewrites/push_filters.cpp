// Before: Filter[a.x = 1 AND a.k = b.k](Join(a, b))    After: Join[a.k = b.k](Filter[a.x = 1](a), b)
// Each term sinks as far as it keeps its meaning, and what the terms imply sinks with them. A filter on the mark of a
// Mark join makes that a Semi or Anti join.
// Must not fire on: a volatile term; through a Limit; into the padded side of an outer join from above it.

#include <algorithm>
#include <utility>

#include "algebra/properties.h"
#include "planner/inspection.h"
#include "planner/rewrites/implied_predicates.h"
#include "planner/rewrites/rewrites.h"

namespace sluice {
namespace {

using Terms = std::vector<Expr>;

void append(Terms& terms, const Terms& more) { terms.insert(terms.end(), more.begin(), more.end()); }

// Removes and returns the terms that pass `test`.
template <class Test>
Terms take(Terms& terms, const Test& test) {
  const auto taken = std::stable_partition(terms.begin(), terms.end(), [&](const Expr& term) { return !test(term); });
  Terms result(taken, terms.end());
  terms.erase(taken, terms.end());
  return result;
}

// The terms of a filter, in which NULL is as good as false.
Terms truth_terms(const Expr& predicate) {
  Terms terms;
  for (const Expr& term : conjuncts(predicate)) {
    const bool is_truth_test = term->kind == ExprKind::Coalesce && term->arguments.size() == 2 &&
                               same_expr(term->arguments[1], boolean(false));
    const bool is_equality =
        term->kind == ExprKind::Compare && term->op == CompareOp::NotDistinct && is_never_null(term->arguments[1], {});
    if (is_truth_test || (is_equality && same_expr(term->arguments[1], boolean(true)))) {
      append(terms, truth_terms(term->arguments[0]));
    } else {
      terms.push_back(is_equality ? comparison(CompareOp::Equal, term->arguments[0], term->arguments[1]) : term);
    }
  }
  return terms;
}

// IS NOT DISTINCT FROM, which no key list can carry, is = when one side is never NULL.
Expr with_plain_equalities(const Plan& join, const Expr& condition) {
  std::vector<Expr> terms = conjuncts(condition);
  for (Expr& term : terms) {
    if (term->kind != ExprKind::Compare || term->op != CompareOp::NotDistinct) continue;
    ColumnSet not_null = not_null_columns(join->inputs[0]);
    not_null.merge(not_null_columns(join->inputs[1]));
    if (is_never_null(term->arguments[0], not_null) || is_never_null(term->arguments[1], not_null)) {
      term = comparison(CompareOp::Equal, term->arguments[0], term->arguments[1]);
    }
  }
  return conjunction(terms);
}

Plan under(const Plan& plan, const Terms& terms) { return filtered(plan, conjunction(without_repeats(terms))); }

bool is_plain_inner_join(const Plan& plan) {
  const auto* join = plan->as<Join>();
  return join != nullptr && join->kind == JoinKind::Inner && !join->lateral;
}

// The terms that hold for every row of a plan.
void collect_known_terms(const Plan& plan, Terms& known) {
  if (const auto* filter = plan->as<Filter>()) {
    append(known, conjuncts(filter->predicate));
    collect_known_terms(plan->input(), known);
  } else if (is_plain_inner_join(plan)) {
    append(known, conjuncts(plan->as<Join>()->condition));
    for (const Plan& input : plan->inputs) collect_known_terms(input, known);
  } else if (const auto* join = plan->as<Join>(); join != nullptr && join->kind != JoinKind::Full) {
    collect_known_terms(plan->input(), known);
  }
}

class FilterPusher {
 public:
  explicit FilterPusher(RewriteContext& context) : context_(context) {}

  // `terms` are not volatile.
  Plan push(const Plan& plan, Terms terms, bool in_join = false) {
    if (const auto* filter = plan->as<Filter>()) {
      Terms own = truth_terms(filter->predicate);
      const Terms staying = take(own, [](const Expr& term) { return is_volatile(term); });
      append(own, terms);
      return under(push(plan->input(), std::move(own), in_join), staying);
    }
    if (const auto* join = plan->as<Join>()) return push_join(plan, *join, std::move(terms), in_join);
    if (const auto* set = plan->as<SetOp>()) {
      std::size_t input = 0;
      return map_inputs(
          plan, [&](const Plan& branch) { return push(branch, rewritten(terms, substitution_of(*set, input++))); });
    }
    if (plan->as<With>() != nullptr)
      return with_inputs(plan, {push(plan->inputs[0], {}), push(plan->inputs[1], std::move(terms))});
    const Terms sinking = take_sinking(plan, terms);
    return under(map_inputs(plan, [&](const Plan& input) { return push(input, sinking); }), terms);
  }

 private:
  Terms rewritten(const Terms& terms, const Substitution& values) const {
    return truth_terms(simplify(substitute(conjunction(terms), values), context_));
  }

  // Removes the terms that may go below an operator with one input, and gives them in that input's columns.
  Terms take_sinking(const Plan& plan, Terms& terms) const {
    if (terms.empty()) return {};
    const auto take_reading = [&](const std::vector<Column>& allowed) {
      ColumnSet others = ids_of(plan->output);
      for (const Column column : allowed) others.erase(column.id);
      return take(terms, [&](const Expr& term) { return is_fixed_over(term, others); });
    };
    const auto take_through = [&](const std::vector<Assignment>& assignments) {
      if (!can_inline(assignments, terms)) return Terms();
      std::vector<Column> assigned;
      for (const Assignment& assignment : assignments) assigned.push_back(assignment.column);
      return rewritten(take_reading(assigned), substitution_of(assignments));
    };
    return std::visit(Overloaded{
                          [&](const Project& project) { return take_through(project.columns); },
                          [&](const Aggregate& aggregate) {
                            const bool has_total = aggregate.keys.empty() || !aggregate.grouping_sets.empty();
                            return has_total ? Terms() : take_through(aggregate.keys);
                          },
                          [&](const Window& window) { return take_reading(window.partition); },
                          [&](const DistinctOn& distinct) { return take_reading(distinct.keys); },
                          [&](const Expand&) { return take_reading(plan->input()->output); },
                          [&](const Sort&) { return std::exchange(terms, {}); },
                          [](const auto&) { return Terms(); },
                      },
                      plan->op);
  }

  // Removes the terms that read nothing of the join's other input, and adds what the rest imply for `input`.
  static Terms take_for(const Plan& input, const Plan& other, Terms& terms) {
    const ColumnSet foreign = ids_of(other->output);
    Terms taken = take(terms, [&](const Expr& term) { return is_fixed_over(term, foreign); });
    for (const Expr& term : terms) {
      if (term->kind == ExprKind::Or) append(taken, conjuncts(implied_predicate(term, ids_of(input->output))));
    }
    return taken;
  }

  Plan push_inner_join(const Plan& plan, Join join, Terms terms, bool in_join) {
    if (!in_join) {
      Terms known = terms;
      collect_known_terms(plan, known);
      append(terms, transitive_predicates(known));
    }
    Terms all = truth_terms(join.condition);
    append(all, terms);
    const Terms for_left = take_for(plan->inputs[0], plan->inputs[1], all);
    const Terms for_right = take_for(plan->inputs[1], plan->inputs[0], all);
    join.condition = conjunction(without_repeats(all));
    return make_plan(join, {push(plan->inputs[0], for_left, true), push(plan->inputs[1], for_right, true)});
  }

  // Null unless a term settles the mark.
  Plan settle_mark(const Plan& plan, Join join, Terms& terms) {
    const Expr mark = column_ref(join.mark);
    const auto is_two_valued = [&] {
      ColumnSet not_null = not_null_columns(plan->inputs[0]);
      not_null.merge(not_null_columns(plan->inputs[1]));
      return !join.mark_test || is_never_null(join.mark_test, not_null);
    };
    const bool found = has_term(terms, mark);
    if (!found && !(has_term(terms, negation(mark)) && is_two_valued())) return nullptr;
    const Join settled{found ? JoinKind::Semi : JoinKind::Anti, conjunction({join.condition, join.mark_test}),
                       join.lateral};
    const Terms rest = rewritten(terms, {{join.mark.id, boolean(found)}});
    return extended(push(make_plan(settled, plan->inputs), rest), {{join.mark, boolean(found)}});
  }

  // LEFT JOIN ... WHERE b.k IS NULL, where b.k is not NULL in any match, is an anti join.
  static bool keeps_only_unmatched(const Plan& plan, const Join& join, const Expr& term) {
    if (term->kind != ExprKind::IsNull || term->arguments[0]->kind != ExprKind::Column) return false;
    const ColumnId id = term->arguments[0]->index;
    return ids_of(plan->inputs[1]->output).contains(id) &&
           (rejects_nulls(join.condition, {id}) || not_null_columns(plan->inputs[1]).contains(id));
  }

  Plan push_join(const Plan& plan, Join join, Terms terms, bool in_join) {
    const Plan& left = plan->inputs[0];
    const Plan& right = plan->inputs[1];
    join.condition = with_plain_equalities(plan, join.condition);
    if (is_plain_inner_join(plan)) return push_inner_join(plan, join, std::move(terms), in_join);
    if (join.kind == JoinKind::Full) return under(with_inputs(plan, {push(left, {}), push(right, {})}), terms);
    if (join.kind == JoinKind::Mark) {
      if (Plan settled = settle_mark(plan, join, terms)) return settled;
    }
    if (join.kind == JoinKind::Left && std::any_of(terms.begin(), terms.end(), [&](const Expr& term) {
          return keeps_only_unmatched(plan, join, term);
        })) {
      join.kind = JoinKind::Anti;
      return push(extended(make_plan(join, plan->inputs), nulls_for(right->output)), std::move(terms));
    }

    ColumnSet added = ids_of(right->output);
    if (join.kind == JoinKind::Mark) added.insert(join.mark.id);
    Terms for_left = take(terms, [&](const Expr& term) { return is_fixed_over(term, added); });
    Terms condition = truth_terms(join.condition);
    if (join.kind == JoinKind::Semi) append(for_left, take_for(left, right, condition));
    const Plan new_left = push(left, std::move(for_left));

    Terms for_right = take_for(right, left, condition);
    Terms known = condition;
    collect_known_terms(new_left, known);
    Terms implied = transitive_predicates(known);
    append(for_right, take(implied, [&](const Expr& term) { return added.contains(term->arguments[0]->index); }));
    join.condition = conjunction(condition);
    return under(make_plan(join, {new_left, push(right, std::move(for_right))}), terms);
  }

  RewriteContext& context_;
};

}  // namespace

Plan push_filters(const Plan& plan, RewriteContext& context) { return FilterPusher(context).push(plan, {}); }

}  // namespace sluice
