#include <algorithm>
#include <utility>

#include "core/array.h"
#include "sql/binding/deferred_calls.h"
#include "sql/binding/expressions/expressions.h"
#include "sql/binding/types/coercion.h"
#include "sql/binding/types/collations.h"
#include "sql/binding/types/comparisons.h"
#include "sql/binding/types/type_names.h"
#include "sql/carried_literal.h"
#include "sql/parsing/nesting.h"

namespace sluice::binding {
namespace {

using pg::Node;

// Each length of list is a shape of its own, so long ones are seldom seen twice.
constexpr std::size_t kMaxLiftedListItems = 32;

bool is_row(const Node* node) { return node != nullptr && node->node_case == PG_QUERY__NODE__NODE_ROW_EXPR; }

// One side of an operator. Two row constructors are compared field by field, and not as records.
struct Side {
  Operands operands;
  bool is_row = false;
  int offset = -1;

  Operand value(Binding& binding) const {
    return is_row ? record_of_operands(binding, operands, offset) : operands.front();
  }
};

Side bind_side(Scope& scope, const Node& node) {
  if (is_row(&node)) return {bind_row_fields(scope, *node.row_expr), true, node.row_expr->location};
  const Operand operand = bind_expression(scope, node);
  return {{operand}, false, operand.offset};
}

// For a side that is used more than once, and whose literals must therefore stay in the plan.
Side pinned(Side side) {
  for (Operand& operand : side.operands) operand.origin = Operand::Origin::Computed;
  return side;
}

Operand apply_binary(Scope& scope, std::string_view symbol, const Operand& left, const Operand& right, int offset,
                     bool lift) {
  if (const std::optional<CompareOp> op = comparison_named(symbol)) {
    return {compare_operands(scope.binding, *op, left, right, offset, lift), left.offset};
  }
  return resolve_operator(scope.binding, symbol, {left, right}, offset).as_operand(left.offset);
}

Operand apply_to_sides(Scope& scope, std::string_view symbol, const Side& left, const Side& right, int offset) {
  if (left.is_row && right.is_row)
    return {compare_rows(scope, symbol, left.operands, right.operands, offset), left.offset};
  return apply_binary(scope, symbol, left.value(scope.binding), right.value(scope.binding), offset,
                      scope.lifts_literals());
}

void check_widths(const Operands& left, const Operands& right, int offset) {
  if (left.size() != right.size()) {
    throw SqlError(SqlState::SyntaxError, "unequal number of entries in row expressions").at(offset);
  }
}

Operand bind_plain(Scope& scope, const PgQuery__AExpr& node, const std::string& symbol) {
  if (node.lexpr == nullptr) {
    return resolve_operator(scope.binding, symbol, {bind_expression(scope, *node.rexpr)}, node.location)
        .as_operand(node.location);
  }
  const Side left = bind_side(scope, *node.lexpr);
  if (left.is_row && node.rexpr->node_case == PG_QUERY__NODE__NODE_SUB_LINK &&
      node.rexpr->sub_link->sub_link_type == PG_QUERY__SUB_LINK_TYPE__EXPR_SUBLINK) {
    const Operands right = bind_row_subquery(scope, *node.rexpr->sub_link, left.operands.size());
    return {compare_rows(scope, symbol, left.operands, right, node.location), left.offset};
  }
  return apply_to_sides(scope, symbol, left, bind_side(scope, *node.rexpr), node.location);
}

bool is_null_literal(const Node& node) {
  return node.node_case == PG_QUERY__NODE__NODE_A_CONST && node.a_const->isnull != 0;
}

Operand bind_not_distinct(Scope& scope, const PgQuery__AExpr& node) {
  Binding& binding = scope.binding;
  const Side left = bind_side(scope, *node.lexpr);
  const Side right = bind_side(scope, *node.rexpr);
  if (is_null_literal(*node.lexpr) || is_null_literal(*node.rexpr)) {
    return {is_null((is_null_literal(*node.lexpr) ? right : left).value(binding).expr), left.offset};
  }
  if (!left.is_row || !right.is_row) {
    return {compare_operands(binding, CompareOp::NotDistinct, left.value(binding), right.value(binding), node.location),
            left.offset};
  }
  check_widths(left.operands, right.operands, node.location);
  std::vector<Expr> terms;
  for (std::size_t index = 0; index < left.operands.size(); ++index) {
    terms.push_back(
        compare_operands(binding, CompareOp::NotDistinct, left.operands[index], right.operands[index], node.location));
  }
  return {conjunction(terms), left.offset};
}

// The result has the type in which the operator takes its first operand.
Operand bind_nullif(Scope& scope, const PgQuery__AExpr& node) {
  Binding& binding = scope.binding;
  Operand value = reusable(scope, bind_expression(scope, *node.lexpr));
  const Operand other = bind_expression(scope, *node.rexpr);
  value =
      coerce(binding, value, comparison_signature(CompareOp::Equal, value.type(), other.type(), node.location).front());
  const Expr equal = compare_operands(binding, CompareOp::Equal, value, other, node.location);
  return {case_when({equal, null_constant(value.type()), value.expr}, value.type()), node.location,
          value.explicit_collation};
}

Operand bind_between(Scope& scope, const PgQuery__AExpr& node) {
  const bool negated = node.kind == PG_QUERY__A__EXPR__KIND__AEXPR_NOT_BETWEEN ||
                       node.kind == PG_QUERY__A__EXPR__KIND__AEXPR_NOT_BETWEEN_SYM;
  Side subject = pinned(bind_side(scope, *node.lexpr));
  for (const Operand& operand : subject.operands) check_repeatable(operand);
  const Side low = bind_side(scope, *pg::items_of(*node.rexpr)[0]);
  const Side high = bind_side(scope, *pg::items_of(*node.rexpr)[1]);
  const auto range = [&](const Side& from, const Side& to) {
    const Expr lower = apply_to_sides(scope, negated ? "<" : ">=", subject, from, node.location).expr;
    for (Operand& operand : subject.operands) operand = scope.binding.refreshed(operand);
    const Expr upper = apply_to_sides(scope, negated ? ">" : "<=", subject, to, node.location).expr;
    return negated ? disjunction({lower, upper}) : conjunction({lower, upper});
  };
  if (node.kind < PG_QUERY__A__EXPR__KIND__AEXPR_BETWEEN_SYM) return {range(low, high), subject.offset};
  for (const Side* bound : {&low, &high}) check_repeatable(bound->value(scope.binding));
  const std::vector<Expr> orders{range(pinned(low), pinned(high)), range(pinned(high), pinned(low))};
  return {negated ? conjunction(orders) : disjunction(orders), subject.offset};
}

// `subject IN (items)` as one node, if the items have a type in common with it.
Expr list_membership(Scope& scope, const Operand& subject, Operands items, int offset) {
  Binding& binding = scope.binding;
  items.insert(items.begin(), subject);
  const std::vector<Type> types = types_of(items);
  std::optional<std::size_t> mismatch;
  const Type common = common_type(types, mismatch);
  if (mismatch || common.id == TypeId::Record || common.is_array ||
      !std::ranges::all_of(types, [&](Type type) { return can_coerce(type, common); })) {
    return nullptr;
  }
  for (auto item = items.begin() + 1; item != items.end(); ++item) *item = coerce(binding, *item, common);
  make_comparable(binding, items, comparison_type(CompareOp::Equal, subject.type(), common, offset));
  if (items.size() <= kMaxLiftedListItems + 1 && scope.lifts_literals() && varies_by_row(subject)) {
    for (auto item = items.begin() + 1; item != items.end(); ++item) *item = binding.lift(*item);
  }
  return make_expr({ExprKind::InList, types::Bool, expressions_of(items)});
}

// As in PostgreSQL, only the items that read no column share a type. Each other one is compared by itself.
Operand bind_in(Scope& scope, const PgQuery__AExpr& node, const std::string& symbol) {
  const bool negated = symbol == "<>";
  const Side subject = pinned(bind_side(scope, *node.lexpr));
  std::vector<Side> items;
  Operands constants;
  const auto is_constant = [&](const Side& item) {
    return !item.is_row && !scope.reads_input(item.operands.front().expr);
  };
  for (const Node* item : pg::items_of(*node.rexpr)) {
    items.push_back(bind_side(scope, *item));
    if (is_constant(items.back())) constants.push_back(items.back().operands.front());
  }
  std::vector<Expr> terms;
  if (constants.size() > 1 && !subject.is_row) {
    if (const Expr list = list_membership(scope, subject.operands.front(), std::move(constants), node.location)) {
      terms.push_back(negated ? negation(list) : list);
      std::erase_if(items, is_constant);
    }
  }
  if (terms.size() + items.size() > 1) {
    for (const Operand& operand : subject.operands) check_repeatable(operand);
  }
  for (const Side& item : items) terms.push_back(apply_to_sides(scope, symbol, subject, item, node.location).expr);
  return {negated ? conjunction(terms) : disjunction(terms), subject.offset};
}

Operand bind_quantified(Scope& scope, const PgQuery__AExpr& node, const std::string& symbol) {
  Binding& binding = scope.binding;
  Operands sides{bind_expression(scope, *node.lexpr), bind_expression(scope, *node.rexpr)};
  const Operand array = sides[1];
  const std::optional<Type> element = array.is_unknown() ? types::Unknown : element_type_of(array.type());
  if (!element) {
    throw SqlError(SqlState::WrongObjectType, "op ANY/ALL (array) requires array on right side").at(node.location);
  }
  // The operator is resolved against a stand-in for an element.
  sides[1] = array.with(null_constant(*element));
  ExprNode result{node.kind == PG_QUERY__A__EXPR__KIND__AEXPR_OP_ANY ? ExprKind::AnyOf : ExprKind::AllOf, types::Bool};
  if (const std::optional<CompareOp> op = comparison_named(symbol)) {
    result.op = *op;
    make_comparable(binding, sides, comparison_type(*op, sides[0].type(), *element, node.location));
  } else {
    ResolvedCall resolved = resolve_operator(binding, symbol, sides, node.location);
    if (!resolved.result.is(TypeId::Bool)) {
      throw SqlError(SqlState::WrongObjectType, "op ANY/ALL (array) requires operator to yield boolean")
          .at(node.location);
    }
    result.function = resolved.function;
    sides = std::move(resolved.arguments);
  }
  const Type wanted = sides[1].type();
  if (wanted.is_array) {
    throw SqlError(SqlState::UndefinedObject, "could not find array type for data type {}", type_name(wanted))
        .at(node.location);
  }
  const Operand elements = element->same_base(wanted) ? array : coerce(binding, array, array_of(wanted));
  result.arguments = {sides[0].expr, without_carried_literal(with_collation(elements, wanted.collation).expr)};
  return {make_expr(std::move(result)), sides[0].offset};
}

}  // namespace

std::string operator_symbol(const Scope& scope, pg::Nodes name, int offset) {
  const std::vector<std::string> parts = pg::names_of(name);
  const std::string_view schema = schema_of(parts, scope.binding.context.names, offset);
  return schema.empty() || schema == "pg_catalog" ? parts.back() : pg::dotted(parts);
}

Expr compare_rows(Scope& scope, std::string_view symbol, const Operands& left, const Operands& right, int offset) {
  check_widths(left, right, offset);
  if (left.empty()) throw SqlError(SqlState::FeatureNotSupported, "cannot compare rows of zero length").at(offset);
  const auto at = [&](std::string_view op, std::size_t index) {
    const Operand result = apply_binary(scope, op, left[index], right[index], offset, /*lift=*/false);
    if (!result.type().is(TypeId::Bool)) {
      throw SqlError(SqlState::DatatypeMismatch, "row comparison operator must yield type boolean, not type {}",
                     type_name(result.type()))
          .at(offset);
    }
    return result.expr;
  };
  if (left.size() == 1) return at(symbol, 0);
  std::vector<Expr> terms;
  for (std::size_t index = 0; index < left.size(); ++index) terms.push_back(at(symbol, index));
  if (symbol == "=") return conjunction(terms);
  if (symbol == "<>") return disjunction(terms);
  if (!comparison_named(symbol)) {
    throw SqlError(SqlState::FeatureNotSupported, "could not determine interpretation of row comparison operator {}",
                   symbol)
        .at(offset);
  }
  if (left.size() > kMaxNesting) throw too_deeply_nested();
  Expr result = terms.back();
  for (std::size_t index = left.size() - 1; index-- > 0;) {
    check_repeatable({terms[index]});
    result = disjunction({at(symbol.substr(0, 1), index), conjunction({at("=", index), result})});
  }
  return result;
}

Operand bind_operator(Scope& scope, const PgQuery__AExpr& node) {
  const std::string symbol = operator_symbol(scope, {node.name, node.n_name}, node.location);
  switch (node.kind) {
    case PG_QUERY__A__EXPR__KIND__AEXPR_OP_ANY:
    case PG_QUERY__A__EXPR__KIND__AEXPR_OP_ALL: return bind_quantified(scope, node, symbol);
    case PG_QUERY__A__EXPR__KIND__AEXPR_NOT_DISTINCT: return bind_not_distinct(scope, node);
    case PG_QUERY__A__EXPR__KIND__AEXPR_DISTINCT: {
      const Operand same = bind_not_distinct(scope, node);
      return same.with(negation(same.expr));
    }
    case PG_QUERY__A__EXPR__KIND__AEXPR_NULLIF: return bind_nullif(scope, node);
    case PG_QUERY__A__EXPR__KIND__AEXPR_IN: return bind_in(scope, node, symbol);
    case PG_QUERY__A__EXPR__KIND__AEXPR_BETWEEN:
    case PG_QUERY__A__EXPR__KIND__AEXPR_NOT_BETWEEN:
    case PG_QUERY__A__EXPR__KIND__AEXPR_BETWEEN_SYM:
    case PG_QUERY__A__EXPR__KIND__AEXPR_NOT_BETWEEN_SYM: return bind_between(scope, node);
    default: return bind_plain(scope, node, symbol);
  }
}

}  // namespace sluice::binding
