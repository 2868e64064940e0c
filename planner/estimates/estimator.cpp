#include "planner/estimates/estimator.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "algebra/properties.h"
#include "functions/function.h"
#include "planner/estimates/join_graph.h"
#include "planner/estimates/key_domains.h"
#include "planner/estimates/sizes.h"
#include "planner/inspection.h"

namespace sluice {
namespace {

constexpr double kUnknownTableRows = 100'000;
constexpr double kLocalTableRows = 1000;
constexpr double kRowsPerSetCall = 100;
constexpr double kRecursionRounds = 10;
// A scan that was stopped for giving too many rows is taken to have this many times more.
constexpr double kUnseenFactor = 50;

ColumnEstimate unknown_column(Type type, double rows) {
  const double distinct = type.is(TypeId::Bool) ? 2 : std::max(rows / 10, std::min(rows, 100.0));
  return {.domain = distinct, .distinct = distinct, .width = default_width(type)};
}

void add_unknown_columns(Estimate& estimate, const std::vector<Column>& columns) {
  for (const Column column : columns) estimate.columns.emplace(column.id, unknown_column(column.type, estimate.rows));
}

// Columns are seldom independent, so each further one adds less.
double count_groups(std::vector<double> distinct, double rows) {
  std::sort(distinct.rbegin(), distinct.rend());
  if (distinct.empty() || distinct[0] >= rows) return distinct.empty() ? 1 : rows;
  double combinations = 1;
  double weight = 1;
  for (std::size_t i = 0; i < distinct.size(); ++i) {
    combinations *= std::pow(distinct[i], weight);
    if (i > 0) weight /= 2;
  }
  return std::max(distinct[0], combinations * -std::expm1(-rows / combinations));
}

double rows_of_call(const SetCall& call) {
  const auto is_known = [](const Expr& bound) { return bound->kind == ExprKind::Constant && is_integer(bound->type); };
  const auto& bounds = call.arguments;
  if (call.function->name != "generate_series" || !is_known(bounds[0]) || !is_known(bounds[1])) return kRowsPerSetCall;
  return std::abs(static_cast<double>(bounds[1]->value.as<std::int64_t>()) -
                  static_cast<double>(bounds[0]->value.as<std::int64_t>())) +
         1;
}

}  // namespace

Estimate estimate_scan(const Scan& scan) {
  const Table& table = *scan.table;
  const TableStatistics* statistics = table.statistics.get();
  Estimate estimate;
  estimate.guessed = statistics == nullptr || !statistics->rows;
  estimate.set_rows(estimate.guessed ? (table.source ? kUnknownTableRows : kLocalTableRows) : *statistics->rows);
  for (std::size_t i = 0; i < scan.columns.size(); ++i) {
    const int position = scan.positions[i];
    ColumnEstimate column = unknown_column(scan.columns[i].type, estimate.rows);
    std::optional<double> distinct;
    if (statistics != nullptr && !statistics->columns.empty()) {
      column.statistics = &statistics->columns[position];
      column.table = statistics;
      column.null_fraction = column.statistics->null_fraction.value_or(0);
      column.width = column.statistics->width.value_or(column.width);
      distinct = column.statistics->distinct;
    }
    const auto is_its_key = [&](const Index& index) { return index.unique && index.columns == std::vector{position}; };
    if (std::any_of(table.indexes.begin(), table.indexes.end(), is_its_key)) distinct = estimate.rows;
    column.guessed = !distinct;
    if (distinct) column.domain = column.distinct = std::clamp(*distinct, 1.0, estimate.rows);
    estimate.columns.emplace(scan.columns[i].id, column);
  }
  return estimate;
}

Estimator::Estimator(const Bindings& bindings, bool uses_samples, std::span<const RowsSeen> rows_seen)
    : context_{bindings, uses_samples}, rows_seen_(rows_seen) {}

Estimator::~Estimator() = default;

const Estimate& Estimator::of(const Plan& plan) {
  if (const auto known = estimates_.find(plan); known != estimates_.end()) return known->second;
  Estimate estimate = compute(plan);
  add_unknown_columns(estimate, plan->output);
  return estimates_.emplace(plan, std::move(estimate)).first->second;
}

const JoinGraph& Estimator::graph_of(const Plan& plan) {
  if (const auto known = graphs_.find(plan); known != graphs_.end()) return *known->second;
  auto graph = std::make_unique<JoinGraph>(plan, *this);
  return *graphs_.emplace(plan, std::move(graph)).first->second;
}

const RowsSeen* Estimator::seen_of(const Scan* scan) const {
  const auto found = std::find_if(rows_seen_.begin(), rows_seen_.end(), [&](const RowsSeen& seen) {
    return scan != nullptr && seen.table == scan->table->oid && seen.item == scan->item;
  });
  return found == rows_seen_.end() ? nullptr : &*found;
}

Estimate Estimator::of_scan(const Scan& scan) const {
  Estimate estimate = estimate_scan(scan);
  const RowsSeen* seen = seen_of(&scan);
  if (seen == nullptr || estimate.rows >= seen->rows) return estimate;
  // The table has outgrown its statistics, so nothing in them is believed.
  auto table = std::make_shared<Table>(*scan.table);
  table->statistics = std::make_shared<TableStatistics>(TableStatistics{seen->rows * kUnseenFactor, {}, {}, {}, {}});
  estimate = estimate_scan({table, scan.alias, scan.columns, scan.positions});
  estimate.guessed = true;
  return estimate;
}

Estimate Estimator::of_filtered(const Plan& input, const Expr& predicate) {
  const RowsSeen* seen = seen_of(input->as<Scan>());
  Estimate estimate = of_filter(of(input), predicate);
  if (input->as<Scan>() != nullptr) {
    const Locality locality = locality_of(predicate, estimate);
    for (auto& [id, column] : estimate.columns) column.locality = locality;
  }
  if (seen == nullptr) return estimate;
  std::vector<Expr> key_filters = conjuncts(predicate);
  std::erase_if(key_filters, [](const Expr& term) { return !is_key_filter(term); });
  Estimate least = of_filter(of(input), conjunction(key_filters));
  least.set_rows(least.rows * std::min(seen->rows * kUnseenFactor / of(input).rows, 1.0));
  least.guessed = true;
  return least.rows > estimate.rows ? least : estimate;
}

Estimate Estimator::of_filter(const Estimate& input, const Expr& predicate) const {
  Estimate estimate = input;
  std::map<ColumnId, std::vector<Expr>> by_column;
  for (const Expr& term : conjuncts(predicate)) {
    const ColumnSet read = columns_read(term);
    if (read.size() == 1 && input.columns.contains(*read.begin())) by_column[*read.begin()].push_back(term);
    for (const ColumnId id : read) {
      if (input.columns.contains(id) && input.columns.at(id).guessed) estimate.guessed = true;
    }
  }
  for (const auto& [id, terms] : by_column) {
    const double share = selectivity(conjunction(terms), input, context_);
    ColumnEstimate& column = estimate.columns.at(id);
    column.domain = std::max(column.domain * share, 1.0);
    column.distinct = std::min(column.distinct, column.domain);
  }
  estimate.set_rows(input.rows * selectivity(predicate, input, context_));
  return estimate;
}

// For the joins that are not reordered.
Estimate Estimator::of_join(const Plan& plan, const Join& join) {
  Estimate estimate = of(plan->inputs[0]);
  const double left_rows = estimate.rows;
  const Estimate& right = of(plan->inputs[1]);
  estimate.columns.insert(right.columns.begin(), right.columns.end());
  estimate.guessed = estimate.guessed || right.guessed;
  const double matches = left_rows * right.rows * selectivity(join.condition, estimate, context_);
  switch (join.kind) {
    case JoinKind::Inner: estimate.set_rows(matches); break;
    case JoinKind::Left: estimate.set_rows(std::max(matches, left_rows)); break;
    case JoinKind::Full: estimate.set_rows(std::max({matches, left_rows, right.rows})); break;
    case JoinKind::Semi:
    case JoinKind::Anti: estimate.set_rows(left_rows / 2); break;
    default: break;
  }
  return estimate;
}

Estimate Estimator::of_aggregate(const Estimate& input, const Aggregate& aggregate) const {
  Estimate estimate{.guessed = input.guessed, .columns = {}};
  std::vector<double> distinct;
  for (const auto& [column, value] : aggregate.keys) {
    distinct.push_back(
        estimate.columns.emplace(column.id, estimate_value(value, input, context_)).first->second.distinct);
  }
  double groups = aggregate.grouping_sets.empty() ? count_groups(distinct, input.rows) : 0;
  std::vector<Expr> keys;
  for_each_expression(Aggregate{aggregate.keys}, [&](const Expr& key) { keys.push_back(key); });
  if (const auto together = distinct_together(keys, input)) groups = std::min(groups, *together);
  for (const std::vector<int>& set : aggregate.grouping_sets) {
    std::vector<double> part;
    part.reserve(set.size());
    for (const int key : set) part.push_back(distinct[key]);
    groups += count_groups(part, input.rows);
  }
  estimate.set_rows(groups);
  for (const AggregateCall& call : aggregate.calls) {
    estimate.columns[call.result.id] = {.domain = groups,
                                        .distinct = call.function->name == "count" ? std::sqrt(groups) : groups,
                                        .width = default_width(call.result.type)};
  }
  return estimate;
}

Estimate Estimator::of_set(const Plan& plan, const SetOp& set) {
  Estimate estimate;
  double rows = 0;
  for (std::size_t branch = 0; branch < (set.kind == SetOpKind::Union ? plan->inputs.size() : 1); ++branch) {
    const Estimate& input = of(plan->inputs[branch]);
    rows += input.rows;
    estimate.guessed = estimate.guessed || input.guessed;
    for (std::size_t i = 0; i < set.columns.size(); ++i) {
      const ColumnEstimate& fed = input.columns.at(set.input_columns[branch][i].id);
      const auto [entry, is_first] = estimate.columns.emplace(set.columns[i].id, fed);
      if (is_first) continue;
      entry->second.distinct += fed.distinct;
      entry->second.domain = std::max({entry->second.domain, fed.domain, entry->second.distinct});
    }
  }
  estimate.set_rows(set.kind == SetOpKind::Union ? rows : rows / 2);
  return estimate;
}

Estimate Estimator::of_shared_scan(const SharedScan& scan) {
  const Estimate& shared = shared_.at(scan.handle);
  Estimate estimate{shared.rows, shared.guessed, {}};
  for (std::size_t i = 0; i < scan.columns.size(); ++i) {
    const auto found = shared.columns.find(scan.shared_columns[i].id);
    if (found != shared.columns.end()) estimate.columns.emplace(scan.columns[i].id, found->second);
  }
  return estimate;
}

Estimate Estimator::of_values(const Values& values) {
  return {std::max(static_cast<double>(values.rows.size()), 1.0), false, {}};
}

Estimate Estimator::of_project(const Estimate& input, const Project& project) const {
  Estimate estimate{input.rows, input.guessed, {}};
  for (const auto& [column, value] : project.columns)
    estimate.columns[column.id] = estimate_value(value, input, context_);
  return estimate;
}

Estimate Estimator::of_with(const Plan& plan, const With& with) {
  Estimate& shared = shared_[with.handle] = of(plan->input());
  if (with.blocks) shared.set_rows(static_cast<double>(with.blocks->first_rows));
  return of(plan->inputs[1]);
}

Estimate Estimator::of_recursion(const Plan& plan, const Recursion& recursion) {
  const double seed = of(plan->input()).rows;
  shared_[recursion.handle] = {seed, true, {}};
  return {seed + kRecursionRounds * of(plan->inputs[1]).rows, true, {}};
}

Estimate Estimator::compute(const Plan& plan) {
  if (is_join_region(plan)) return graph_of(plan).estimate();
  if (const auto* scan = plan->as<Scan>()) return of_scan(*scan);
  if (const auto* values = plan->as<Values>()) return of_values(*values);
  if (const auto* scan = plan->as<SharedScan>()) return of_shared_scan(*scan);
  if (const auto* join = plan->as<Join>()) return of_join(plan, *join);
  if (const auto* set = plan->as<SetOp>()) return of_set(plan, *set);
  if (const auto* with = plan->as<With>()) return of_with(plan, *with);
  if (const auto* recursion = plan->as<Recursion>()) return of_recursion(plan, *recursion);
  if (const auto* filter = plan->as<Filter>()) return of_filtered(plan->input(), filter->predicate);
  if (const auto* project = plan->as<Project>()) return of_project(of(plan->input()), *project);
  if (const auto* aggregate = plan->as<Aggregate>()) return of_aggregate(of(plan->input()), *aggregate);

  // The other operators keep their input's columns.
  Estimate estimate = of(plan->input());
  if (const auto* limit = plan->as<Limit>()) {
    if (const auto count = constant_count(limit->count))
      estimate.set_rows(std::min(estimate.rows, static_cast<double>(*count)));
  } else if (const auto* distinct = plan->as<DistinctOn>()) {
    estimate.set_rows(of_aggregate(estimate, {passed_on(distinct->keys)}).rows);
  } else if (const auto* expand = plan->as<Expand>()) {
    estimate.set_rows(estimate.rows * rows_of_call(expand->calls[0]));
    estimate.guessed = true;
  }
  return estimate;
}

}  // namespace sluice
