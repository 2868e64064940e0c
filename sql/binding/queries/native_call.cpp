#include "sql/binding/queries/native_call.h"

#include <limits>
#include <utility>

#include "catalog/type_spelling.h"
#include "catalog/user.h"
#include "functions/system/session_info.h"
#include "sql/binding/types/type_names.h"
#include "sql/native_describer.h"
#include "sql/views.h"

namespace sluice::binding {
namespace {

using pg::Nodes;

// The columns are needed before any value is computed, so only literals will do.
std::string constant_argument(const pg::Node& node, const NameResolver& names) {
  if (node.node_case == PG_QUERY__NODE__NODE_A_CONST && node.a_const->val_case == PG_QUERY__A__CONST__VAL_SVAL)
    return pg::constant_text(*node.a_const);
  if (node.node_case == PG_QUERY__NODE__NODE_TYPE_CAST) {
    const Type type = resolve_type(*node.type_cast->type_name, names);
    if (type == types::Text || type == types::Varchar) return constant_argument(*node.type_cast->arg, names);
  }
  if (node.node_case == PG_QUERY__NODE__NODE_A_EXPR && node.a_expr->lexpr != nullptr &&
      pg::dotted(pg::names_of({node.a_expr->name, node.a_expr->n_name})) == "||") {
    return constant_argument(*node.a_expr->lexpr, names) + constant_argument(*node.a_expr->rexpr, names);
  }
  throw unsupported("an argument of sys.native that is not a string constant");
}

void check_call(const PgQuery__FuncCall& call, const User& user) {
  if (!user.admin) throw SqlError(SqlState::InsufficientPrivilege, "permission denied for function native");
  if (call.n_args != 2 || call.func_variadic != 0 || call.agg_distinct != 0 || call.n_agg_order != 0) {
    throw SqlError(SqlState::UndefinedFunction, "function sys.native does not exist with these arguments")
        .with_hint("It takes the name of a source and a query.");
  }
}

std::vector<TableColumn> defined_columns(Nodes definitions, const NameResolver& names) {
  std::vector<TableColumn> columns;
  for (const pg::Node* node : definitions) {
    TableColumn& column = columns.emplace_back();
    column.name = node->column_def->colname;
    column.type = resolve_type(*node->column_def->type_name, names);
    if (!is_storable(column.type.id) && column.type.id != TypeId::Enum)
      throw unsupported(fmt::format("a column of type {} from sys.native", type_name(column.type)));
  }
  return columns;
}

// A value is converted to its defined type as its text would be.
void apply_definitions(std::vector<TableColumn> defined, Table& table) {
  if (defined.size() != table.columns.size()) {
    throw SqlError(SqlState::DatatypeMismatch, "the native query gives {} columns, but its definition list has {}",
                   table.columns.size(), defined.size());
  }
  for (std::size_t index = 0; index < defined.size(); ++index)
    defined[index].retyped = table.columns[index].retyped || defined[index].type != table.columns[index].type;
  table.columns = std::move(defined);
}

Table table_for(Binding& binding, const PgQuery__RangeFunction& item, const PgQuery__FuncCall& call) {
  const NameResolver& names = binding.context.names;
  check_call(call, names.user());
  const std::string source = constant_argument(*call.args[0], names);
  const std::string sql = constant_argument(*call.args[1], names);
  std::vector<TableColumn> defined = defined_columns({item.coldeflist, item.n_coldeflist}, names);
  if (auto* describer = dynamic_cast<NativeDescriber*>(binding.context.evaluation.session)) {
    Table table = describer->describe_native(source, sql);
    if (!defined.empty()) apply_definitions(std::move(defined), table);
    return table;
  }
  // Stored SQL is described for each catalog, which must not wait for a source.
  if (defined.empty() || binding.describes == nullptr)
    throw SqlError(SqlState::SyntaxError, "a column definition list is required for sys.native here");
  Table table;
  table.columns = std::move(defined);
  return table;
}

}  // namespace

bool is_native_call(const PgQuery__FuncCall& call) {
  return call.n_funcname == 2 && pg::dotted(pg::names_of({call.funcname, call.n_funcname})) == "sys.native";
}

const PgQuery__FuncCall* lone_native_call(const PgQuery__RangeFunction& item) {
  if (item.is_rowsfrom != 0 || item.ordinality != 0) return nullptr;
  const pg::Node& node = *pg::items_of(*item.functions[0]).front();
  return node.node_case == PG_QUERY__NODE__NODE_FUNC_CALL && is_native_call(*node.func_call) ? node.func_call : nullptr;
}

FromItem bind_native_call(Scope& scope, const PgQuery__RangeFunction& item, const PgQuery__FuncCall& call) {
  Binding& binding = scope.binding;
  std::shared_ptr<Table> table;
  try {
    table = std::make_shared<Table>(table_for(binding, item, call));
  } catch (SqlError& error) {
    error.at(call.location);
    throw;
  }
  binding.cacheable = false;
  binding.keep_secret(Secrecy::Tables);

  const Relation scan =
      scan_relation(binding, table, item.alias != nullptr ? item.alias->aliasname : "native", call.location);
  // The planner tells tables apart by oid.
  table->oid = std::numeric_limits<Oid>::max() - scan.plan->as<Scan>()->item;
  Relation relation{"native", {}, scan.plan};
  for (const Target& column : scan.columns) relation.columns.push_back({column.name, column.value});
  FromItem bound = add_relation(scope, std::move(relation), item.alias);

  if (binding.describes != nullptr && item.n_coldeflist == 0) {
    for (std::size_t index = 0; index < table->columns.size(); ++index)
      table->columns[index].name = bound.names.front().relation->columns[index].name;
    (*binding.describes)({table, static_cast<std::size_t>(call.location), true, item.alias != nullptr});
  }
  return bound;
}

}  // namespace sluice::binding
