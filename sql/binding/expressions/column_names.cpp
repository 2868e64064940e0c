#include <string>

#include "sql/binding/expressions/expressions.h"

namespace sluice::binding {
namespace {

using pg::Node;

// In the order of SQLValueFunctionOp.
constexpr const char* kValueFunctionNames[] = {
    "current_date", "current_time", "current_time",   "current_timestamp", "current_timestamp",
    "localtime",    "localtime",    "localtimestamp", "localtimestamp",    "current_role",
    "current_user", "user",         "session_user",   "current_catalog",   "current_schema"};

// In the order of XmlExprOp.
constexpr const char* kXmlNames[] = {"xmlconcat", "xmlelement", "xmlforest",    "xmlparse",
                                     "xmlpi",     "xmlroot",    "xmlserialize", nullptr};

// A weak name, such as a cast's type, gives way to a strong one inside it.
struct Name {
  std::string text = "?column?";
  bool strong = false;
};

const char* last_string(pg::Nodes nodes) {
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    if ((*node)->node_case == PG_QUERY__NODE__NODE_STRING) return (*node)->string->sval;
  }
  return nullptr;
}

Name name_of(const Binding& binding, const Node* node);

Name inner_name_or(const Binding& binding, const Node* inner, const char* weak) {
  Name name = name_of(binding, inner);
  return name.strong ? name : Name{weak};
}

Name subquery_name(const Binding& binding, const PgQuery__SubLink& link) {
  if (link.sub_link_type == PG_QUERY__SUB_LINK_TYPE__EXISTS_SUBLINK) return {"exists", true};
  if (link.sub_link_type == PG_QUERY__SUB_LINK_TYPE__ARRAY_SUBLINK) return {"array", true};
  const auto found = binding.subquery_names.find(&link);
  return found == binding.subquery_names.end() ? Name{} : Name{found->second, true};
}

Name name_of(const Binding& binding, const Node* node) {
  if (node == nullptr) return {};
  const auto strong = [](const char* text) { return text == nullptr ? Name{} : Name{text, true}; };
  switch (node->node_case) {
    case PG_QUERY__NODE__NODE_COLUMN_REF:
      return strong(last_string({node->column_ref->fields, node->column_ref->n_fields}));
    case PG_QUERY__NODE__NODE_A_INDIRECTION: {
      const char* field = last_string({node->a_indirection->indirection, node->a_indirection->n_indirection});
      return field != nullptr ? strong(field) : name_of(binding, node->a_indirection->arg);
    }
    case PG_QUERY__NODE__NODE_FUNC_CALL:
      return strong(last_string({node->func_call->funcname, node->func_call->n_funcname}));
    case PG_QUERY__NODE__NODE_A_EXPR:
      return strong(node->a_expr->kind == PG_QUERY__A__EXPR__KIND__AEXPR_NULLIF ? "nullif" : nullptr);
    case PG_QUERY__NODE__NODE_TYPE_CAST: {
      const PgQuery__TypeName& type = *node->type_cast->type_name;
      return inner_name_or(binding, node->type_cast->arg, last_string({type.names, type.n_names}));
    }
    case PG_QUERY__NODE__NODE_COLLATE_CLAUSE: return name_of(binding, node->collate_clause->arg);
    case PG_QUERY__NODE__NODE_CASE_EXPR: return inner_name_or(binding, node->case_expr->defresult, "case");
    case PG_QUERY__NODE__NODE_SUB_LINK: return subquery_name(binding, *node->sub_link);
    case PG_QUERY__NODE__NODE_GROUPING_FUNC: return strong("grouping");
    case PG_QUERY__NODE__NODE_A_ARRAY_EXPR: return strong("array");
    case PG_QUERY__NODE__NODE_XML_SERIALIZE: return strong("xmlserialize");
    case PG_QUERY__NODE__NODE_XML_EXPR:
      return strong(kXmlNames[node->xml_expr->op - PG_QUERY__XML_EXPR_OP__IS_XMLCONCAT]);
    case PG_QUERY__NODE__NODE_ROW_EXPR: return strong("row");
    case PG_QUERY__NODE__NODE_COALESCE_EXPR: return strong("coalesce");
    case PG_QUERY__NODE__NODE_MIN_MAX_EXPR:
      return strong(node->min_max_expr->op == PG_QUERY__MIN_MAX_OP__IS_GREATEST ? "greatest" : "least");
    case PG_QUERY__NODE__NODE_SQLVALUE_FUNCTION:
      return strong(
          kValueFunctionNames[node->sqlvalue_function->op - PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_CURRENT_DATE]);
    default: return {};
  }
}

}  // namespace

std::string column_name(const Binding& binding, const Node& node) { return name_of(binding, &node).text; }

}  // namespace sluice::binding
