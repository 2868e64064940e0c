// ARRAY[...] and ROW(...).

#include <algorithm>

#include "sql/binding/expressions/expressions.h"
#include "sql/binding/types/coercion.h"
#include "sql/binding/types/collations.h"
#include "sql/binding/types/records.h"

namespace sluice::binding {
namespace {

using pg::Node;
using pg::Nodes;

constexpr std::size_t kMaxRowFields = 1664;

}  // namespace

Operand bind_array(Scope& scope, const PgQuery__AArrayExpr& node, std::optional<Type> type) {
  Operands elements;
  for (const Node* element : Nodes(node.elements, node.n_elements)) {
    const bool nested = element->node_case == PG_QUERY__NODE__NODE_A_ARRAY_EXPR;
    elements.push_back(nested ? bind_array(scope, *element->a_array_expr, type) : bind_expression(scope, *element));
  }
  if (type) {
    const bool of_arrays =
        std::ranges::any_of(elements, [](const Operand& element) { return element.type().is_array; });
    for (Operand& element : elements) {
      element = cast_explicitly(scope.binding, element, of_arrays ? *type : type->element(), element.offset);
    }
  }
  if (elements.empty()) {
    if (!type) {
      throw SqlError(SqlState::IndeterminateDatatype, "cannot determine type of empty array")
          .with_hint("Explicitly cast to the desired type, for example ARRAY[]::integer[].")
          .at(node.location);
    }
    return {empty_array(*type), node.location};
  }
  const Type common = unify(scope.binding, elements, "ARRAY");
  return {internal_call("array_construct", expressions_of(elements), array_of(common)), node.location,
          any_explicit_collation(elements)};
}

Operands bind_row_fields(Scope& scope, const PgQuery__RowExpr& node) {
  return bind_row_fields(scope, Nodes{node.args, node.n_args});
}

Operands bind_row_fields(Scope& scope, Nodes nodes) {
  Operands fields;
  for (const Node* field : nodes) {
    if (const auto columns = expand_star(scope, *field)) {
      for (const Target& column : *columns) fields.push_back(column.value);
    } else {
      fields.push_back(bind_expression(scope, *field));
    }
    if (fields.size() > kMaxRowFields) {
      throw SqlError(SqlState::TooManyColumns, "rows can have at most {} entries", kMaxRowFields);
    }
  }
  return fields;
}

Operand record_of_operands(Binding& binding, const Operands& fields, int offset) {
  std::vector<Target> named;
  for (const Operand& field : fields) {
    named.push_back({"f" + std::to_string(named.size() + 1), resolve_unknown(binding, field)});
  }
  return {record_from(named), offset};
}

}  // namespace sluice::binding
