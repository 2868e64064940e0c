// Before: Aggregate[b.name; sum(a.x)](Join[a.k = b.k](a, b))
// After:  Aggregate[b.name; sum(s)](Join[a.k = b.k](Aggregate[a.k; s := sum(a.x)](a), b))
// The big side is folded at its source, so that groups travel instead of rows.
// Must not fire on: a sum over the other side, which would count each group once; an argument that can fail on rows
// that the join would have dropped; keys whose equal values differ, as 1.5 and 1.50 do.

#include <algorithm>

#include "algebra/properties.h"
#include "core/compare.h"
#include "functions/registry.h"
#include "planner/placement/alternatives.h"

namespace sluice {
namespace {

bool ignores_duplicates(const AggregateCall& call) {
  const std::string_view name = call.function->name;
  return call.distinct || name == "min" || name == "max" || name == "bool_and" || name == "bool_or";
}

// The aggregate that combines a call's partial results, or null.
const Function* combiner_of(const AggregateCall& call) {
  const std::string_view name = call.function->name;
  if (call.distinct || !call.order.empty()) return nullptr;
  if (name == "count") return find_function("sum_counts", {types::Int8});
  if (name == "sum") return find_function(call.result.type.is(TypeId::Int8) ? "sum_int8" : "sum", {call.result.type});
  return ignores_duplicates(call) ? call.function : nullptr;
}

Expr inputs_of(const AggregateCall& call) {
  std::vector<Expr> inputs = call.arguments;
  if (call.filter) inputs.push_back(call.filter);
  return make_expr({ExprKind::And, types::Bool, std::move(inputs)});
}

// Overflow aside, which real data does not come near.
bool fails_on_some_values(const Expr& expr) {
  return contains(expr, [](const Expr& node) {
    if (node->kind == ExprKind::Cast) return is_string(node->arguments[0]->type) && !is_string(node->type);
    const std::string_view name = node->function != nullptr ? node->function->name : "+";
    return name == "/" || name == "%" || name == "ln" || name == "log" || name == "sqrt" || is_volatile(node);
  });
}

class EagerAggregation {
 public:
  EagerAggregation(const Aggregate& aggregate, const JoinGraph& graph, Relations early, RewriteContext& context)
      : upper_(aggregate),
        graph_(graph),
        early_(early),
        context_(context),
        is_padded_(graph.is_lone_attachment(early)) {}

  Plan build(Estimator& estimator) {
    constexpr double kLeastReduction = 0.7;
    const Plan input = graph_.assemble(graph_.parts_of(early_));
    own_ = ids_of(input->output);
    not_null_ = not_null_columns(input);
    if (!split_calls()) return nullptr;
    split_keys();
    if (!add_join_keys(input)) return nullptr;
    // Without keys it would give a row even for no input.
    if (lower_.keys.empty()) return nullptr;
    const Plan groups = make_plan(lower_, {input});
    if (estimator.of(groups).rows > kLeastReduction * estimator.of(input).rows) return nullptr;
    std::vector<JoinGraph::Part> parts = graph_.parts_of(graph_.all() & ~early_);
    parts.emplace_back(early_, groups);
    return make_plan(upper_, {graph_.assemble(std::move(parts))});
  }

 private:
  bool is_own(const Expr& expr) const {
    return is_subset(columns_read(expr), own_) && !fails_on_some_values(expr) &&
           (!is_padded_ || is_null_without(expr, own_));
  }

  bool split_calls() {
    for (AggregateCall& call : upper_.calls) {
      const Function* combiner = combiner_of(call);
      const bool counts_rows = call.arguments.empty() && !call.filter;
      const bool can_go = counts_rows || (std::all_of(call.arguments.begin(), call.arguments.end(),
                                                      [&](const Expr& argument) { return is_own(argument); }) &&
                                          (!call.filter || is_own(call.filter)));
      if (combiner == nullptr || !can_go) {
        if (!ignores_duplicates(call)) return false;
        continue;
      }
      AggregateCall partial = call;
      partial.result = context_.columns.copy_of(call.result);
      if (partial.function->name == "count" && !call.arguments.empty() && is_never_null(call.arguments[0], not_null_)) {
        partial.function = find_function("count", {});
        partial.arguments.clear();
      }
      lower_.calls.push_back(partial);
      Expr value = column_ref(partial.result);
      if (counts_rows && is_padded_) value = coalesce({value, constant(Value::integer(1))}, types::Int8);
      call = {call.result, combiner, {value}};
    }
    return true;
  }

  void split_keys() {
    for (Assignment& key : upper_.keys) {
      if (key.value->kind == ExprKind::Column || is_fixed(key.value) || !is_own(key.value)) continue;
      lower_.keys.push_back({context_.columns.copy_of(key.column), key.value});
      key.value = column_ref(lower_.keys.back().column);
    }
  }

  bool add_join_keys(const Plan& input) {
    ColumnSet read = columns_read(upper_);
    for (const JoinGraph::Predicate& predicate : graph_.predicates()) {
      if (is_padded_ || !includes(early_, predicate.reads)) read.merge(columns_read(predicate.expr));
    }
    for (const std::size_t i : members_of(graph_.all() & (is_padded_ ? graph_.all() : ~early_))) {
      read.merge(columns_read(graph_.relations()[i].join));
    }
    for (const Column column : columns_among(input->output, read)) {
      if (!has_ordering(column.type) || has_equal_variants(column.type)) return false;
      lower_.keys.push_back({column, column_ref(column)});
    }
    return true;
  }

  Aggregate upper_;
  Aggregate lower_;
  const JoinGraph& graph_;
  Relations early_;
  RewriteContext& context_;
  bool is_padded_;
  ColumnSet own_;
  ColumnSet not_null_;
};

// The relations whose values are summed, or else the largest; then those with their neighbours at the same source.
std::vector<Relations> candidate_sets(const Aggregate& aggregate, const JoinGraph& graph) {
  const auto& relations = graph.relations();
  Relations core = 0;
  for (const AggregateCall& call : aggregate.calls) {
    if (!ignores_duplicates(call)) core |= graph.relations_read(inputs_of(call));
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
  constexpr double kFewestRows = 200;
  if (!is_join_region(plan->input())) return {};
  const Plan split = split_averages(plan, placer.context());
  const Aggregate& aggregate = *(split ? split->input() : plan)->as<Aggregate>();
  const JoinGraph& graph = placer.estimator().graph_of(plan->input());
  if (!aggregate.grouping_sets.empty()) return {};
  std::vector<Plan> plans;
  for (const Relations early : candidate_sets(aggregate, graph)) {
    if (graph.rows(early) < kFewestRows && !graph.estimate().guessed) continue;
    if (const Plan eager = EagerAggregation(aggregate, graph, early, placer.context()).build(placer.estimator())) {
      plans.push_back(split ? with_inputs(split, {eager}) : eager);
    }
  }
  return plans;
}

}  // namespace sluice
