// Before: Filter[x > (subquery)](a)    After: Filter[x > s](lateral SingleJoin(a, subquery))
// EXISTS and ANY become Mark joins. A scalar subquery in an arm of CASE is joined only for the rows that reach the arm,
// or its "more than one row" would be raised for the others.

#include <utility>

#include "algebra/properties.h"
#include "planner/rewrites/rewrites.h"

namespace sluice {
namespace {

bool has_subquery(const Expr& expr) { return contains(expr, is_subquery); }

bool has_subquery(const Operator& op) {
  bool found = false;
  for_each_expression(op, [&](const Expr& expr) { found = found || has_subquery(expr); });
  return found;
}

// Joins subqueries to one input, and gives expressions that read their results instead.
class SubqueryJoiner {
 public:
  SubqueryJoiner(Plan input, RewriteContext& context) : input_(std::move(input)), context_(context) {}

  const Plan& input() const { return input_; }

  Expr replace(const Expr& expr, const std::vector<Expr>& reached_if = {}) {
    if (!has_subquery(expr)) return expr;
    std::vector<Expr> arguments;
    std::vector<Expr> reached = reached_if;
    for (const Expr& argument : expr->arguments) {
      const bool is_result = expr->kind == ExprKind::Case && arguments.size() % 2 == 1;
      if (is_result) reached.push_back(arguments.back());
      arguments.push_back(replace(argument, reached));
      if (is_result) reached.back() = is_not(reached.back(), true);
      if (expr->kind == ExprKind::Coalesce) reached.push_back(is_null(arguments.back()));
      if (expr->kind == ExprKind::Or) reached.push_back(is_not(arguments.back(), true));
    }
    const Expr rebuilt = with_arguments(expr, std::move(arguments));
    return is_subquery(rebuilt) ? join(rebuilt, conjunction(reached_if)) : rebuilt;
  }

 private:
  static Expr is_not(const Expr& expr, bool value) {
    return negation(comparison(CompareOp::NotDistinct, expr, boolean(value)));
  }

  Expr join(const Expr& expr, const Expr& reached) {
    Plan subquery = subqueries_to_joins(expr->subquery, context_);
    Join join{JoinKind::Mark, boolean(true), !outer_columns(subquery).empty()};
    Column result;
    if (expr->kind == ExprKind::Scalar) {
      join.kind = JoinKind::Single;
      // A column of its own, since the subquery's could be an outer column that it passes on.
      result = context_.columns.make(expr->type, context_.columns.name_of(expr->subquery->output[0].id));
      subquery = make_plan(Project{{{result, column_ref(expr->subquery->output[0])}}}, {subquery});
      if (!is_unique(subquery, {}) && !is_volatile(reached)) join.condition = reached;
    } else {
      result = join.mark = context_.columns.make(types::Bool, expr->kind == ExprKind::Exists ? "exists" : "any");
      if (expr->kind == ExprKind::AnyRow) join.mark_test = expr->arguments[0];
    }
    input_ = make_plan(std::move(join), {input_, subquery});
    return column_ref(result);
  }

  Plan input_;
  RewriteContext& context_;
};

Plan convert_filter(const Plan& input, const Expr& predicate, RewriteContext& context) {
  std::vector<Expr> plain;
  std::vector<Expr> nested;
  for (const Expr& term : conjuncts(predicate)) (has_subquery(term) ? nested : plain).push_back(term);
  Plan plan = filtered(input, conjunction(plain));
  for (const Expr& term : nested) {
    SubqueryJoiner joiner(plan, context);
    const Expr replaced = joiner.replace(term);
    plan = filtered(joiner.input(), replaced);
  }
  return plan;
}

Plan convert_join(const Plan& plan, Join join, RewriteContext& context) {
  const Plan& left = plan->inputs[0];
  const Plan& right = plan->inputs[1];
  const Expr condition = std::exchange(join.condition, boolean(true));
  if (join.kind == JoinKind::Inner) return convert_filter(make_plan(join, plan->inputs), condition, context);

  SubqueryJoiner sides[] = {{left, context}, {right, context}};
  const auto to_one_side = [&](const Expr& expr) {
    if (!is_subquery(expr)) return expr;
    if (is_fixed_over(expr, ids_of(right->output))) return sides[0].replace(expr);
    return is_fixed_over(expr, ids_of(left->output)) ? sides[1].replace(expr) : expr;
  };
  const Expr replaced = transform(condition, to_one_side);
  if (!has_subquery(replaced)) {
    join.condition = replaced;
    return make_plan(join, {sides[0].input(), sides[1].input()});
  }
  if (join.kind == JoinKind::Full) throw unsupported("a subquery that reads both sides of a FULL JOIN");
  join.lateral = true;
  return make_plan(join, {left, convert_filter(right, condition, context)});
}

// LIMIT and OFFSET are computed first, and the rest reads them as outer columns.
Plan convert_limit(const Plan& plan, RewriteContext& context) {
  SubqueryJoiner joiner(one_row(), context);
  const Plan limit =
      make_plan(map_expressions(plan->op, [&](const Expr& expr) { return joiner.replace(expr); }), plan->inputs);
  return make_plan(Join{JoinKind::Inner, boolean(true), true}, {joiner.input(), limit});
}

Plan convert(const Plan& plan, RewriteContext& context) {
  if (!has_subquery(plan->op)) return plan;
  if (const auto* filter = plan->as<Filter>()) return convert_filter(plan->input(), filter->predicate, context);
  if (const auto* join = plan->as<Join>()) return convert_join(plan, *join, context);
  if (const auto* values = plan->as<Values>())
    return subqueries_to_joins(values_as_projections(*values, context), context);
  if (plan->as<Limit>() != nullptr) return convert_limit(plan, context);
  SubqueryJoiner joiner(plan->input(), context);
  Operator op = map_expressions(plan->op, [&](const Expr& expr) { return joiner.replace(expr); });
  return make_plan(std::move(op), {joiner.input()});
}

}  // namespace

Plan values_as_projections(const Values& values, RewriteContext& context) {
  SetOp all{SetOpKind::Union, true, values.columns, {}};
  std::vector<Plan> rows;
  for (const std::vector<Expr>& row : values.rows) {
    Project project;
    for (std::size_t i = 0; i < row.size(); ++i) {
      project.columns.push_back(
          {values.rows.size() == 1 ? values.columns[i] : context.columns.copy_of(values.columns[i]), row[i]});
    }
    rows.push_back(make_plan(std::move(project), {one_row()}));
    all.input_columns.push_back(rows.back()->output);
  }
  return rows.size() == 1 ? rows[0] : make_plan(std::move(all), std::move(rows));
}

Plan subqueries_to_joins(const Plan& plan, RewriteContext& context) {
  return rewrite_upwards(plan, [&](const Plan& node) { return convert(node, context); });
}

}  // namespace sluice
