#include "planner/rewrites/unnester.h"

#include <algorithm>

#include "algebra/properties.h"
#include "core/compare.h"
#include "functions/accumulator.h"
#include "functions/registry.h"

namespace sluice {
namespace {

Value result_for_no_rows(const AggregateCall& call, const EvalContext& session) {
  std::vector<Type> types;
  for (const Expr& argument : call.arguments) types.push_back(argument->type);
  const auto accumulator = std::get<AccumulatorFactory>(call.function->body)(types, call.result.type, session);
  accumulator->resize(1);
  return accumulator->finish(0, 1).value(0);
}

// The order that a plan's rows are in, with the Sort itself removed and its keys passed up.
Plan without_order(const Plan& plan, std::vector<SortKey>& order) {
  if (const auto* sort = plan->as<Sort>()) {
    order = sort->keys;
    return plan->input();
  }
  const auto* project = plan->as<Project>();
  if (project == nullptr) {
    // These keep an order, and need it themselves.
    for (Plan below = plan; below->inputs.size() == 1 && below->as<Aggregate>() == nullptr; below = below->input()) {
      const auto* sort = below->input()->as<Sort>();
      if (sort == nullptr) continue;
      if (is_subset(columns_read(*sort), ids_of(plan->output))) order = sort->keys;
      break;
    }
    return plan;
  }
  const Plan input = without_order(plan->input(), order);
  Project wider = *project;
  ColumnSet given = ids_of(plan->output);
  for (const SortKey& key : order) {
    if (given.insert(key.column.id).second) wider.columns.push_back({key.column, column_ref(key.column)});
  }
  return make_plan(std::move(wider), {input});
}

}  // namespace

Unnester::Unnester(Plan outer, std::vector<Column> correlated, RewriteContext& context)
    : outer_(std::move(outer)),
      correlated_(std::move(correlated)),
      correlated_ids_(ids_of(correlated_)),
      context_(context) {}

bool Unnester::is_correlated(const Expr& expr) const { return intersects(columns_read(expr), correlated_ids_); }

bool Unnester::is_correlated(const Plan& plan) const {
  return intersects(ids_of(outer_columns(plan)), correlated_ids_);
}

Plan Unnester::outer() const {
  if (!handle_) return outer_;
  SharedScan scan{*handle_, outer_->output, {}};
  for (const Column column : outer_->output) scan.shared_columns.push_back(shared_columns_.at(column.id));
  return make_plan(std::move(scan));
}

Plan Unnester::finish(const Plan& join) const {
  return handle_ ? make_plan(With{*handle_, "outer rows"}, {shared_, join}) : join;
}

Unnested Unnester::domain() {
  if (!handle_) {
    handle_ = context_.columns.next_handle();
    shared_ = copy_plan(outer_, context_.columns, shared_columns_);
  }
  SharedScan scan{*handle_, {}, {}};
  Aggregate distinct;
  Unnested result;
  for (const Column column : correlated_) {
    const Column copy = context_.columns.copy_of(column);
    scan.columns.push_back(copy);
    scan.shared_columns.push_back(shared_columns_.at(column.id));
    result.domain.emplace(column.id, column_ref(copy));
    distinct.keys.push_back({copy, column_ref(copy)});
    result.predicates.push_back(comparison(CompareOp::NotDistinct, column_ref(copy), column_ref(column)));
    if (!has_equal_variants(column.type)) continue;
    const Column spelling = context_.columns.make(types::Text, context_.columns.name_of(column.id) + "::text");
    distinct.keys.push_back({spelling, cast(column_ref(copy), types::Text)});
    result.predicates.push_back(
        comparison(CompareOp::NotDistinct, column_ref(spelling), cast(column_ref(column), types::Text)));
  }
  result.plan = make_plan(std::move(distinct), {make_plan(std::move(scan))});
  return result;
}

// Afterwards the predicates are exactly the domain's own: one equality for each of its columns, in a fixed order.
void Unnester::bind_to_domain(Unnested& input) {
  Unnested bound = domain();
  const Expr condition = substitute(conjunction(input.predicates), bound.domain);
  bound.plan = joined(JoinKind::Inner, bound.plan, input.plan, condition);
  input = std::move(bound);
}

// The columns by which rows that belong to different outer rows differ. The predicates then read only those.
std::vector<Column> Unnester::partition(Unnested& input) {
  const ColumnSet own = ids_of(input.plan->output);
  const auto survives_grouping = [&](const Expr& predicate) {
    return split_equality(predicate, own) || is_fixed_over(predicate, own);
  };
  if (!std::all_of(input.predicates.begin(), input.predicates.end(), survives_grouping)) bind_to_domain(input);

  std::vector<Column> columns;
  std::vector<Assignment> computed;
  const ColumnSet given = ids_of(input.plan->output);
  for (Expr& predicate : input.predicates) {
    const auto equality = split_equality(predicate, given);
    if (!equality) continue;
    Column column = column_of(equality->inside);
    if (equality->inside->kind != ExprKind::Column) {
      column = context_.columns.make(equality->inside->type, "key");
      computed.push_back({column, equality->inside});
      predicate = comparison(predicate->op, column_ref(column), equality->outside);
    }
    if (std::find(columns.begin(), columns.end(), column) == columns.end()) columns.push_back(column);
  }
  input.plan = extended(input.plan, computed);
  return columns;
}

std::optional<Unnested> Unnester::unnest(const Plan& plan) {
  if (!is_correlated(plan)) return Unnested{plan};
  if (const auto* join = plan->as<Join>()) return unnest_join(plan, *join);
  if (const auto* set = plan->as<SetOp>()) return unnest_set(plan, *set);
  if (const auto* limit = plan->as<Limit>()) return unnest_limit(plan, *limit);
  if (const auto* distinct = plan->as<DistinctOn>()) return unnest_distinct(plan, *distinct);
  if (const auto* values = plan->as<Values>()) return unnest(values_as_projections(*values, context_));
  if (plan->as<With>() != nullptr && !is_correlated(plan->inputs[0])) {
    auto body = unnest(plan->inputs[1]);
    if (body) body->plan = make_plan(plan->op, {plan->inputs[0], body->plan});
    return body;
  }
  if (const auto* aggregate = plan->as<Aggregate>()) {
    auto groups = group(plan);
    if (!groups || !aggregate->keys.empty()) return groups;
    Unnested total = domain();
    total.plan = join_groups(total.plan, total.domain, *aggregate, *groups);
    return total;
  }
  return plan->inputs.size() == 1 ? unnest_unary(plan) : std::nullopt;
}

std::optional<Unnested> Unnester::unnest_unary(const Plan& plan) {
  auto input = unnest(plan->input());
  if (!input) return std::nullopt;
  if (const auto* filter = plan->as<Filter>()) {
    std::vector<Expr> staying;
    for (const Expr& term : conjuncts(filter->predicate)) {
      const bool rises = input->domain.empty() && is_correlated(term);
      (rises ? input->predicates : staying).push_back(substitute(term, input->domain));
    }
    input->plan = filtered(input->plan, conjunction(staying));
    return input;
  }
  if (input->domain.empty() && intersects(columns_read(plan->op), correlated_ids_)) bind_to_domain(*input);
  const std::vector<Column> columns = plan->as<Window>() != nullptr ? partition(*input) : std::vector<Column>();
  Operator op = map_expressions(plan->op, [&](const Expr& expr) { return substitute(expr, input->domain); });
  if (auto* window = std::get_if<Window>(&op))
    window->partition.insert(window->partition.end(), columns.begin(), columns.end());
  if (auto* project = std::get_if<Project>(&op)) {
    ColumnSet wanted = columns_read(conjunction(input->predicates));
    for (const Column column : plan->output) wanted.erase(column.id);
    for (const Column column : input->plan->output) {
      if (wanted.contains(column.id)) project->columns.push_back({column, column_ref(column)});
    }
  }
  input->plan = make_plan(std::move(op), {input->plan});
  return input;
}

std::optional<Unnested> Unnester::unnest_distinct(const Plan& plan, DistinctOn distinct) {
  // The order that picks each row is made again above any join with the domain.
  std::vector<SortKey> order;
  auto input = unnest(without_order(plan->input(), order));
  if (!input) return std::nullopt;
  for (const Column column : partition(*input)) distinct.keys.push_back(column);
  input->plan = make_plan(std::move(distinct), {order.empty() ? input->plan : make_plan(Sort{order}, {input->plan})});
  return input;
}

// The aggregate, with one set of groups for each outer row that has input.
std::optional<Unnested> Unnester::group(const Plan& plan) {
  const auto& aggregate = *plan->as<Aggregate>();
  const auto is_hypothetical = [](const AggregateCall& call) { return call.function->has(Hypothetical); };
  if (!aggregate.grouping_sets.empty() ||
      std::any_of(aggregate.calls.begin(), aggregate.calls.end(), is_hypothetical)) {
    return std::nullopt;
  }
  std::vector<SortKey> order;
  auto input = unnest(without_order(plan->input(), order));
  if (!input) return std::nullopt;
  if (input->domain.empty() && intersects(columns_read(plan->op), correlated_ids_)) bind_to_domain(*input);
  const std::vector<Column> columns = partition(*input);
  auto grouped =
      std::get<Aggregate>(map_expressions(plan->op, [&](const Expr& expr) { return substitute(expr, input->domain); }));
  const ColumnSet given = ids_of(plan->output);
  for (const Column column : columns) {
    if (!given.contains(column.id)) grouped.keys.push_back({column, column_ref(column)});
  }
  for (AggregateCall& call : grouped.calls) {
    if (call.function->has(OrderSensitive) && call.order.empty() && !call.distinct) call.order = order;
  }
  input->plan = make_plan(std::move(grouped), {input->plan});
  return input;
}

// A row of `rows` without a group gets what the aggregates give for no rows, such as a count of 0.
Plan Unnester::join_groups(const Plan& rows, const Substitution& outer_columns, const Aggregate& total,
                           Unnested groups) {
  auto grouped = *groups.plan->as<Aggregate>();
  std::vector<Assignment> results;
  for (std::size_t i = 0; i < total.calls.size(); ++i) {
    const Value for_no_rows = result_for_no_rows(total.calls[i], context_.request.session);
    if (for_no_rows.is_null()) continue;
    const Column result = total.calls[i].result;
    grouped.calls[i].result = context_.columns.copy_of(result);
    results.push_back({result, coalesce({column_ref(grouped.calls[i].result), constant(for_no_rows)}, result.type)});
  }
  const Plan right = make_plan(std::move(grouped), groups.plan->inputs);
  return extended(joined(JoinKind::Left, rows, right, substitute(conjunction(groups.predicates), outer_columns)),
                  results);
}

std::optional<Plan> Unnester::join_total(const Plan& aggregate) {
  const auto groups = group(aggregate);
  if (!groups) return std::nullopt;
  return join_groups(outer(), {}, *aggregate->as<Aggregate>(), *groups);
}

std::optional<Unnested> Unnester::unnest_join(const Plan& plan, Join join) {
  if (join.lateral || join.kind == JoinKind::Full) return std::nullopt;
  auto left = unnest(plan->inputs[0]);
  const auto right = unnest(plan->inputs[1]);
  if (!left || !right) return std::nullopt;
  std::vector<Expr> terms = conjuncts(join.condition);
  terms.insert(terms.end(), right->predicates.begin(), right->predicates.end());

  // Two sides that are tied only through the outer row would be left as a cross product.
  const auto correlates = [&](const Expr& term) { return is_correlated(term); };
  if (!left->predicates.empty() && !terms.empty() && left->domain.empty() &&
      std::all_of(terms.begin(), terms.end(), correlates))
    bind_to_domain(*left);
  if (join.kind == JoinKind::Inner && left->domain.empty()) {
    const auto rising =
        std::stable_partition(terms.begin(), terms.end(), [&](const Expr& term) { return !is_correlated(term); });
    left->predicates.insert(left->predicates.end(), rising, terms.end());
    terms.erase(rising, terms.end());
  }
  join.condition = conjunction(terms);
  if (left->domain.empty() && intersects(columns_read(join), correlated_ids_)) bind_to_domain(*left);
  left->plan = make_plan(map_expressions(join, [&](const Expr& expr) { return substitute(expr, left->domain); }),
                         {left->plan, right->plan});
  return left;
}

std::optional<Unnested> Unnester::unnest_set(const Plan& plan, SetOp set) {
  Unnested result;
  std::vector<Plan> inputs;
  for (const Plan& branch : plan->inputs) {
    auto input = unnest(branch);
    if (!input) return std::nullopt;
    if (input->domain.empty()) bind_to_domain(*input);
    for (const Expr& predicate : input->predicates) {
      const Column column = column_of(predicate->arguments[0]);
      set.input_columns[inputs.size()].push_back(column);
      if (!inputs.empty()) continue;
      const Expr& outer_value = predicate->arguments[1];
      set.columns.push_back(context_.columns.copy_of(column));
      result.predicates.push_back(comparison(CompareOp::NotDistinct, column_ref(set.columns.back()), outer_value));
      if (outer_value->kind == ExprKind::Column)
        result.domain.emplace(outer_value->index, column_ref(set.columns.back()));
    }
    inputs.push_back(input->plan);
  }
  result.plan = make_plan(std::move(set), std::move(inputs));
  return result;
}

// Numbers the rows of each outer row, and keeps those within the limit.
std::optional<Unnested> Unnester::unnest_limit(const Plan& plan, const Limit& limit) {
  const auto last = rows_needed(limit);
  if (!last) return std::nullopt;
  std::vector<SortKey> order;
  auto input = unnest(without_order(plan->input(), order));
  if (!input) return std::nullopt;
  const Column number = context_.columns.make(types::Int8, "row_number");
  std::vector<Column> columns = partition(*input);
  input->plan =
      make_plan(Window{std::move(columns), order, {{number, find_function("row_number", {})}}}, {input->plan});
  std::vector<Expr> within = {comparison(CompareOp::LessEqual, column_ref(number), constant(Value::integer(*last)))};
  if (limit.offset) within.push_back(comparison(CompareOp::Greater, column_ref(number), limit.offset));
  input->plan = filtered(input->plan, conjunction(within));
  if (!order.empty()) input->plan = make_plan(Sort{order}, {input->plan});
  return input;
}

}  // namespace sluice
