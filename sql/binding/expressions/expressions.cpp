#include "sql/binding/expressions/expressions.h"

#include <algorithm>
#include <utility>

#include "sql/binding/deferred_calls.h"
#include "sql/binding/expressions/xml.h"
#include "sql/binding/types/coercion.h"
#include "sql/binding/types/collations.h"
#include "sql/binding/types/records.h"
#include "sql/binding/types/type_names.h"
#include "sql/literal_values.h"

namespace sluice::binding {
namespace {

using pg::Node;
using pg::Nodes;

Operand bind_constant(const PgQuery__AConst& node) {
  const auto written = [&](Value value) {
    const Operand::Origin origin = node.location < 0 ? Operand::Origin::Computed : Operand::Origin::Written;
    return Operand{constant(std::move(value)), node.location, false, origin, node.location};
  };
  switch (node.val_case) {
    case PG_QUERY__A__CONST__VAL_IVAL: return written(Value::integer(node.ival->ival, types::Int4));
    case PG_QUERY__A__CONST__VAL_FVAL: return written(number_value(node.fval->fval));
    case PG_QUERY__A__CONST__VAL_SVAL: return written(Value::text(node.sval->sval, types::Unknown));
    case PG_QUERY__A__CONST__VAL_BOOLVAL: return {boolean(node.boolval->boolval != 0), node.location};
    case PG_QUERY__A__CONST__VAL_BSVAL: throw unsupported("a bit string").at(node.location);
    default: return {null_constant(types::Unknown), node.location};
  }
}

// Each field is cast as if it stood alone.
Operand cast_row(Scope& scope, const PgQuery__RowExpr& row, Type type, int offset) {
  const Operands fields = bind_row_fields(scope, row);
  if (fields.size() != type.detail->fields.size()) {
    throw SqlError(SqlState::CannotCoerce, "cannot cast type record to {}", type_name(type)).at(offset);
  }
  std::vector<Expr> values;
  for (const Field& field : type.detail->fields) {
    values.push_back(cast_explicitly(scope.binding, fields[values.size()], field.type, offset).expr);
  }
  return {internal_call("row_construct", std::move(values), type), row.location};
}

// text::bit(n)::integer is how PostgreSQL reads hexadecimal digits, and needs no value of a type of bits.
Expr integer_from_bits(Scope& scope, const Node& node, Type type) {
  if (node.node_case != PG_QUERY__NODE__NODE_TYPE_CAST || (type != types::Int4 && type != types::Int8)) return nullptr;
  const std::optional<int> length = bit_string_length(*node.type_cast->type_name);
  if (!length) return nullptr;
  const Operand text = resolve_unknown(scope.binding, bind_expression(scope, *node.type_cast->arg));
  if (!is_string(text.type())) throw unsupported("type bit").at(node.type_cast->type_name->location);
  return internal_call("integer_from_bits", {text.expr, int4_constant(*length)}, type);
}

Operand bind_cast(Scope& scope, const PgQuery__TypeCast& node) {
  const Type type = resolve_type(*node.type_name, scope.binding.context.names);
  const int offset = node.location < 0 ? node.type_name->location : node.location;
  if (const Expr integer = integer_from_bits(scope, *node.arg, type)) return {integer, offset};
  if (has_fields(type) && node.arg->node_case == PG_QUERY__NODE__NODE_ROW_EXPR) {
    return cast_row(scope, *node.arg->row_expr, type, offset);
  }
  const bool typed_array = type.is_array && node.arg->node_case == PG_QUERY__NODE__NODE_A_ARRAY_EXPR;
  const Operand operand =
      typed_array ? bind_array(scope, *node.arg->a_array_expr, type) : bind_expression(scope, *node.arg);
  Operand result = cast_explicitly(scope.binding, operand, type, offset);
  // A constant that is read as the type keeps its own position, as in PostgreSQL.
  if (offset >= 0 && !operand.is_unknown()) result.offset = std::min(result.offset, offset);
  return result;
}

Operand bind_collate(Scope& scope, const PgQuery__CollateClause& node) {
  const Operand operand = resolve_unknown(scope.binding, bind_expression(scope, *node.arg));
  Operand result = with_collation(operand, collated_type(operand.type(), node).collation);
  result.explicit_collation = true;
  result.collate_offset = node.location;
  return result;
}

Operand bind_connective(Scope& scope, const PgQuery__BoolExpr& node) {
  const bool is_and = node.boolop == PG_QUERY__BOOL_EXPR_TYPE__AND_EXPR;
  const bool is_not = node.boolop == PG_QUERY__BOOL_EXPR_TYPE__NOT_EXPR;
  std::string_view name = is_and ? "AND" : "OR";
  if (is_not) name = "NOT";
  Operands terms;
  for (const Node* term : Nodes(node.args, node.n_args)) {
    terms.push_back(coerce_for(scope.binding, bind_expression(scope, *term), types::Bool, name));
  }
  const int offset = std::min(node.location, terms.front().offset);
  if (is_not) return {negation(terms.front().expr), offset};
  // Not flattened, since a bracketed part may be what the query groups by.
  return {make_expr({is_and ? ExprKind::And : ExprKind::Or, types::Bool, expressions_of(terms)}), offset};
}

// A row is NULL when all its fields are, and not NULL when none is.
Operand bind_null_test(Scope& scope, const PgQuery__NullTest& node) {
  Operand operand = bind_expression(scope, *node.arg);
  if (operand.expr->kind == ExprKind::Constant) operand = resolve_unknown(scope.binding, operand);
  const bool wants_null = node.nulltesttype == PG_QUERY__NULL_TEST_TYPE__IS_NULL;
  const auto test = [&](const Expr& value) { return wants_null ? is_null(value) : negation(is_null(value)); };
  if (!has_fields(operand.type())) return {test(operand.expr), operand.offset};
  std::vector<Expr> terms;
  for (const Target& field : fields_of(reusable(scope, operand))) terms.push_back(test(field.value.expr));
  return {conjunction(terms), operand.offset};
}

Operand bind_boolean_test(Scope& scope, const PgQuery__BooleanTest& node) {
  constexpr std::string_view kNames[] = {"IS TRUE",      "IS NOT TRUE", "IS FALSE",
                                         "IS NOT FALSE", "IS UNKNOWN",  "IS NOT UNKNOWN"};
  const int test = node.booltesttype - PG_QUERY__BOOL_TEST_TYPE__IS_TRUE;
  const Operand operand = coerce_for(scope.binding, bind_expression(scope, *node.arg), types::Bool, kNames[test]);
  Expr result = is_null(operand.expr);
  if (node.booltesttype < PG_QUERY__BOOL_TEST_TYPE__IS_UNKNOWN) {
    const bool wants_true = node.booltesttype < PG_QUERY__BOOL_TEST_TYPE__IS_FALSE;
    result = coalesce({wants_true ? operand.expr : negation(operand.expr), boolean(false)}, types::Bool);
  }
  return {test % 2 == 0 ? result : negation(result), operand.offset};
}

}  // namespace

Operand bind_expression(Scope& scope, const Node& node) {
  switch (node.node_case) {
    case PG_QUERY__NODE__NODE_A_CONST: return bind_constant(*node.a_const);
    case PG_QUERY__NODE__NODE_COLUMN_REF: return bind_column_reference(scope, *node.column_ref);
    case PG_QUERY__NODE__NODE_PARAM_REF:
      return scope.binding.parameter_reference(node.param_ref->number, node.param_ref->location);
    case PG_QUERY__NODE__NODE_TYPE_CAST: return bind_cast(scope, *node.type_cast);
    case PG_QUERY__NODE__NODE_COLLATE_CLAUSE: return bind_collate(scope, *node.collate_clause);
    case PG_QUERY__NODE__NODE_A_EXPR: return bind_operator(scope, *node.a_expr);
    case PG_QUERY__NODE__NODE_BOOL_EXPR: return bind_connective(scope, *node.bool_expr);
    case PG_QUERY__NODE__NODE_NULL_TEST: return bind_null_test(scope, *node.null_test);
    case PG_QUERY__NODE__NODE_BOOLEAN_TEST: return bind_boolean_test(scope, *node.boolean_test);
    case PG_QUERY__NODE__NODE_CASE_EXPR: return bind_case(scope, *node.case_expr);
    case PG_QUERY__NODE__NODE_COALESCE_EXPR: return bind_coalesce(scope, *node.coalesce_expr);
    case PG_QUERY__NODE__NODE_MIN_MAX_EXPR: return bind_extreme(scope, *node.min_max_expr);
    case PG_QUERY__NODE__NODE_FUNC_CALL: return bind_call(scope, *node.func_call);
    case PG_QUERY__NODE__NODE_SQLVALUE_FUNCTION: return bind_value_function(scope, *node.sqlvalue_function);
    case PG_QUERY__NODE__NODE_GROUPING_FUNC: return bind_grouping(scope, *node.grouping_func);
    case PG_QUERY__NODE__NODE_SUB_LINK: return bind_subquery(scope, *node.sub_link);
    case PG_QUERY__NODE__NODE_A_ARRAY_EXPR: return bind_array(scope, *node.a_array_expr);
    case PG_QUERY__NODE__NODE_ROW_EXPR:
      return record_of_operands(scope.binding, bind_row_fields(scope, *node.row_expr), node.row_expr->location);
    case PG_QUERY__NODE__NODE_A_INDIRECTION:
      return bind_indirection(scope, *node.a_indirection->arg,
                              {node.a_indirection->indirection, node.a_indirection->n_indirection});
    case PG_QUERY__NODE__NODE_SET_TO_DEFAULT:
      throw SqlError(SqlState::SyntaxError, "DEFAULT is not allowed in this context").at(node.set_to_default->location);
    case PG_QUERY__NODE__NODE_XML_EXPR: return bind_xml_expression(scope, *node.xml_expr);
    case PG_QUERY__NODE__NODE_XML_SERIALIZE: return bind_xml_serialize(scope, *node.xml_serialize);
    case PG_QUERY__NODE__NODE_CURRENT_OF_EXPR: throw unsupported("WHERE CURRENT OF");
    case PG_QUERY__NODE__NODE_NAMED_ARG_EXPR:
      throw unsupported("a named argument here").at(node.named_arg_expr->location);
    default: throw unsupported("this kind of expression");
  }
}

Operands bind_expressions(Scope& scope, Nodes nodes) {
  Operands operands;
  operands.reserve(nodes.size());
  for (const Node* node : nodes) operands.push_back(bind_expression(scope, *node));
  return operands;
}

Operand bind_in_clause(Scope& scope, const Node& node, Clause clause) {
  const Override current(scope.clause, clause);
  return bind_expression(scope, node);
}

Expr bind_condition(Scope& scope, const Node& node, std::string_view construct) {
  return coerce_for(scope.binding, bind_expression(scope, node), types::Bool, construct).expr;
}

}  // namespace sluice::binding
