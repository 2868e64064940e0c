// Before: Project[a.x](Join[a.k = b.key](a, b))    After: Project[a.x](Filter[a.k IS NOT NULL](a))
// Sound when the source enforces that a.k refers to b.key.
// Must not fire on: a filtered b; any further condition on b; a key that the source does not enforce.

#include "planner/rewrites/foreign_key_joins.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "algebra/properties.h"

namespace sluice {
namespace {

struct StoredColumn {
  const Scan* scan;
  int position;
};

// The column of a table that this one is, in rows where it is not NULL. Columns of one Scan come from one row of it.
std::optional<StoredColumn> origin_of(const Plan& plan, ColumnId id) {
  if (const auto* scan = plan->as<Scan>()) {
    for (std::size_t index = 0; index < scan->columns.size(); ++index) {
      if (scan->columns[index].id == id) return StoredColumn{scan, scan->positions[index]};
    }
  } else if (const auto* project = plan->as<Project>()) {
    for (const auto& [column, value] : project->columns) {
      if (column.id == id && value->kind == ExprKind::Column) return origin_of(plan->input(), value->index);
    }
  } else if (plan->as<Filter>() != nullptr || plan->as<Join>() != nullptr || plan->as<Limit>() != nullptr) {
    for (const Plan& input : plan->inputs) {
      if (const auto origin = origin_of(input, id)) return origin;
    }
  }
  return std::nullopt;
}

// The Scan of a plan that gives all of its table's rows.
const Scan* whole_table(const Plan& plan) {
  return plan->as<Project>() != nullptr && !is_volatile(plan) ? whole_table(plan->input()) : plan->as<Scan>();
}

bool is_enforced_key(const Table& table, const Table& target, const std::set<std::pair<int, int>>& pairs) {
  return std::any_of(table.foreign_keys.begin(), table.foreign_keys.end(), [&](const ForeignKey& key) {
    std::set<std::pair<int, int>> own;
    for (std::size_t index = 0; index < key.columns.size(); ++index)
      own.emplace(key.columns[index], key.target_columns[index]);
    return key.enforced && key.target_table == target.oid && !target.only && own == pairs;
  });
}

Plan without_side(const Plan& kept, const Plan& dropped, const Expr& condition) {
  const ColumnSet dropped_columns = ids_of(dropped->output);
  const Scan* referring = nullptr;
  std::set<std::pair<int, int>> pairs;
  std::vector<Expr> terms = conjuncts(condition);
  for (Expr& term : terms) {
    if (!intersects(columns_read(term), dropped_columns)) continue;
    const auto equality = split_equality(term, dropped_columns);
    if (!equality || equality->nulls_match || equality->inside->kind != ExprKind::Column ||
        equality->outside->kind != ExprKind::Column) {
      return nullptr;
    }
    const auto from = origin_of(kept, equality->outside->index);
    const auto to = origin_of(dropped, equality->inside->index);
    if (!from || !to || (referring != nullptr && referring != from->scan)) return nullptr;
    referring = from->scan;
    pairs.emplace(from->position, to->position);
    const bool is_never_null = not_null_columns(kept).contains(equality->outside->index);
    term = is_never_null ? boolean(true) : negation(is_null(equality->outside));
  }
  if (referring == nullptr || !is_enforced_key(*referring->table, *whole_table(dropped)->table, pairs)) return nullptr;
  return filtered(kept, conjunction(terms));
}

}  // namespace

Plan without_referenced_table(const Plan& join, const ColumnSet& needed) {
  const auto* op = join->as<Join>();
  if (op == nullptr || op->kind != JoinKind::Inner || op->lateral) return nullptr;
  for (const std::size_t side : {1, 0}) {
    const Plan& dropped = join->inputs[side];
    if (whole_table(dropped) == nullptr || intersects(ids_of(dropped->output), needed)) continue;
    if (Plan kept = without_side(join->inputs[1 - side], dropped, op->condition)) return kept;
  }
  return nullptr;
}

}  // namespace sluice
