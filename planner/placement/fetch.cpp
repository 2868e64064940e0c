// The cost and the step of asking a source for a fragment's rows.

#include <algorithm>
#include <cmath>

#include "algebra/describe.h"
#include "algebra/properties.h"
#include "catalog/native_query.h"
#include "planner/estimates/required_filters.h"
#include "planner/placement/admitted_keys.h"
#include "planner/placement/placer.h"
#include "planner/trino/join_distribution.h"

namespace sluice {
namespace {

// One for each feed.
std::vector<Expr> key_filters_of(const Plan& fragment) {
  std::vector<Expr> filters;
  for_each_node(fragment, [&](const Plan& node) {
    for (const Expr& term : filter_terms(node)) {
      const auto is_same_feed = [&](const Expr& other) { return other->index == term->index; };
      if (is_key_filter(term) && std::ranges::none_of(filters, is_same_feed)) filters.push_back(term);
    }
  });
  return filters;
}

bool is_ordered(const Plan& fragment) {
  if (fragment->as<Sort>() != nullptr) return true;
  const bool keeps_order = fragment->as<Project>() != nullptr || fragment->as<Limit>() != nullptr ||
                           fragment->as<Filter>() != nullptr || fragment->as<DistinctOn>() != nullptr;
  return keeps_order && is_ordered(fragment->input());
}

bool has_only_constants(const Plan& fragment) {
  return !contains_node(fragment, [&](const Plan& node) {
    bool found = false;
    for_each_expression(node->op, [&](const Expr& expr) { found = found || contains(expr, varies_between_runs); });
    return found;
  });
}

// Shared rows are held in memory, where they would otherwise stream.
bool is_worth_sharing(const PhysicalNode& scan) {
  constexpr double kLeastCost = 500;
  constexpr double kMostValues = 5'000'000;
  return scan.cost > kLeastCost && scan.rows * static_cast<double>(scan.output.size()) < kMostValues &&
         !scan.as<SourceScan>()->ordered;
}

void check_required_filters(const Plan& plan) {
  const Scan* scan = filtered_scan(plan);
  if (scan == nullptr) {
    for (const Plan& input : plan->inputs) check_required_filters(input);
  } else if (const auto missing = missing_filter(plan)) {
    throw SqlError(SqlState::FeatureNotSupported, "table {} of source {} cannot be read without a filter on {}",
                   quoted(scan->table->name), quoted(scan->table->source->name), *missing)
        .with_hint("Compare the column with = or IN, or join it to a table that gives its values.");
  }
}

// Starting over wastes the work so far, so it is only for a scan that shows early that its estimate was far too low.
std::optional<RowsSeen> rows_that_refute(const Plan& fragment, double rows, double cost) {
  constexpr double kFactor = 20;
  constexpr double kFewestRows = 20'000;
  constexpr double kMostRows = 500'000;
  constexpr double kDearest = 300'000;
  const Scan* scan = filtered_scan(fragment);
  if (scan == nullptr || rows * kFactor > kMostRows || cost > kDearest || !outer_columns(fragment).empty())
    return std::nullopt;
  return RowsSeen{scan->table->oid, scan->item, std::max(rows * kFactor, kFewestRows)};
}

const Table& table_below(const Plan& plan) {
  return plan->inputs.empty() ? *plan->as<Scan>()->table : table_below(plan->input());
}

}  // namespace

TranslationResult Placer::translate_for(const Plan& fragment, const Source& source) const {
  return translate(fragment,
                   {source, context_.request.session, context_.request.parameters, context_.request.single_use});
}

Verdict Placer::check(const Expr& predicate, std::span<const Plan> inputs, const Source& source) const {
  if (is_volatile(predicate)) return {Fidelity::Refused, "it is volatile"};
  return check_predicate(predicate, inputs,
                         {source, context_.request.session, context_.request.parameters, context_.request.single_use});
}

Remote Placer::with_filter(Remote remote, const std::vector<Expr>& terms) {
  std::vector<Expr> exact;
  std::vector<Expr> superset;
  for (const Expr& term : terms) {
    const Verdict verdict = steering_.filter_pushdown ? check(term, {&remote.fragment, 1}, *remote.source)
                                                      : Verdict{Fidelity::Refused, "pushing filters is off"};
    if (verdict.exact()) exact.push_back(term);
    if (verdict.exact() || is_key_filter(term)) continue;
    const bool narrows = verdict.fidelity == Fidelity::Superset;
    if (narrows) superset.push_back(term);
    remote.residual.push_back(term);
    remote.reasons.push_back({remote.source->name, verdict.reason, describe(term, context_.columns), narrows});
  }
  remote.fragment = filtered(remote.fragment, conjunction(exact));
  if (!superset.empty()) remote.fragment = make_plan(Filter{conjunction(superset), true}, {remote.fragment});
  return remote;
}

double Placer::query_cost(const Source& source) const {
  // A measured round trip on one machine is mostly noise, which should not change plans.
  return profile_of(source).costs.query + 1000 * std::floor(source.round_trip_ms);
}

double Placer::transfer_cost(const Source& source, double rows, double columns, double bytes) {
  // A source a millisecond away is across a network, taken to carry a gigabit a second.
  constexpr double kNetworkByte = 0.008;
  constexpr double kFramingBytes = 4;
  const SourceCosts& costs = profile_of(source).costs;
  const double network = source.round_trip_ms >= 1 ? (bytes + kFramingBytes * (columns + 1)) * kNetworkByte : 0;
  return rows * (costs.row + columns * costs.column + bytes * costs.byte + network);
}

double Placer::keys_per_query(const Source& source) const {
  const auto own = static_cast<double>(profile_of(source).max_keys_per_query);
  return steering_.max_keys_per_query > 0 ? std::min(own, static_cast<double>(steering_.max_keys_per_query)) : own;
}

KeyUse Placer::plan_key_use(const Remote& remote, const Expr& filter, double source_cost) {
  constexpr double kAlwaysListed = 10'000;
  constexpr double kListedWithoutStatistics = 200'000;
  constexpr double kSafeMargin = 20;
  constexpr double kFewestKeysToSplit = 2000;
  constexpr double kLeastCostToSplit = 20'000;
  const FeedEstimate expected = estimator_.context().feeds.at(filter->index);
  const double per_query = keys_per_query(*remote.source);
  // Past about a third of all values, a list costs the source more than it saves.
  const double break_even = std::max(expected.keys / expected.selectivity / 3, expected.keys * 2);
  const double max_keys =
      std::max(break_even, estimator_.of(remote.fragment).guessed ? kListedWithoutStatistics : kAlwaysListed);
  // A branch of a set operation may lack the filter, and would then answer each chunk, or no keys, in full.
  const bool filters_every_row =
      !contains_node(remote.fragment, [](const Plan& node) { return node->as<SetOp>() != nullptr; });
  KeyUse use{.feed = filter->index,
             .max_keys = expected.max_keys.value_or(max_keys),
             .keys_per_query = static_cast<std::size_t>(per_query),
             .splittable = false,
             .empty_gives_no_rows = filters_every_row,
             .indexed = false};
  if (filters_every_row && has_required_filters(remote.fragment)) {
    use.max_keys = std::numeric_limits<double>::infinity();
    use.splittable = true;
    return use;
  }
  use.indexed = work_.finds_by_index(remote.fragment, filter->index);
  if (use.indexed) use.cost_per_key = source_cost / expected.keys;
  // Chunks need a transaction, which a quick lookup of a few keys should not pay for.
  const bool is_worth_splitting =
      use.indexed && (expected.keys > kFewestKeysToSplit || source_cost > kLeastCostToSplit);
  use.splittable = filters_every_row && (expected.keys * kSafeMargin > per_query || is_worth_splitting);
  return use;
}

SourceScan Placer::make_scan(const Remote& remote, std::shared_ptr<const Translation> translation, double cost) {
  constexpr double kDearestReusable = 2000;
  constexpr double kFewestRowsToSplit = 200'000;
  check_required_filters(remote.fragment);
  if (profile_of(*remote.source).takes_join_distribution)
    translation = with_join_distribution(std::move(translation), remote.fragment, context_.hints);
  SourceScan scan{remote.source, std::move(translation)};
  scan.source_cost = cost - query_cost(*remote.source);
  for (const Expr& filter : key_filters_of(remote.fragment)) {
    KeyUse use = plan_key_use(remote, filter, scan.source_cost);
    use.splittable = use.splittable && std::none_of(scan.key_uses.begin(), scan.key_uses.end(),
                                                    [](const KeyUse& other) { return other.splittable; });
    scan.key_uses.push_back(use);
    scan.key_uses.back().admits = admitted_keys(remote.fragment, use.feed, context_);
    used_feeds_.insert(use.feed);
  }
  scan.fragment = remote.fragment;
  scan.ordered = is_ordered(remote.fragment);
  if (steering_.may_replan && scan.key_uses.empty())
    scan.replan_after = rows_that_refute(remote.fragment, estimator_.of(remote.fragment).rows, scan.source_cost);
  scan.reusable = scan.source_cost < kDearestReusable && remote.shipped.empty();
  if (profile_of(*remote.source).splits_scans && scan.key_uses.empty() && !stops_early_ &&
      work_.is_full_scan(remote.fragment) && estimator_.of(remote.fragment).rows >= kFewestRowsToSplit) {
    const Table& table = table_below(remote.fragment);
    const bool has_pages =
        (table.kind == TableKind::Table || table.kind == TableKind::MaterializedView) && table.statistics;
    if (has_pages) scan.pages = static_cast<std::uint64_t>(table.statistics->pages.value_or(0));
  }
  return scan;
}

Option Placer::fetch(const Remote& remote, const ColumnSet& needed, std::string* refusal) {
  const Expr residual = conjunction(remote.residual);
  const std::vector<Column> output =
      is_native(*remote.source) ? remote.fragment->output
                                : columns_among(remote.fragment->output, united(needed, columns_read(residual)));
  TranslationResult result = translate_for(projected(remote.fragment, output), *remote.source);
  if (!result.translation) {
    if (refusal != nullptr) *refusal = std::move(result.reason);
    return {};
  }

  const SourceCosts& costs = profile_of(*remote.source).costs;
  const Estimate& estimate = estimator_.of(remote.fragment);
  double bytes = 0;
  for (const Column column : output) bytes += estimate.columns.at(column.id).width;
  double cost = query_cost(*remote.source) + work_.of(remote.fragment) +
                transfer_cost(*remote.source, estimate.rows, static_cast<double>(output.size()), bytes);
  for (const Expr& filter : key_filters_of(remote.fragment)) {
    cost +=
        estimator_.context().feeds.at(filter->index).keys * static_cast<double>(filter->arguments.size()) * costs.key;
  }
  double shipping = 0;
  for_each_node(remote.fragment, [&](const Plan& node) {
    if (const auto* shipped = node->as<Shipped>()) {
      shipping += remote.shipped[shipped->input].cost +
                  estimator_.of(node).rows * static_cast<double>(node->output.size()) * costs.key;
    }
  });

  const auto build = [this, remote, output, residual, cost, shipping, translation = std::move(result.translation)] {
    std::vector<Step> inputs;
    for (const Option& shipped : remote.shipped) inputs.push_back(shipped.build());
    Step scan = make_step(make_scan(remote, translation, cost), std::move(inputs), output,
                          estimator_.of(remote.fragment), cost + shipping);
    if (scan->inputs.empty() && scan->as<SourceScan>()->key_uses.empty() && outer_columns(remote.fragment).empty()) {
      const bool repeats_its_rows = has_only_constants(remote.fragment) && !is_native(*remote.source);
      if (hoisted_ == nullptr && is_worth_sharing(*scan) && repeats_its_rows) comparable_scans_.push_back(scan);
      scan = hoisted(scan);
    }
    return filter_step(scan, remote.residual, estimator_.of(filtered(remote.fragment, residual)), remote.reasons);
  };
  return {cost + shipping, build};
}

}  // namespace sluice
