// Subscripts, slices and fields.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

#include "core/array.h"
#include "sql/binding/expressions/expressions.h"
#include "sql/binding/types/coercion.h"
#include "sql/binding/types/records.h"

namespace sluice::binding {
namespace {

using pg::Node;
using pg::Nodes;

constexpr std::size_t kMaxDimensions = 6;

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
  const bool slice = std::ranges::any_of(subscripts, [](const Node* node) { return node->a_indices->is_slice != 0; });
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
  if (has_fields(record.type())) {
    for (const Target& field : fields_of(record)) {
      if (field.name == name) return field.value;
    }
  }
  refuse_call_as_field(name, record.type(), record.offset);
  if (!record.type().is(TypeId::Record)) {
    throw SqlError(SqlState::WrongObjectType, "column notation .{} applied to type {}, which is not a composite type",
                   name, type_name(record.type()))
        .at(record.offset);
  }
  throw SqlError(SqlState::UndefinedColumn, "could not identify column {} in record data type", quoted(name))
      .at(record.offset);
}

}  // namespace

Operand bind_indirection(Scope& scope, const Node& subject, Nodes steps) {
  Operand result = bind_expression(scope, subject);
  while (!steps.empty()) {
    const auto field =
        std::ranges::find_if(steps, [](const Node* step) { return step->node_case != PG_QUERY__NODE__NODE_A_INDICES; });
    const auto subscripts = static_cast<std::size_t>(field - steps.begin());
    result = subscripts > 0 ? subscript(scope, result, steps.first(subscripts)) : select_field(result, **field);
    steps = steps.subspan(std::max<std::size_t>(subscripts, 1));
  }
  return result;
}

}  // namespace sluice::binding
