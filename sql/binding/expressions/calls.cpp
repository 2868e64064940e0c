#include <algorithm>
#include <utility>

#include "core/carried.h"
#include "functions/registry.h"
#include "sql/binding/expressions/expressions.h"
#include "sql/binding/queries/native_call.h"
#include "sql/binding/types/coercion.h"
#include "sql/binding/types/records.h"
#include "sql/binding/types/type_names.h"

namespace sluice::binding {
namespace {

using pg::Node;
using pg::Nodes;

CallSite named_call_site(const NameResolver& names, const PgQuery__FuncCall& node) {
  const std::vector<std::string> parts = pg::names_of({node.funcname, node.n_funcname});
  const std::string_view schema = schema_of(parts, names, node.location);
  if (schema.empty() || schema == "pg_catalog" || schema == "information_schema" || schema == "sys")
    return {parts.back(), {}, node.location};
  return {pg::dotted(parts), {}, node.location, {}, names.source_functions(schema, parts.back())};
}

// Variadic functions take their arguments one by one. Returns the array if its length is not known here, and then
// leaves a stand-in for its elements.
std::optional<Operand> spread_last_argument(Binding& binding, CallSite& site) {
  const std::span<const Function* const> overloads = functions_named(site.name);
  const auto variadic =
      std::ranges::find_if(overloads, [](const Function* function) { return function->has(Variadic); });
  if (variadic == overloads.end()) return std::nullopt;
  const Type declared = *((*variadic)->parameters.end() - 1);
  Operand array = site.arguments.back();
  if (array.is_unknown() && declared.id < TypeId::Any) array = coerce(binding, array, array_of(declared));
  site.arguments.pop_back();
  if (!array.type().is_array) {
    throw SqlError(SqlState::DatatypeMismatch, "VARIADIC argument must be an array").at(array.offset);
  }
  if (is_call_of(array.expr, "array_construct") && !array.expr->arguments.front()->type.is_array) {
    for (const Expr& element : array.expr->arguments) site.arguments.push_back(array.with(element));
    return std::nullopt;
  }
  site.arguments.push_back(array.with(null_constant(array.type().element())));
  return array;
}

Expr call_with_array(const ResolvedCall& resolved, const Operand& array) {
  std::vector<Expr> arguments = expressions_of(resolved.arguments);
  arguments.back() = array.expr;
  arguments.insert(arguments.begin(), constant(Value::text(resolved.function->name)));
  return internal_call("variadic_call", std::move(arguments), resolved.result);
}

void add_argument(Scope& scope, CallSite& site, const Node& node) {
  if (node.node_case != PG_QUERY__NODE__NODE_NAMED_ARG_EXPR) {
    site.arguments.push_back(bind_expression(scope, node));
    if (site.argument_names.empty()) return;
    throw SqlError(SqlState::SyntaxError, "positional argument cannot follow named argument")
        .at(site.arguments.back().offset);
  }
  const PgQuery__NamedArgExpr& named = *node.named_arg_expr;
  if (std::ranges::find(site.argument_names, named.name) != site.argument_names.end()) {
    throw SqlError(SqlState::SyntaxError, "argument name {} used more than once", quoted(named.name))
        .at(named.location);
  }
  site.argument_names.emplace_back(named.name);
  site.arguments.push_back(bind_expression(scope, *named.arg));
}

CallSite bind_call_site(Scope& scope, const PgQuery__FuncCall& node) {
  CallSite site = named_call_site(scope.binding.context.names, node);
  for (const Node* argument : Nodes(node.args, node.n_args)) add_argument(scope, site, *argument);
  if (node.agg_within_group != 0) {
    if (node.func_variadic != 0) throw unsupported("VARIADIC with WITHIN GROUP").at(node.location);
    for (const Node* key : Nodes(node.agg_order, node.n_agg_order)) add_argument(scope, site, *key->sort_by->node);
  }
  return site;
}

// int4(x) is x::int4 when no function of that name takes x as it is.
std::optional<Operand> as_cast(Binding& binding, const CallSite& site) {
  if (site.arguments.size() != 1 || !site.argument_names.empty()) return std::nullopt;
  const Operand& argument = site.arguments.front();
  const std::optional<Type> type = builtin_type(site.name);
  if (!type || type->id >= TypeId::Record || find_function(site.name, {argument.type()}) != nullptr ||
      argument.type().is(TypeId::Record) || !can_coerce(argument.type(), *type, CastContext::Explicit)) {
    return std::nullopt;
  }
  Operand result = cast_explicitly(binding, argument, *type, site.offset);
  result.offset = site.offset;
  return result;
}

void forbid_aggregate_syntax(const PgQuery__FuncCall& node, std::string_view name) {
  const auto forbid = [&](bool present, std::string_view what) {
    if (!present) return;
    throw SqlError(SqlState::WrongObjectType, "{} specified, but {} is not an aggregate function", what, name)
        .at(node.location);
  };
  forbid(node.agg_star != 0, fmt::format("{}(*)", name));
  forbid(node.agg_distinct != 0, "DISTINCT");
  forbid(node.agg_within_group != 0, "WITHIN GROUP");
  forbid(node.n_agg_order > 0, "ORDER BY");
  forbid(node.agg_filter != nullptr, "FILTER");
  if (node.over != nullptr) {
    throw SqlError(SqlState::WrongObjectType,
                   "OVER specified, but {} is not a window function nor an aggregate function", name)
        .at(node.location);
  }
}

void check_aggregate_syntax(const PgQuery__FuncCall& node, const Function& function) {
  const auto wrong = [&](const std::string& message) {
    throw SqlError(SqlState::WrongObjectType, "{}", message).at(node.location);
  };
  const std::string name(function.name);
  if (function.is<WindowKernel>()) {
    if (node.over == nullptr) wrong("window function " + name + " requires an OVER clause");
    if (node.agg_within_group != 0) wrong("window function " + name + " cannot have WITHIN GROUP");
  } else if (function.has(OrderedSet)) {
    if (node.agg_within_group == 0) wrong("WITHIN GROUP is required for ordered-set aggregate " + name);
  } else if (node.agg_within_group != 0) {
    wrong(name + " is not an ordered-set aggregate, so it cannot have WITHIN GROUP");
  } else if (node.n_args == 0 && node.agg_star == 0) {
    wrong(name + "(*) must be used to call a parameterless aggregate function");
  }
}

// A call that gives fewer rows than another is padded with NULLs, and no function gives a row of NULLs itself.
Expr record_unless_padded(const std::vector<Target>& columns) {
  std::vector<Expr> nulls;
  nulls.reserve(columns.size());
  for (const Target& column : columns) nulls.push_back(is_null(column.value.expr));
  const Expr row = record_from(columns);
  return case_when({conjunction(nulls), null_constant(row->type), row}, row->type);
}

// These aggregates of money are taken of its amounts as numerics, which is exact. Returns its type if this is one.
std::optional<Type> aggregate_amounts(Binding& binding, CallSite& site) {
  if (site.arguments.size() != 1 || builtin_carried_name(site.arguments[0].type()) != "money") return std::nullopt;
  if (site.name != "sum" && site.name != "min" && site.name != "max") return std::nullopt;
  const Type money = site.arguments[0].type();
  site.arguments[0] = cast_explicitly(binding, site.arguments[0], types::Numeric, site.offset);
  return money;
}

Operand simple_call(Scope& scope, std::string_view name, int offset) {
  return resolve_call(scope.binding, {std::string(name), {}, offset}).as_operand(offset);
}

}  // namespace

std::vector<Target> defer_set_call(Scope& scope, const ResolvedCall& resolved, int offset) {
  scope.check_allowed(CallKind::SetReturning, offset);
  std::vector<Field> fields = resolved.columns;
  if (fields.empty()) fields.push_back({std::string(resolved.function->name), resolved.result});
  const std::vector<Expr> arguments = expressions_of(resolved.arguments);

  // Equal calls run in step, and so give equal rows.
  auto call = std::ranges::find_if(scope.deferred, [&](const SetCall& known) {
    return known.function == resolved.function && same_expressions(known.arguments, arguments);
  });
  if (call == scope.deferred.end() || scope.clause == Clause::FromFunction) {
    call = scope.deferred.insert(scope.deferred.end(), {resolved.function, arguments, {}});
    for (const Field& field : fields) {
      call->results.push_back(scope.binding.columns.make(field.type, field.name));
      scope.calls.push_back({call->results.back().id, CallKind::SetReturning, offset});
    }
  }
  std::vector<Target> columns;
  for (const Field& field : fields)
    columns.push_back({field.name, {column_ref(call->results[columns.size()]), offset}});
  return columns;
}

Operand bind_call(Scope& scope, const PgQuery__FuncCall& node) {
  if (is_native_call(node)) throw unsupported("sys.native other than as a whole item of FROM").at(node.location);
  CallSite site = bind_call_site(scope, node);
  const std::optional<Operand> array =
      node.func_variadic != 0 ? spread_last_argument(scope.binding, site) : std::nullopt;
  Expr filter;
  if (node.agg_filter != nullptr) {
    const Override clause(scope.clause, Clause::Filter);
    filter = bind_condition(scope, *node.agg_filter, "FILTER");
  }
  if (const std::optional<Operand> converted = as_cast(scope.binding, site)) {
    forbid_aggregate_syntax(node, site.name);
    return *converted;
  }
  const std::optional<Type> money = aggregate_amounts(scope.binding, site);
  const ResolvedCall resolved = resolve_call(scope.binding, site);
  const Function& function = *resolved.function;
  if (function.is<AccumulatorFactory>() || function.is<WindowKernel>()) {
    check_aggregate_syntax(node, function);
    const Operand result = node.over != nullptr ? bind_window_call(scope, node, resolved, filter)
                                                : bind_aggregate(scope, node, resolved, filter);
    return money ? cast_explicitly(scope.binding, result, *money, node.location) : result;
  }
  forbid_aggregate_syntax(node, site.name);
  // SQL's own syntax may put an argument first: x AT TIME ZONE z.
  int offset = node.location;
  for (const Operand& argument : site.arguments)
    offset = argument.offset < 0 ? offset : std::min(offset, argument.offset);
  if (array) return {call_with_array(resolved, *array), offset};
  if (function.is<Kernel>()) return resolved.as_operand(offset);
  const std::vector<Target> columns = defer_set_call(scope, resolved, offset);
  if (columns.size() == 1) return columns.front().value;
  return {scope.clause == Clause::FromFunction ? record_from(columns) : record_unless_padded(columns), offset};
}

Operand bind_value_function(Scope& scope, const PgQuery__SQLValueFunction& node) {
  const auto clock = [&](std::string_view name, Type type) {
    const int precision = node.typmod < 0 ? -1 : std::min(node.typmod, kMaxTimePrecision);
    return Operand{cast(internal_call(name, {}, type), type.with_typmod(precision)), node.location};
  };
  switch (node.op) {
    case PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_CURRENT_DATE: return clock("current_date", types::Date);
    case PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_CURRENT_TIME:
    case PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_CURRENT_TIME_N: return clock("current_time", types::TimeTz);
    case PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_CURRENT_TIMESTAMP:
    case PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_CURRENT_TIMESTAMP_N: return clock("now", types::TimestampTz);
    case PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_LOCALTIME:
    case PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_LOCALTIME_N: return clock("localtime", types::Time);
    case PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_LOCALTIMESTAMP:
    case PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_LOCALTIMESTAMP_N: return clock("localtimestamp", types::Timestamp);
    case PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_SESSION_USER: return simple_call(scope, "session_user", node.location);
    case PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_CURRENT_CATALOG:
      return simple_call(scope, "current_database", node.location);
    case PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_CURRENT_SCHEMA:
      return simple_call(scope, "current_schema", node.location);
    default: return simple_call(scope, "current_user", node.location);
  }
}

}  // namespace sluice::binding
