#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

#include "core/array.h"
#include "sql/binding/coercion.h"
#include "sql/binding/collations.h"
#include "sql/binding/expressions.h"
#include "sql/binding/records.h"

namespace sluice::binding {
namespace {

using pg::Node;
using pg::Nodes;

constexpr std::size_t kMaxDimensions = 6;
constexpr std::size_t kMaxRowFields = 1664;

Expr bind_index(Scope& scope, const Node& node) {
  const Operand index = bind_expression(scope, node);
  if (!can_coerce(index.type(), types::Int4, CastContext::Assignment)) {
    throw SqlError(SqlState::DatatypeMismatch, "array subscript must have type integer").at(index.offset);
  }
  return coerce(scope.binding, index, types::Int4).expr;
}

// One slice among the subscripts makes slices of all: [2] is then [1:2].
Operand subscript_array(Scope& scope, const Operand& array, Type element, Nodes subscripts) {
  if (subscripts.size() > kMaxDimensions) {
    throw SqlError(SqlState::ProgramLimitExceeded, "number of array dimensions ({}) exceeds the maximum allowed ({})",
                   subscripts.size(), kMaxDimensions);
  }
  const bool slice = std::any_of(subscripts.begin(), subscripts.end(),
                                 [](const Node* node) { return node->a_indices->is_slice != 0; });
  const auto bound = [&](const Node* node, std::int32_t omitted) {
    return node != nullptr ? bind_index(scope, *node) : int4_constant(omitted);
  };
  using Limits = std::numeric_limits<std::int32_t>;
  std::vector<Expr> arguments{array.expr};
  for (const Node* node : subscripts) {
    const PgQuery__AIndices& indices = *node->a_indices;
    if (slice) arguments.push_back(bound(indices.lidx, indices.is_slice != 0 ? Limits::min() : 1));
    arguments.push_back(bound(indices.uidx, Limits::max()));
  }
  return array.with(internal_call(slice ? "array_slice" : "array_subscript", std::move(arguments),
                                  slice ? array_of(element) : element));
}

Operand subscript_jsonb(Scope& scope, Operand document, Nodes subscripts) {
  for (const Node* node : subscripts) {
    if (node->a_indices->is_slice != 0) {
      throw SqlError(SqlState::DatatypeMismatch, "jsonb subscript does not support slices").at(document.offset);
    }
    const Operand key = resolve_unknown(scope.binding, bind_expression(scope, *node->a_indices->uidx));
    const Type type = can_coerce(key.type(), types::Int4) ? types::Int4 : types::Text;
    if (!can_coerce(key.type(), type)) {
      throw SqlError(SqlState::DatatypeMismatch, "subscript type {} is not supported", type_name(key.type()))
          .with_hint("jsonb subscript must be coercible to either integer or text.")
          .at(key.offset);
    }
    const Expr text = coerce(scope.binding, key, types::Text).expr;
    document = document.with(internal_call("jsonb_subscript", {document.expr, text}, types::Jsonb));
  }
  return document;
}

Operand subscript(Scope& scope, const Operand& subject, Nodes subscripts) {
  if (const std::optional<Type> element = element_type_of(subject.type())) {
    return subscript_array(scope, subject, *element, subscripts);
  }
  if (subject.type().is(TypeId::Jsonb)) return subscript_jsonb(scope, subject, subscripts);
  if (subject.type().is(TypeId::Name) || subject.type().is(TypeId::Carried)) {
    throw unsupported("a subscript of type " + type_name(subject.type())).at(subject.offset);
  }
  throw SqlError(SqlState::DatatypeMismatch, "cannot subscript type {} because it does not support subscripting",
                 type_name(subject.type()))
      .at(subject.offset);
}

Operand select_field(const Operand& record, const Node& step) {
  if (step.node_case == PG_QUERY__NODE__NODE_A_STAR) {
    throw SqlError(SqlState::FeatureNotSupported, "row expansion via \"*\" is not supported here").at(record.offset);
  }
  const std::string_view name = step.string->sval;
  if (record.type().is(TypeId::Carried))
    throw unsupported("a field of type " + type_name(record.type())).at(record.offset);
  if (!record.type().is(TypeId::Record)) {
    throw SqlError(SqlState::WrongObjectType, "column notation .{} applied to type {}, which is not a composite type",
                   name, type_name(record.type()))
        .at(record.offset);
  }
  if (has_fields(record.type())) {
    for (const Target& field : fields_of(record)) {
      if (field.name == name) return field.value;
    }
  }
  throw SqlError(SqlState::UndefinedColumn, "could not identify column {} in record data type", quoted(name))
      .at(record.offset);
}

}  // namespace

Operand bind_array(Scope& scope, const PgQuery__AArrayExpr& node, std::optional<Type> type) {
  Operands elements;
  for (const Node* element : Nodes(node.elements, node.n_elements)) {
    const bool nested = element->node_case == PG_QUERY__NODE__NODE_A_ARRAY_EXPR;
    elements.push_back(nested ? bind_array(scope, *element->a_array_expr, type) : bind_expression(scope, *element));
  }
  if (type) {
    const bool of_arrays =
        std::any_of(elements.begin(), elements.end(), [](const Operand& element) { return element.type().is_array; });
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

Operand bind_indirection(Scope& scope, const Node& subject, Nodes steps) {
  Operand result = bind_expression(scope, subject);
  while (!steps.empty()) {
    const auto field = std::find_if(steps.begin(), steps.end(),
                                    [](const Node* step) { return step->node_case != PG_QUERY__NODE__NODE_A_INDICES; });
    const auto subscripts = static_cast<std::size_t>(field - steps.begin());
    result = subscripts > 0 ? subscript(scope, result, steps.first(subscripts)) : select_field(result, **field);
    steps = steps.subspan(std::max<std::size_t>(subscripts, 1));
  }
  return result;
}

}  // namespace sluice::binding
