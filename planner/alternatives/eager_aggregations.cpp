// Before: Aggregate[b.name; sum(a.x)](Join[a.k = b.k](a, b))
// After:  Aggregate[b.name; sum(s)](Join[a.k = b.k](Aggregate[a.k; s := sum(a.x)](a), b))
// The big side is folded at its source, so that groups travel instead of rows. Likewise each branch of a UNION ALL, and
// a table whose source cannot compute the keys but can group by the columns that they come from.
// Must not fire: where split_aggregate() refuses; on a join's side without keys, which would give a row for no input.

#include <algorithm>

#include "planner/alternatives/alternatives.h"
#include "planner/alternatives/partial_aggregation.h"

namespace sluice {
namespace {

bool is_union(const Plan& plan) { return plan->as<SetOp>() != nullptr && plan->as<SetOp>()->kind == SetOpKind::Union; }

// Null unless it leaves clearly fewer rows.
Plan groups_of(const Aggregate& lower, const Plan& input, Estimator& estimator) {
  constexpr double kFewestRows = 200;
  constexpr double kLeastReduction = 0.7;
  const Plan groups = make_plan(lower, {input});
  const double rows = estimator.of(input).rows;
  return rows >= kFewestRows && estimator.of(groups).rows < kLeastReduction * rows ? groups : nullptr;
}

Plan below_joins(const Aggregate& aggregate, const JoinGraph& graph, Relations early, Placer& placer) {
  AggregationPart part{graph.assemble(graph.parts_of(early)), {}, graph.is_lone_attachment(early)};
  for (const JoinGraph::Predicate& predicate : graph.predicates()) {
    if (part.is_padded || !includes(early, predicate.reads)) part.read_between.merge(columns_read(predicate.expr));
  }
  for (const std::size_t i : members_of(part.is_padded ? graph.all() : graph.all() & ~early)) {
    part.read_between.merge(columns_read(graph.relations()[i].join));
  }
  // Keys are computed early if the source can do that.
  for (const bool computes_keys : {true, false}) {
    part.computes_keys = computes_keys;
    const auto steps = split_aggregate(aggregate, part, placer.context().columns);
    const Plan groups =
        steps && !steps->lower.keys.empty() ? groups_of(steps->lower, part.input, placer.estimator()) : nullptr;
    if (!groups) return nullptr;
    // Placed first, so that the groups of a union get alternatives of their own.
    if (placer.place(groups, ids_of(groups->output)).remotes.empty() && !is_union(part.input)) continue;
    std::vector<JoinGraph::Part> parts = graph.parts_of(graph.all() & ~early);
    parts.emplace_back(early, groups);
    return make_plan(steps->upper, {graph.assemble(std::move(parts))});
  }
  return nullptr;
}

Plan by_bare_columns(const Aggregate& aggregate, const Plan& input, Placer& placer) {
  const auto steps = split_aggregate(aggregate, {input, {}, false, false}, placer.context().columns);
  if (!steps || steps->lower.keys.empty()) return nullptr;
  const auto is_computed = [](const Assignment& key) { return key.value->kind != ExprKind::Column; };
  const bool changes_keys = steps->lower.keys.size() != aggregate.keys.size() ||
                            std::any_of(aggregate.keys.begin(), aggregate.keys.end(), is_computed);
  const Plan groups = changes_keys ? groups_of(steps->lower, input, placer.estimator()) : nullptr;
  return groups ? make_plan(steps->upper, {groups}) : nullptr;
}

Plan below_union(const Aggregate& aggregate, const Plan& input, Placer& placer) {
  ColumnFactory& columns = placer.context().columns;
  const auto steps = split_aggregate(aggregate, {input, {}}, columns);
  const Plan groups = steps ? groups_of(steps->lower, input, placer.estimator()) : nullptr;
  if (!groups || groups->output.empty()) return nullptr;
  SetOp all{SetOpKind::Union, true, groups->output, {}};
  std::vector<Plan> branches;
  for (const Plan& branch : input->inputs) {
    const Substitution fed = substitution_of(*input->as<SetOp>(), branches.size());
    auto own =
        std::get<Aggregate>(map_expressions(steps->lower, [&](const Expr& expr) { return substitute(expr, fed); }));
    for (Assignment& key : own.keys) key.column = columns.copy_of(key.column);
    for (AggregateCall& call : own.calls) call.result = columns.copy_of(call.result);
    branches.push_back(pull_up_projections(make_plan(std::move(own), {branch}), placer.context()));
    all.input_columns.push_back(branches.back()->output);
  }
  return make_plan(steps->upper, {make_plan(std::move(all), std::move(branches))});
}

// The relations whose values are summed, or else the largest; then those with their neighbours at the same source.
std::vector<Relations> candidate_sets(const Aggregate& aggregate, const JoinGraph& graph) {
  const auto& relations = graph.relations();
  Relations core = 0;
  for (const AggregateCall& call : aggregate.calls) {
    if (ignores_duplicates(call)) continue;
    for (const Expr& measure : measures_of(call)) core |= graph.relations_read(measure);
  }
  if (core == 0) {
    const auto weight = [](const JoinGraph::Relation& relation) {
      return relation.is_attached() && relation.join.kind != JoinKind::Left ? 0 : relation.rows;
    };
    core = only(std::max_element(relations.begin(), relations.end(),
                                 [&](const auto& a, const auto& b) { return weight(a) < weight(b); }) -
                relations.begin());
  }
  if (graph.is_lone_attachment(core))
    return relations[first_of(core)].join.kind == JoinKind::Left ? std::vector{core} : std::vector<Relations>();
  if (is_single(core) && is_union(relations[first_of(core)].plan)) return {core};

  const auto source_of = [&](std::size_t i) { return only_source(relations[i].plan); };
  const Source* source = source_of(first_of(core));
  Relations wide = 0;
  for (const std::size_t i : members_of(core)) {
    if (source == nullptr || source_of(i) != source || relations[i].is_attached()) return {};
    wide |= only(i);
  }
  for (Relations before = 0; before != wide;) {
    before = wide;
    for (const std::size_t i : members_of(graph.all() & ~wide)) {
      if (source_of(i) == source && graph.is_connected(wide, only(i))) wide |= only(i);
    }
  }
  std::vector<Relations> sets = {core};
  if (wide != core) sets.push_back(wide);
  std::erase(sets, graph.all());
  return sets;
}

}  // namespace

std::vector<Plan> eager_aggregations(const Plan& plan, Placer& placer) {
  const Plan split = split_averages(plan, placer.context());
  const Aggregate& aggregate = *(split ? split->input() : plan)->as<Aggregate>();
  const Plan& input = plan->input();
  std::vector<Plan> plans;
  if (only_source(input) != nullptr) plans.push_back(by_bare_columns(aggregate, input, placer));
  if (is_union(input)) plans.push_back(below_union(aggregate, input, placer));
  if (is_join_region(input)) {
    const JoinGraph& graph = placer.estimator().graph_of(input);
    for (const Relations early : candidate_sets(aggregate, graph))
      plans.push_back(below_joins(aggregate, graph, early, placer));
  }
  std::erase(plans, nullptr);
  for (Plan& eager : plans) eager = split ? with_inputs(split, {eager}) : eager;
  return plans;
}

}  // namespace sluice
