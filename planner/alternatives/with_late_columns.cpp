// Before: Limit(Sort(... Scan[key, wide](t) ...))
// After:  Sort(Join[key](Limit(Sort(... Scan[key](t) ...)), Scan[key, wide](t)))
// Columns that are only carried along are fetched for the few rows that are left.
// Must not fire on: a table without a key that is never NULL; a padded side; groups that the key does not determine.

#include <algorithm>

#include "algebra/properties.h"
#include "planner/alternatives/alternatives.h"

namespace sluice {
namespace {

bool passes_on(const std::vector<Assignment>& assignments, ColumnId id) {
  return std::any_of(assignments.begin(), assignments.end(),
                     [&](const Assignment& item) { return item.column.id == id; });
}

// What an operator computes with, as opposed to what it passes on.
ColumnSet columns_used(const Plan& plan) {
  Operator op = plan->op;
  const auto is_passed_on = [](const Assignment& item) {
    return item.value->kind == ExprKind::Column && item.value->index == item.column.id;
  };
  if (auto* project = std::get_if<Project>(&op)) std::erase_if(project->columns, is_passed_on);
  if (auto* aggregate = std::get_if<Aggregate>(&op)) std::erase_if(aggregate->keys, is_passed_on);
  return columns_read(op);
}

// The same plan, with the key passed on and without the late columns. Null if the key cannot reach the top.
Plan without_late(const Plan& plan, const Plan& scan, const Plan& narrow, Column key, const ColumnSet& late) {
  if (plan == scan) return narrow;
  const auto* join = plan->as<Join>();
  const auto* aggregate = plan->as<Aggregate>();
  const bool is_passable =
      plan->as<Filter>() != nullptr || plan->as<Project>() != nullptr || plan->as<Sort>() != nullptr ||
      (join != nullptr && !join->lateral && join->kind != JoinKind::Full) ||
      (aggregate != nullptr && aggregate->grouping_sets.empty() && passes_on(aggregate->keys, key.id));
  std::vector<Plan> inputs = plan->inputs;
  for (std::size_t i = 0; is_passable && i < (join != nullptr && join->kind == JoinKind::Inner ? 2U : 1U); ++i) {
    const Plan changed = without_late(inputs[i], scan, narrow, key, late);
    if (!changed) continue;
    inputs[i] = changed;
    Operator op = plan->op;
    const auto is_late = [&](const Assignment& item) { return late.contains(item.column.id); };
    if (auto* groups = std::get_if<Aggregate>(&op)) std::erase_if(groups->keys, is_late);
    if (auto* project = std::get_if<Project>(&op)) {
      std::erase_if(project->columns, is_late);
      if (!passes_on(project->columns, key.id)) project->columns.push_back({key, column_ref(key)});
    }
    return make_plan(std::move(op), std::move(inputs));
  }
  return nullptr;
}

std::optional<int> key_position(const Table& table) {
  for (const Index& index : table.indexes) {
    if (index.unique && index.columns.size() == 1 && table.columns[index.columns[0]].not_null) return index.columns[0];
  }
  return std::nullopt;
}

Plan with_late_scan(const Plan& plan, const Plan& node, const ColumnSet& late, ColumnFactory& columns) {
  const Scan& scan = *node->as<Scan>();
  const int position = *key_position(*scan.table);
  Scan narrow{scan.table, scan.alias, {}, {}};
  Scan wide = narrow;
  const Column late_key = columns.make(scan.table->columns[position].type, scan.table->columns[position].name);
  std::optional<Column> key;
  for (std::size_t i = 0; i < scan.columns.size(); ++i) {
    if (scan.positions[i] == position) key = scan.columns[i];
    Scan& side = late.contains(scan.columns[i].id) ? wide : narrow;
    side.columns.push_back(scan.columns[i]);
    side.positions.push_back(scan.positions[i]);
  }
  if (!key) {
    key = narrow.columns.emplace_back(columns.copy_of(late_key));
    narrow.positions.push_back(position);
  }
  wide.columns.push_back(late_key);
  wide.positions.push_back(position);
  const Plan early = without_late(plan->input(), node, make_plan(std::move(narrow)), *key, late);
  if (!early) return nullptr;
  const Expr same_row = comparison(CompareOp::Equal, column_ref(*key), column_ref(late_key));
  return make_plan(plan->input()->op,
                   {joined(JoinKind::Inner, make_plan(plan->op, {early}), make_plan(std::move(wide)), same_row)});
}

}  // namespace

Plan with_late_columns(const Plan& plan, const ColumnSet& needed, Placer& placer) {
  constexpr double kLeastBytesSaved = 200'000;
  if (!rows_needed(*plan->as<Limit>()) || plan->input()->as<Sort>() == nullptr) return nullptr;
  ColumnSet carried = needed;
  std::vector<Plan> scans;
  for_each_node(plan, [&](const Plan& node) {
    for (const ColumnId id : columns_used(node)) carried.erase(id);
    const auto* scan = node->as<Scan>();
    if (scan != nullptr && scan->table->source && key_position(*scan->table)) scans.push_back(node);
  });

  Plan best;
  double most_saved = kLeastBytesSaved;
  for (const Plan& node : scans) {
    const Scan& scan = *node->as<Scan>();
    const Estimate& table = placer.estimator().of(node);
    ColumnSet late;
    double saved = 0;
    for (std::size_t i = 0; i < scan.columns.size(); ++i) {
      if (!carried.contains(scan.columns[i].id) || scan.positions[i] == key_position(*scan.table)) continue;
      late.insert(scan.columns[i].id);
      saved +=
          table.columns.at(scan.columns[i].id).width * std::min(table.rows, placer.estimator().of(plan->input()).rows);
    }
    if (saved <= most_saved) continue;
    if (Plan rewritten = with_late_scan(plan, node, late, placer.context().columns))
      std::tie(best, most_saved) = std::pair(rewritten, saved);
  }
  return best;
}

}  // namespace sluice
