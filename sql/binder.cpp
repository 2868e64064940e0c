#include "sql/binder.h"

#include <functional>
#include <string>
#include <utility>

#include "sql/binding/expressions/expressions.h"
#include "sql/binding/queries/queries.h"
#include "sql/binding/types/coercion.h"
#include "sql/binding/types/type_names.h"
#include "sql/binding/writes/table_definition.h"
#include "sql/binding/writes/writes.h"
#include "sql/parser.h"

namespace sluice {
namespace {

using binding::Binding;
using binding::Subquery;

BoundQuery bind_with(const BindContext& context, const WrittenHints& hints,
                     const std::function<Subquery(Binding&)>& bind) {
  std::vector<Type> parameter_types(context.parameter_types.begin(), context.parameter_types.end());
  while (true) {
    Binding binding(context, parameter_types, hints);
    const Subquery query = bind(binding);
    if (!binding.lifted_too_early()) return binding.finish(query);
    parameter_types.resize(binding.parameter_count(), types::Unknown);
  }
}

BoundQuery bind_argument_row(const std::vector<Syntax>& arguments, std::span<const Type> types,
                             const BindContext& context) {
  return bind_with(context, nullptr, [&](Binding& state) {
    binding::Scope scope(state, nullptr);
    binding::Operands row;
    for (const Type type : types) {
      const binding::Operand value = bind_in_clause(scope, *arguments[row.size()], binding::Clause::Arguments);
      if (!binding::can_coerce(value.type(), type, CastContext::Assignment)) {
        throw SqlError(SqlState::DatatypeMismatch, "parameter ${} of type {} cannot be coerced to the expected type {}",
                       row.size() + 1, type_name(value.type()), type_name(type))
            .with_hint("You will need to rewrite or cast the expression.")
            .at(value.offset);
      }
      row.push_back(coerce(state, value, type));
    }
    return values_query(state, {row}, types_of(row));
  });
}

// The tree of a text that is just `SELECT NULL::type`, or null.
const PgQuery__TypeName* lone_type_name(const std::vector<Statement>& statements) {
  const QueryStatement* query = statements.size() == 1 ? statements.front().as<QueryStatement>() : nullptr;
  if (query == nullptr) return nullptr;
  PgQuery__SelectStmt rest = *query->syntax->select_stmt;
  if (rest.n_target_list != 1) return nullptr;
  const PgQuery__ResTarget& target = *rest.target_list[0]->res_target;
  rest.n_target_list = 0;
  static const Statement bare = parse_sql("SELECT").front();
  if (!pg::same_syntax(rest.base, bare.as<QueryStatement>()->syntax->select_stmt->base) || pg::given(target.name) ||
      target.val->node_case != PG_QUERY__NODE__NODE_TYPE_CAST ||
      target.val->type_cast->arg->node_case != PG_QUERY__NODE__NODE_A_CONST) {
    return nullptr;
  }
  return target.val->type_cast->type_name;
}

}  // namespace

BoundQuery bind_query(const QueryStatement& query, const BindContext& context) {
  const pg::Node& node = *query.syntax;
  return bind_with(context, query.hints, [&](Binding& state) {
    if (node.node_case == PG_QUERY__NODE__NODE_COPY_STMT) return bind_copied_table(state, *node.copy_stmt);
    if (node.node_case != PG_QUERY__NODE__NODE_SELECT_STMT) throw unsupported("COPY of a data-modifying statement");
    return bind_select(state, nullptr, *node.select_stmt);
  });
}

Type bind_type(const Syntax& type_name, const BindContext& context) {
  return binding::base_of(binding::resolve_type(*type_name->type_name, context.names));
}

std::optional<Type> type_named(std::string_view text, const NameResolver& names) {
  try {
    const std::vector<Statement> statements = parse_sql("SELECT NULL::" + std::string(text));
    const PgQuery__TypeName* name = lone_type_name(statements);
    if (name == nullptr) throw SqlError(SqlState::SyntaxError, "invalid type name {}", quoted(text));
    const bool pseudo =
        name->n_names == 1 && builtin_type(name->names[0]->string->sval).value_or(Type()).id >= TypeId::Any;
    return pseudo ? builtin_type(name->names[0]->string->sval) : binding::find_named_type(*name, names);
  } catch (const SqlError& error) {
    throw SqlError(error.state(), "{}", error.what());  // its offset is not one of the client's text
  }
}

TablePtr resolve_table(const TableName& name, const NameResolver& names) {
  const std::string written = name.schema.empty() ? name.name : name.schema + '.' + name.name;
  if (!name.database.empty() && name.database != names.database_name()) {
    throw pg::in_another_database(quoted(name.database + '.' + written)).at(name.offset);
  }
  try {
    if (TablePtr table = names.find_table(name.schema, name.name)) return table;
  } catch (SqlError& error) {
    error.at(name.offset);
    throw;
  }
  throw SqlError(SqlState::UndefinedTable, "relation {} does not exist", quoted(written)).at(name.offset);
}

BoundQuery bind_arguments(const ExecuteStatement& statement, std::span<const Type> types, const BindContext& context) {
  if (statement.arguments.size() != types.size() && !types.empty()) {
    throw SqlError(SqlState::SyntaxError, "wrong number of parameters for prepared statement {}",
                   quoted(statement.name))
        .with_detail(fmt::format("Expected {} parameters but got {}.", types.size(), statement.arguments.size()));
  }
  return bind_argument_row(statement.arguments, types, context);
}

BoundQuery bind_arguments(const CallStatement& statement, std::span<const Type> types, const BindContext& context) {
  if (statement.arguments.size() != types.size()) {
    throw SqlError(SqlState::UndefinedFunction, "procedure {} with {} arguments does not exist", statement.name,
                   statement.arguments.size())
        .at(statement.offset);
  }
  return bind_argument_row(statement.arguments, types, context);
}

BoundTableDefinition bind_create_table(const CreateTableStatement& statement, const BindContext& context) {
  const pg::Node& node = *statement.syntax;
  if (node.node_case == PG_QUERY__NODE__NODE_CREATE_STMT)
    return binding::bind_table_elements(*node.create_stmt, context.names);
  const bool select_into = node.node_case == PG_QUERY__NODE__NODE_SELECT_STMT;
  const pg::Node& query = select_into ? node : *node.create_table_as_stmt->query;
  if (query.node_case != PG_QUERY__NODE__NODE_SELECT_STMT) throw unsupported("CREATE TABLE AS EXECUTE");
  const PgQuery__IntoClause* into = select_into ? pg::into_clause(*query.select_stmt) : node.create_table_as_stmt->into;
  return binding::table_for_query(*into, bind_with(context, statement.hints, [&](Binding& state) {
    state.allowed_into = into;
    return bind_select(state, nullptr, *query.select_stmt);
  }));
}

}  // namespace sluice
