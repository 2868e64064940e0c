#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>

#include "pushdown/expressions/expressions.h"
#include "pushdown/operators/operators.h"

namespace sluice::pushdown {
namespace {

const char* name_of(JoinKind kind) {
  switch (kind) {
    case JoinKind::Inner: return "an inner join";
    case JoinKind::Left: return "a left join";
    case JoinKind::Full: return "a full join";
    case JoinKind::Single: return "a scalar subquery";
    default: return "an EXISTS or IN subquery";
  }
}

void append(std::vector<std::string>& terms, const std::vector<std::string>& more) {
  terms.insert(terms.end(), more.begin(), more.end());
}

// If `expr` equates something of the left input with something of the right, those two in that order.
std::optional<std::array<Expr, 2>> equated_sides(const Expr& expr, const PlanNode& join) {
  if (expr->kind != ExprKind::Compare || expr->op != CompareOp::Equal) return std::nullopt;
  const auto reads_only = [&](const Expr& side, const Plan& input) {
    const ColumnSet read = columns_read(side);
    return !read.empty() && is_subset(read, ids_of(input->output));
  };
  std::array sides = {expr->arguments[0], expr->arguments[1]};
  if (!reads_only(sides[0], join.inputs[0])) std::swap(sides[0], sides[1]);
  if (reads_only(sides[0], join.inputs[0]) && reads_only(sides[1], join.inputs[1])) return sides;
  return std::nullopt;
}

// An input whose rows an outer join may pad with NULLs. What it computes must be computed before that.
Block padded_input(Scope& scope, const Plan& input, JoinKind kind) {
  Block block = translate_rows(scope, input, Rows::Exact);
  const bool computes =
      std::ranges::any_of(input->output, [&](const Column& column) { return !scope.columns.at(column.id).is_column; });
  // Once MariaDB has merged the input, its constants are never NULL in another subquery.
  const auto is_constant = [&](const Column& column) { return scope.columns.at(column.id).constant; };
  if (scope.has_subqueries && std::ranges::any_of(input->output, is_constant))
    block.limit = scope.capabilities.syntax.unmerged;
  const bool filter_can_move = kind == JoinKind::Left;  // into the join's ON
  if (computes || (!filter_can_move && !block.where.empty())) return nest(scope, block, input->output);
  return block;
}

void mark_padded(Scope& scope, const Plan& input) {
  for (const Column& column : input->output) {
    Operand& operand = scope.columns.at(column.id);
    operand.nullable = true;
    if (operand.stored) operand.stored->leads_index = false;
  }
}

Block join_blocks(Block left, const char* keyword, const Block& right, const std::vector<std::string>& on) {
  absl::StrAppend(&left.from, " ", keyword, " ", right.is_join ? '(' + right.from + ')' : right.from, " ON ",
                  on.empty() ? std::string(kAlwaysTrue) : absl::StrJoin(on, " AND "));
  left.is_join = true;
  left.has_subqueries = left.has_subqueries || right.has_subqueries;
  return left;
}

Block inner_join(Scope& scope, const Join& join, const PlanNode& node, Rows rows) {
  Block left = translate_rows(scope, node.inputs[0], rows);
  Block right = translate_rows(scope, node.inputs[1], rows);
  if (right.is_join && !left.is_join) std::swap(left, right);
  std::vector<std::string> on;
  add_conditions(scope, join.condition, on);
  append(left.where, right.where);
  return join_blocks(std::move(left), "JOIN", right, on);
}

Block left_join(Scope& scope, const Join& join, const PlanNode& node, Rows rows) {
  Block left = translate_rows(scope, node.inputs[0], rows);
  const Block right = padded_input(scope, node.inputs[1], join.kind);
  std::vector<std::string> on;
  add_conditions(scope, join.condition, on);
  append(on, right.where);
  mark_padded(scope, node.inputs[1]);
  return join_blocks(std::move(left), "LEFT JOIN", right, on);
}

Block full_join(Scope& scope, const Join& join, const PlanNode& node) {
  const std::vector<Expr> terms = conjuncts(join.condition);
  if (std::ranges::none_of(terms, [&](const Expr& term) { return equated_sides(term, node).has_value(); })) {
    refuse("a full join without an equality");
  }
  Block left = padded_input(scope, node.inputs[0], join.kind);
  const Block right = padded_input(scope, node.inputs[1], join.kind);
  std::vector<std::string> on;
  add_conditions(scope, join.condition, on);
  for (const Plan& input : node.inputs) mark_padded(scope, input);
  return join_blocks(std::move(left), "FULL JOIN", right, on);
}

std::string subquery(Scope& scope, const Block& block, const std::vector<std::string>& items) {
  return absl::StrCat("(", write_select(scope, block, items, SelectRole::Plain), ")");
}

std::string exists(Scope& scope, Block block, std::string further_condition = {}) {
  if (!further_condition.empty()) block.where.push_back(std::move(further_condition));
  return absl::StrCat("(EXISTS ", subquery(scope, block, {}), ")");
}

std::string mark(Scope& scope, const Join& join, const PlanNode& node, const Block& right) {
  if (!join.mark_test) return exists(scope, right);
  if (const auto sides = equated_sides(join.mark_test, node)) {
    std::array operands = {translate_operand(scope, (*sides)[0]), translate_operand(scope, (*sides)[1])};
    unify_collations(scope.capabilities, operands);
    return absl::StrCat("(", operands[0].compared(), " IN ", subquery(scope, right, {operands[1].compared()}), ")");
  }
  const std::string test = translate_predicate(scope, join.mark_test, Use::Value);
  return absl::StrCat("(CASE WHEN ", exists(scope, right, test), " THEN TRUE WHEN ",
                      exists(scope, right, '(' + test + " IS NULL)"), " THEN NULL ELSE FALSE END)");
}

void select_as_scalars(Scope& scope, const Plan& input, const Block& right) {
  for (const Column& column : input->output) {
    Operand operand = translate_operand(scope, column_ref(column));
    operand = derived_column(operand, subquery(scope, right, {operand.sql}));
    operand.is_column = false;
    operand.nullable = true;
    if (!operand.numeric.shown_scale.empty())
      operand.numeric.shown_scale = subquery(scope, right, {operand.numeric.shown_scale});
    scope.columns.insert_or_assign(column.id, std::move(operand));
  }
}

// The right input and the condition become a subquery.
Block subquery_join(Scope& scope, const Join& join, const PlanNode& node, Rows rows) {
  Block left = translate_rows(scope, node.inputs[0], rows);
  Block right = translate_rows(scope, node.inputs[1], Rows::Exact);
  right.order.clear();
  add_conditions(scope, join.condition, right.where);
  if (join.kind == JoinKind::Semi) left.where.push_back(exists(scope, right));
  if (join.kind == JoinKind::Anti) left.where.push_back("(NOT " + exists(scope, right) + ')');
  if (join.kind == JoinKind::Single) select_as_scalars(scope, node.inputs[1], right);
  if (join.kind == JoinKind::Mark) {
    scope.require_type(types::Bool);
    scope.columns.insert_or_assign(join.mark.id, Operand{mark(scope, join, node, right), types::Bool});
  }
  left.has_subqueries = left.has_subqueries || join.kind == JoinKind::Single || join.kind == JoinKind::Mark;
  return left;
}

Block join_by_kind(Scope& scope, const Join& join, const PlanNode& node, Rows rows) {
  switch (join.kind) {
    case JoinKind::Inner: return inner_join(scope, join, node, rows);
    case JoinKind::Left: return left_join(scope, join, node, rows);
    case JoinKind::Full: return full_join(scope, join, node);
    default: return subquery_join(scope, join, node, rows);
  }
}

}  // namespace

Block translate_join(Scope& scope, const Join& join, const PlanNode& node, Rows rows) {
  const std::vector<JoinKind>& kinds = scope.capabilities.profile.joins;
  if (join.lateral) refuse("a lateral join");
  if (std::ranges::find(kinds, join.kind) == kinds.end()) refuse(name_of(join.kind));
  Block block = join_by_kind(scope, join, node, rows);
  block.order.clear();
  return block;
}

bool is_subquery_join(const Plan& plan) {
  const auto* join = plan->as<Join>();
  return join != nullptr && join->kind != JoinKind::Inner && join->kind != JoinKind::Left &&
         join->kind != JoinKind::Full;
}

}  // namespace sluice::pushdown
