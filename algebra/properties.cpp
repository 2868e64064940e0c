#include "algebra/properties.h"

#include <algorithm>

#include "core/compare.h"
#include "functions/function.h"
#include "functions/source_function.h"

namespace sluice {
namespace {

void add_rejected(const Expr& predicate, ColumnSet& not_null) {
  for (const Expr& term : conjuncts(predicate)) {
    for (const ColumnId id : columns_read(term)) {
      if (rejects_nulls(term, {id})) not_null.insert(id);
    }
  }
}

ColumnSet not_null_of(const std::vector<Assignment>& assignments, const ColumnSet& input) {
  ColumnSet not_null;
  for (const Assignment& assignment : assignments) {
    if (is_never_null(assignment.value, input)) not_null.insert(assignment.column.id);
  }
  return not_null;
}

// `known`, and the columns of `plan` that `condition` equates with something from outside it.
ColumnSet with_equated(ColumnSet known, const Plan& plan, const Expr& condition) {
  const ColumnSet own = ids_of(plan->output);
  for (const Expr& term : conjuncts(condition)) {
    const auto equality = split_equality(term, own);
    if (equality && !equality->nulls_match && equality->inside->kind == ExprKind::Column) {
      known.insert(equality->inside->index);
    }
  }
  return known;
}

bool has_unique_index(const Scan& scan, const ColumnSet& columns) {
  const auto is_given = [&](int position) {
    const auto found = std::find(scan.positions.begin(), scan.positions.end(), position);
    return found != scan.positions.end() && columns.contains(scan.columns[found - scan.positions.begin()].id);
  };
  return std::any_of(scan.table->indexes.begin(), scan.table->indexes.end(), [&](const Index& index) {
    return index.unique && std::all_of(index.columns.begin(), index.columns.end(), is_given);
  });
}

// Each join tries its inputs in both roles, so the depth is bounded.
bool is_unique_within(const Plan& plan, const ColumnSet& columns, int joins_left) {
  const auto unique = [&](const Plan& input, const ColumnSet& known) {
    return is_unique_within(input, known, joins_left - (plan->as<Join>() != nullptr ? 1 : 0));
  };
  return std::visit(
      Overloaded{
          [&](const Scan& scan) { return has_unique_index(scan, columns); },
          [&](const Values& values) { return values.rows.size() <= 1; },
          [&](const Filter& filter) { return unique(plan->input(), with_equated(columns, plan, filter.predicate)); },
          [&](const Project& project) {
            ColumnSet below;
            for (const auto& [column, value] : project.columns) {
              if (columns.contains(column.id) && value->kind == ExprKind::Column) below.insert(value->index);
            }
            return unique(plan->input(), below);
          },
          [&](const Join& join) {
            if (joins_left == 0 || join.kind == JoinKind::Full) return false;
            const auto drives = [&](const Plan& first, const Plan& second) {
              return unique(first, columns) && unique(second, with_equated(columns, second, join.condition));
            };
            if (join.kind != JoinKind::Inner && join.kind != JoinKind::Left) return unique(plan->input(), columns);
            return drives(plan->inputs[0], plan->inputs[1]) ||
                   (join.kind == JoinKind::Inner && !join.lateral && drives(plan->inputs[1], plan->inputs[0]));
          },
          [&](const Aggregate& aggregate) {
            return aggregate.grouping_sets.empty() &&
                   std::all_of(aggregate.keys.begin(), aggregate.keys.end(),
                               [&](const Assignment& key) { return columns.contains(key.column.id); });
          },
          [&](const Limit& limit) {
            return (limit.ties.empty() && constant_count(limit.count).value_or(2) <= 1) ||
                   unique(plan->input(), columns);
          },
          [&](const DistinctOn& distinct) { return is_subset(ids_of(distinct.keys), columns); },
          [&](const Sort&) { return unique(plan->input(), columns); },
          [&](const Window&) { return unique(plan->input(), columns); },
          [&](const With&) { return unique(plan->inputs[1], columns); },
          [](const auto&) { return false; },
      },
      plan->op);
}

}  // namespace

bool is_fixed(const Expr& expr) {
  return !contains(expr, [](const Expr& node) {
    return node->kind == ExprKind::Column || node->kind == ExprKind::KeyFilter || is_subquery(node) ||
           (node->function != nullptr && node->function->volatility == Volatile);
  });
}

bool is_fixed_over(const Expr& expr, const ColumnSet& input) {
  return !intersects(columns_read(expr), input) && !is_volatile(expr);
}

bool is_null_without(const Expr& expr, const ColumnSet& columns) {
  const auto null = [&](const Expr& argument) { return is_null_without(argument, columns); };
  switch (expr->kind) {
    case ExprKind::Column: return columns.contains(expr->index);
    case ExprKind::Constant: return expr->value.is_null();
    case ExprKind::Call: return !expr->function->has(SeesNulls) && std::ranges::any_of(expr->arguments, null);
    case ExprKind::Compare: return expr->op != CompareOp::NotDistinct && std::ranges::any_of(expr->arguments, null);
    case ExprKind::Cast:
    case ExprKind::Not:
    case ExprKind::InList: return null(expr->arguments[0]);
    case ExprKind::And:
    case ExprKind::Or:
    case ExprKind::Coalesce: return std::ranges::all_of(expr->arguments, null);
    default: return false;
  }
}

bool rejects_nulls(const Expr& predicate, const ColumnSet& columns) {
  const auto rejects = [&](const Expr& term) { return rejects_nulls(term, columns); };
  if (predicate->kind == ExprKind::And) return std::ranges::any_of(predicate->arguments, rejects);
  if (predicate->kind == ExprKind::Or) return std::ranges::all_of(predicate->arguments, rejects);
  if (predicate->kind == ExprKind::Not && predicate->arguments[0]->kind == ExprKind::IsNull) {
    return is_null_without(predicate->arguments[0]->arguments[0], columns);
  }
  return is_null_without(predicate, columns);
}

ColumnSet not_null_columns(const Plan& plan) {
  return std::visit(
      Overloaded{
          [](const Scan& scan) {
            ColumnSet not_null;
            for (std::size_t i = 0; i < scan.columns.size(); ++i) {
              if (scan.table->columns[scan.positions[i]].not_null) not_null.insert(scan.columns[i].id);
            }
            return not_null;
          },
          [&](const Filter& filter) {
            ColumnSet not_null = not_null_columns(plan->input());
            add_rejected(filter.predicate, not_null);
            return not_null;
          },
          [&](const Project& project) { return not_null_of(project.columns, not_null_columns(plan->input())); },
          [&](const Join& join) {
            if (join.kind == JoinKind::Full) return ColumnSet{};
            ColumnSet not_null = not_null_columns(plan->input());
            if (join.kind == JoinKind::Inner) {
              not_null.merge(not_null_columns(plan->inputs[1]));
              add_rejected(join.condition, not_null);
            }
            return not_null;
          },
          [&](const Aggregate& aggregate) {
            if (!aggregate.grouping_sets.empty()) return ColumnSet{};
            return not_null_of(aggregate.keys, not_null_columns(plan->input()));
          },
          [&]<class Op>(const Op&) {
            constexpr bool kPassesRowsOn = std::is_same_v<Op, Sort> || std::is_same_v<Op, Limit> ||
                                           std::is_same_v<Op, Window> || std::is_same_v<Op, DistinctOn>;
            return kPassesRowsOn ? not_null_columns(plan->input()) : ColumnSet{};
          },
      },
      plan->op);
}

bool is_never_null(const Expr& expr, const ColumnSet& not_null) {
  const auto never = [&](const Expr& argument) { return is_never_null(argument, not_null); };
  switch (expr->kind) {
    case ExprKind::Column: return not_null.contains(expr->index);
    case ExprKind::Constant: return !expr->value.is_null();
    case ExprKind::IsNull: return true;
    case ExprKind::Coalesce: return std::ranges::any_of(expr->arguments, never);
    case ExprKind::Compare: return expr->op == CompareOp::NotDistinct || std::ranges::all_of(expr->arguments, never);
    case ExprKind::Cast: return !expr->arguments[0]->type.is(TypeId::Jsonb) && never(expr->arguments[0]);
    case ExprKind::And:
    case ExprKind::Or:
    case ExprKind::Not:
    case ExprKind::InList: return std::ranges::all_of(expr->arguments, never);
    default: return false;
  }
}

bool is_unique(const Plan& plan, const ColumnSet& columns) {
  constexpr int kDeepestJoin = 6;
  return is_unique_within(plan, columns, kDeepestJoin);
}

bool matches_at_most_once(const Plan& plan, const Expr& condition) {
  return is_unique(plan, with_equated({}, plan, condition));
}

bool has_exactly_one_row(const Plan& plan) {
  if (const auto* values = plan->as<Values>()) return values->rows.size() == 1;
  if (const auto* aggregate = plan->as<Aggregate>()) return aggregate->keys.empty() && aggregate->grouping_sets.empty();
  return (plan->as<Project>() != nullptr || plan->as<Sort>() != nullptr) && has_exactly_one_row(plan->input());
}

std::optional<SplitEquality> split_equality(const Expr& predicate, const ColumnSet& columns) {
  const bool nulls_match = predicate->op == CompareOp::NotDistinct;
  if (predicate->kind != ExprKind::Compare || (predicate->op != CompareOp::Equal && !nulls_match)) return std::nullopt;
  for (const std::size_t side : {0, 1}) {
    const Expr& inside = predicate->arguments[side];
    const Expr& outside = predicate->arguments[1 - side];
    const ColumnSet read = columns_read(inside);
    if (!read.empty() && is_subset(read, columns) && !is_volatile(inside) && is_fixed_over(outside, columns)) {
      return SplitEquality{inside, outside, nulls_match};
    }
  }
  return std::nullopt;
}

bool needs_source(const Expr& expr) {
  if (expr->kind == ExprKind::Call && is_source_function(*expr->function)) return true;
  if (expr->arguments.empty() || expr->arguments[0]->type.id != TypeId::Carried) return false;
  const Type carried = expr->arguments[0]->type;
  // The cast to text is the output function, except for these two, which add the mask.
  if (expr->kind == ExprKind::Cast)
    return !is_string(expr->type) || carried.detail->name == "inet" || carried.detail->name == "cidr";
  return expr->kind == ExprKind::Compare || expr->kind == ExprKind::InList || expr->kind == ExprKind::AnyOf ||
         expr->kind == ExprKind::AllOf;
}

bool has_equal_variants(Type type) {
  if (!has_ordering(type) || type.physical() == Physical::Int) return false;
  return type.is(TypeId::Numeric) ? type.typmod < 0 : !orders_by_bytes(type);
}

std::optional<std::int64_t> constant_count(const Expr& expr) {
  if (!expr || expr->kind != ExprKind::Constant || expr->value.is_null()) return std::nullopt;
  const auto count = expr->value.as<std::int64_t>();
  return count >= 0 ? std::optional(count) : std::nullopt;
}

std::optional<std::int64_t> rows_needed(const Limit& limit) {
  const auto count = constant_count(limit.count);
  const auto offset = limit.offset ? constant_count(limit.offset) : 0;
  std::int64_t total = 0;
  if (!count || !offset || !limit.ties.empty() || __builtin_add_overflow(*count, *offset, &total)) return std::nullopt;
  return total;
}

}  // namespace sluice
