#include "planner/rewrites/implied_predicates.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "algebra/properties.h"

namespace sluice {
namespace {

bool is_column(const Expr& expr) { return expr->kind == ExprKind::Column; }

bool restricts_one_column(const Expr& term) {
  const bool compares =
      term->kind == ExprKind::Compare && term->op != CompareOp::NotEqual && term->op != CompareOp::NotDistinct;
  return (compares || term->kind == ExprKind::InList || term->kind == ExprKind::AnyOf) && term->function == nullptr &&
         is_column(term->arguments[0]) && std::all_of(term->arguments.begin() + 1, term->arguments.end(), is_fixed);
}

}  // namespace

bool equates_columns(const Expr& term) {
  return term->kind == ExprKind::Compare && term->op == CompareOp::Equal && is_column(term->arguments[0]) &&
         is_column(term->arguments[1]) && term->arguments[0]->index != term->arguments[1]->index &&
         term->arguments[0]->type.collation == term->arguments[1]->type.collation;
}

std::vector<std::vector<Column>> equal_columns(const std::vector<Expr>& terms) {
  std::vector<std::vector<Column>> groups;
  std::unordered_map<ColumnId, std::size_t> group_of;
  const auto find = [&](const Expr& reference) {
    const auto [entry, added] = group_of.emplace(reference->index, groups.size());
    if (added) groups.push_back({column_of(reference)});
    return entry->second;
  };
  for (const Expr& term : terms) {
    if (!equates_columns(term)) continue;
    const std::size_t kept = find(term->arguments[0]);
    const std::size_t merged = find(term->arguments[1]);
    if (kept == merged) continue;
    for (const Column column : std::exchange(groups[merged], {})) {
      group_of[column.id] = kept;
      groups[kept].push_back(column);
    }
  }
  std::erase_if(groups, [](const std::vector<Column>& group) { return group.empty(); });
  return groups;
}

std::vector<Expr> transitive_predicates(const std::vector<Expr>& terms) {
  std::vector<Expr> implied;
  for (const std::vector<Column>& group : equal_columns(terms)) {
    const ColumnSet members = ids_of(group);
    for (const Expr& term : terms) {
      if (!restricts_one_column(term) || !members.contains(term->arguments[0]->index)) continue;
      for (const Column other : group) {
        if (other.id == term->arguments[0]->index) continue;
        std::vector<Expr> arguments = term->arguments;
        arguments[0] = column_ref(other);
        implied.push_back(with_arguments(term, std::move(arguments)));
      }
    }
  }
  return implied;
}

Expr implied_predicate(const Expr& predicate, const ColumnSet& columns) {
  if (predicate->kind != ExprKind::And && predicate->kind != ExprKind::Or) {
    // Apart from its neighbours, a term that can fail would see rows that they kept from it.
    const bool is_usable =
        is_subset(columns_read(predicate), columns) && !is_volatile(predicate) && !can_fail(predicate);
    return is_usable ? predicate : boolean(true);
  }
  std::vector<Expr> parts;
  for (const Expr& term : predicate->arguments) {
    parts.push_back(implied_predicate(term, columns));
    if (predicate->kind == ExprKind::Or && is_true(parts.back())) return parts.back();
  }
  return predicate->kind == ExprKind::And ? conjunction(parts) : disjunction(without_repeats(parts));
}

std::vector<Expr> without_repeats(const std::vector<Expr>& terms) {
  if (terms.size() < 2) return terms;
  std::unordered_set<Expr, decltype(&hash_expr), decltype(&same_expr)> seen(terms.size(), hash_expr, same_expr);
  std::vector<Expr> kept;
  for (const Expr& term : terms) {
    if (seen.insert(term).second || is_volatile(term)) kept.push_back(term);
  }
  return kept;
}

}  // namespace sluice
