#include "sql/binding/expressions/xml.h"

#include <algorithm>
#include <set>
#include <utility>

#include "functions/registry.h"
#include "functions/xml/building.h"
#include "functions/xml/paths.h"
#include "sql/binding/expressions/expressions.h"
#include "sql/binding/types/coercion.h"
#include "sql/binding/types/records.h"
#include "sql/binding/types/type_names.h"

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

// The files of xml_file() are handed over unread.
Expr bind_document(Scope& scope, const Node& node) {
  const Expr document = table_argument(scope, node, types::Xml);
  return is_call_of(document, "xml_file") ? document->arguments.front() : document;
}

Expr streaming_obstacle(const std::vector<Expr>& paths) {
  std::vector<std::string_view> texts;
  for (const Expr& path : paths) {
    if (path->kind != ExprKind::Constant || path->value.is_null()) return constant(Value::text("a path is computed"));
    texts.push_back(path->value.as<std::string_view>());
  }
  const std::optional<std::string> obstacle = xml::obstacle_to_streaming(texts.front(), std::span(texts).subspan(1));
  return obstacle ? constant(Value::text(*obstacle)) : null_constant(types::Text);
}

Expr bind_value(Scope& scope, const Node& node) {
  return resolve_unknown(scope.binding, bind_expression(scope, node)).expr;
}

// Names and values in turn. A column gives its own name.
std::vector<Expr> bind_named_values(Scope& scope, const PgQuery__XmlExpr& node) {
  const bool are_attributes = node.op == PG_QUERY__XML_EXPR_OP__IS_XMLELEMENT;
  std::vector<Expr> items;
  std::set<std::string> names;
  for (const Node* entry : Nodes(node.named_args, node.n_named_args)) {
    const PgQuery__ResTarget& item = *entry->res_target;
    const Expr value = bind_value(scope, *item.val);
    if (*item.name == '\0' && item.val->node_case != PG_QUERY__NODE__NODE_COLUMN_REF) {
      throw SqlError(SqlState::SyntaxError, "unnamed XML {} value must be a column reference",
                     are_attributes ? "attribute" : "element")
          .at(item.location);
    }
    const std::string name = *item.name != '\0'
                                 ? xml::name_for(item.name, xml::Escaping::Partial)
                                 : xml::name_for(column_name(scope.binding, *item.val), xml::Escaping::Full);
    if (are_attributes && !names.insert(name).second) {
      throw SqlError(SqlState::SyntaxError, "XML attribute name {} appears more than once", quoted(name))
          .at(item.location);
    }
    items.insert(items.end(), {constant(Value::text(name)), value});
  }
  return items;
}

Expr name_of(const PgQuery__XmlExpr& node) {
  return constant(Value::text(xml::name_for(node.name, xml::Escaping::Partial)));
}

Expr bind_element(Scope& scope, const PgQuery__XmlExpr& node) {
  std::vector<Expr> arguments = bind_named_values(scope, node);
  arguments.insert(arguments.begin(), {name_of(node), int4_constant(static_cast<std::int64_t>(node.n_named_args))});
  for (const Node* content : Nodes(node.args, node.n_args)) arguments.push_back(bind_value(scope, *content));
  return internal_call("xmlelement", std::move(arguments), types::Xml);
}

Expr bind_xml_call(Scope& scope, const PgQuery__XmlExpr& node) {
  const auto argument = [&](std::size_t index, Type type, std::string_view construct) {
    return bind_as(scope, *node.args[index], type, construct).expr;
  };
  std::vector<Expr> arguments;
  switch (node.op) {
    case PG_QUERY__XML_EXPR_OP__IS_XMLELEMENT: return bind_element(scope, node);
    case PG_QUERY__XML_EXPR_OP__IS_XMLFOREST:
      return internal_call("xmlforest", bind_named_values(scope, node), types::Xml);
    case PG_QUERY__XML_EXPR_OP__IS_XMLCONCAT:
      for (std::size_t i = 0; i < node.n_args; ++i) arguments.push_back(argument(i, types::Xml, "XMLCONCAT"));
      return internal_call("xmlconcat", std::move(arguments), types::Xml);
    case PG_QUERY__XML_EXPR_OP__IS_XMLPI:
      arguments.push_back(name_of(node));
      if (node.n_args > 0) arguments.push_back(argument(0, types::Text, "XMLPI"));
      return internal_call("xmlpi", std::move(arguments), types::Xml);
    case PG_QUERY__XML_EXPR_OP__IS_XMLROOT:
      arguments = {argument(0, types::Xml, "XMLROOT"), argument(1, types::Text, "XMLROOT"),
                   argument(2, types::Int4, "XMLROOT")};
      return internal_call("xmlroot", std::move(arguments), types::Xml);
    default:
      return internal_call(
          node.xmloption == PG_QUERY__XML_OPTION_TYPE__XMLOPTION_DOCUMENT ? "xmlparse_document" : "xmlparse_content",
          {argument(0, types::Text, "XMLPARSE")}, types::Xml);
  }
}

}  // namespace

FromItem bind_xml_table(Scope& scope, const PgQuery__RangeTableFunc& node) {
  const Override clause(scope.clause, Clause::FromFunction);
  std::vector<Expr> arguments = {nullptr, bind_document(scope, *node.docexpr),
                                 bind_namespaces(scope, {node.namespaces, node.n_namespaces}),
                                 table_argument(scope, *node.rowexpr, types::Text)};
  std::vector<Expr> paths = {arguments.back()};
  std::vector<Field> fields;
  bool has_ordinality = false;
  for (const Node* entry : Nodes(node.columns, node.n_columns)) {
    const PgQuery__RangeTableFuncCol& column = *entry->range_table_func_col;
    const bool counts = column.for_ordinality != 0;
    if (counts && std::exchange(has_ordinality, true)) {
      throw SqlError(SqlState::SyntaxError, "only one FOR ORDINALITY column is allowed").at(column.location);
    }
    if (std::ranges::any_of(fields, [&](const Field& field) { return field.name == column.colname; })) {
      throw SqlError(SqlState::SyntaxError, "column name {} is not unique", quoted(column.colname)).at(column.location);
    }
    const Type type = counts ? types::Int4 : resolve_type(*column.type_name, scope.binding.context.names);
    fields.push_back({column.colname, type});
    arguments.push_back(column.colexpr != nullptr ? table_argument(scope, *column.colexpr, types::Text)
                                                  : constant(Value::text(column.colname)));
    if (!counts) paths.push_back(arguments.back());
    arguments.push_back(column.coldefexpr != nullptr ? table_argument(scope, *column.coldefexpr, type)
                                                     : null_constant(type));
    arguments.push_back(counts ? null_constant(types::Bool) : constant(Value::boolean(column.is_not_null != 0)));
  }
  arguments.front() = streaming_obstacle(paths);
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
  return {bind_xml_call(scope, node), node.location};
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
