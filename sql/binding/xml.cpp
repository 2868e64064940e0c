#include "sql/binding/xml.h"

#include <algorithm>
#include <set>
#include <utility>

#include "functions/registry.h"
#include "sql/binding/coercion.h"
#include "sql/binding/expressions.h"
#include "sql/binding/records.h"
#include "sql/binding/type_names.h"

namespace sluice::binding {
namespace {

using pg::Node;
using pg::Nodes;

Operand bind_as(Scope& scope, const Node& node, Type type, std::string_view construct) {
  return coerce_for(scope.binding, bind_expression(scope, node), type, construct);
}

Expr table_argument(Scope& scope, const Node& node, Type type) {
  const Operand value = bind_as(scope, node, type, "XMLTABLE");
  if (scope.deferred.empty()) return cast_explicitly(scope.binding, value, type, value.offset).expr;
  throw SqlError(SqlState::FeatureNotSupported, "set-returning functions must appear at top level of FROM")
      .at(value.offset);
}

// Prefixes and URIs in turn.
Expr bind_namespaces(Scope& scope, Nodes nodes) {
  std::vector<Expr> items;
  std::set<std::string_view> prefixes;
  for (const Node* node : nodes) {
    const PgQuery__ResTarget& entry = *node->res_target;
    if (*entry.name == '\0') throw unsupported("DEFAULT namespace").at(entry.location);
    if (!prefixes.insert(entry.name).second) {
      throw SqlError(SqlState::SyntaxError, "namespace name {} is not unique", quoted(entry.name)).at(entry.location);
    }
    items.push_back(constant(Value::text(entry.name)));
    items.push_back(table_argument(scope, *entry.val, types::Text));
  }
  const Type type = array_of(types::Text);
  return items.empty() ? empty_array(type) : internal_call("array_construct", std::move(items), type);
}

Expr as_document(Expr text) { return internal_call("xmlparse_document", {std::move(text)}, types::Xml); }

}  // namespace

FromItem bind_xml_table(Scope& scope, const PgQuery__RangeTableFunc& node) {
  const Override clause(scope.clause, Clause::FromFunction);
  std::vector<Expr> arguments = {table_argument(scope, *node.docexpr, types::Xml),
                                 bind_namespaces(scope, {node.namespaces, node.n_namespaces}),
                                 table_argument(scope, *node.rowexpr, types::Text)};
  std::vector<Field> fields;
  bool has_ordinality = false;
  for (const Node* entry : Nodes(node.columns, node.n_columns)) {
    const PgQuery__RangeTableFuncCol& column = *entry->range_table_func_col;
    const bool counts = column.for_ordinality != 0;
    if (counts && std::exchange(has_ordinality, true)) {
      throw SqlError(SqlState::SyntaxError, "only one FOR ORDINALITY column is allowed").at(column.location);
    }
    if (std::any_of(fields.begin(), fields.end(), [&](const Field& field) { return field.name == column.colname; })) {
      throw SqlError(SqlState::SyntaxError, "column name {} is not unique", quoted(column.colname)).at(column.location);
    }
    const Type type = counts ? types::Int4 : resolve_type(*column.type_name, scope.binding.context.names);
    fields.push_back({column.colname, type});
    arguments.push_back(column.colexpr != nullptr ? table_argument(scope, *column.colexpr, types::Text)
                                                  : constant(Value::text(column.colname)));
    arguments.push_back(column.coldefexpr != nullptr ? table_argument(scope, *column.coldefexpr, type)
                                                     : null_constant(type));
    arguments.push_back(counts ? null_constant(types::Bool) : constant(Value::boolean(column.is_not_null != 0)));
  }
  const Column record = scope.binding.columns.make(record_of(std::move(fields)), "xmltable");
  Expand expand;
  expand.calls.push_back({functions_named("xmltable").front(), std::move(arguments), {record}});
  return add_relation(scope, {"xmltable", fields_of({column_ref(record)}), make_plan(expand, {one_row()})}, node.alias);
}

Operand bind_xml_expression(Scope& scope, const PgQuery__XmlExpr& node) {
  if (node.op == PG_QUERY__XML_EXPR_OP__IS_DOCUMENT) {
    const Operand value = bind_as(scope, *node.args[0], types::Xml, "IS DOCUMENT");
    return value.with(internal_call("xml_is_well_formed_document", {cast(value.expr, types::Text)}, types::Bool));
  }
  if (node.op != PG_QUERY__XML_EXPR_OP__IS_XMLPARSE) {
    throw unsupported("building XML with XMLELEMENT, XMLFOREST, XMLCONCAT, XMLPI or XMLROOT").at(node.location);
  }
  const Expr text = bind_as(scope, *node.args[0], types::Text, "XMLPARSE").expr;
  return {node.xmloption == PG_QUERY__XML_OPTION_TYPE__XMLOPTION_DOCUMENT ? as_document(text) : cast(text, types::Xml),
          node.location};
}

Operand bind_xml_serialize(Scope& scope, const PgQuery__XmlSerialize& node) {
  Expr text = cast(bind_as(scope, *node.expr, types::Xml, "XMLSERIALIZE").expr, types::Text);
  if (node.xmloption == PG_QUERY__XML_OPTION_TYPE__XMLOPTION_DOCUMENT) {
    text = internal_call("xmlserialize_document", {text}, types::Text);
  }
  const Type type = resolve_type(*node.type_name, scope.binding.context.names);
  if (!is_string(type)) {
    throw SqlError(SqlState::CannotCoerce, "cannot cast XMLSERIALIZE result to {}", type_name(type)).at(node.location);
  }
  // Like an assignment, it may cut only spaces.
  if (type.typmod >= 0) {
    text =
        internal_call(info_of(type.id).name,
                      {cast(text, base_of(type)), int4_constant(type.typmod), constant(Value::boolean(false))}, type);
  }
  return {text->type == type ? text : cast(text, type), node.location};
}

}  // namespace sluice::binding
