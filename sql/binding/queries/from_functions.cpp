#include <algorithm>
#include <utility>

#include "functions/registry.h"
#include "sql/binding/expressions/expressions.h"
#include "sql/binding/queries/queries.h"
#include "sql/binding/types/coercion.h"
#include "sql/binding/types/records.h"
#include "sql/binding/types/type_names.h"

namespace sluice::binding {
namespace {

using pg::Node;
using pg::Nodes;

// The functions of one FROM item: one, or several with ROWS FROM.
class FunctionList {
 public:
  explicit FunctionList(Scope& scope) : scope_(scope) {}

  void add(const Node& node, Nodes definitions) {
    if (is_multiple_unnest(node)) {
      for (const Node* array : Nodes(node.func_call->args, node.func_call->n_args))
        add_unnest(*array, node.func_call->location);
      return;
    }
    const Operand value = resolve_unknown(scope_.binding, bind_expression(scope_, node));
    add_value(value, column_name(scope_.binding, node), definitions);
  }

  Relation finish(const PgQuery__RangeFunction& node) {
    if (!expand_.calls.empty()) {
      for (const Assignment& plain : computed_) {
        expand_.calls.push_back({functions_named("one_row").front(), {plain.value}, {plain.column}});
      }
    }
    const bool scalar = scalars_ == 1 && columns_.size() == 1;
    if (scalar && takes_alias_ && node.alias != nullptr) columns_.front().name = node.alias->aliasname;
    if (node.ordinality != 0) {
      expand_.ordinality = scope_.binding.columns.make(types::Int8, "ordinality");
      columns_.push_back({"ordinality", {column_ref(*expand_.ordinality)}});
      if (expand_.calls.empty()) computed_.push_back({*expand_.ordinality, constant(Value::integer(1))});
    }
    const Plan plan =
        expand_.calls.empty() ? make_plan(Project{computed_}, {one_row()}) : make_plan(expand_, {one_row()});
    Relation relation{name_, columns_, plan};
    relation.scalar = scalar && node.ordinality == 0;
    return relation;
  }

 private:
  static bool is_multiple_unnest(const Node& node) {
    if (node.node_case != PG_QUERY__NODE__NODE_FUNC_CALL) return false;
    const PgQuery__FuncCall& call = *node.func_call;
    return call.n_args > 1 && call.n_funcname == 1 && std::string_view(call.funcname[0]->string->sval) == "unnest";
  }

  void add_unnest(const Node& array, int offset) {
    const ResolvedCall resolved = resolve_call(scope_.binding, {"unnest", {bind_expression(scope_, array)}, offset});
    add_value(defer_set_call(scope_, resolved, offset).front().value, "unnest", {});
  }

  // The set-returning call that `value` is the result of, taken out of the scope.
  std::optional<SetCall> take_set_call(const Operand& value) {
    std::vector<SetCall> calls = std::exchange(scope_.deferred, {});
    if (calls.empty()) return std::nullopt;
    const Expr& first = is_call_of(value.expr, "row_construct") ? value.expr->arguments.front() : value.expr;
    if (calls.size() == 1 && same_expr(first, column_ref(calls.front().results.front()))) return calls.front();
    const Expr inner = column_ref(calls.front().results.front());
    throw SqlError(SqlState::FeatureNotSupported, "set-returning functions must appear at top level of FROM")
        .at(scope_.find_call(inner, CallKind::SetReturning)->offset);
  }

  // A function that returns `record` gets its fields from the column definition list.
  Type defined_type(const Operand& value, Nodes definitions) const {
    const bool open_record = value.type().is(TypeId::Record) && !has_fields(value.type());
    if (definitions.empty() ? open_record : !value.type().is(TypeId::Record)) {
      throw SqlError(SqlState::SyntaxError, "a column definition list is {} for functions returning \"record\"",
                     open_record ? "required" : "only allowed")
          .at(open_record ? value.offset : definitions.front()->column_def->location);
    }
    if (definitions.empty()) return value.type();
    std::vector<Field> fields;
    for (const Node* node : definitions) {
      fields.push_back(
          {node->column_def->colname, resolve_type(*node->column_def->type_name, scope_.binding.context.names)});
    }
    return record_of(std::move(fields));
  }

  void add_value(Operand value, const std::string& name, Nodes definitions) {
    if (name_.empty()) name_ = name;
    std::string column = name;
    const Type defined = defined_type(value, definitions);
    const Type type = has_fields(value.type()) ? value.type() : defined;
    if (std::optional<SetCall> call = take_set_call(value)) {
      if (call->results.size() == 1) {
        call->results.front().type = type;
        value.expr = column_ref(call->results.front());
      }
      takes_alias_ = call->function->columns.empty();
      if (!takes_alias_) column = call->function->columns.front().name;
      expand_.calls.push_back(std::move(*call));
    } else {
      ExprNode typed = *value.expr;
      typed.type = type;
      computed_.push_back({scope_.binding.columns.make(type, name), make_expr(std::move(typed))});
      value.expr = column_ref(computed_.back().column);
    }
    if (has_fields(type)) {
      for (Target& field : fields_of(coerce(scope_.binding, value, defined))) columns_.push_back(std::move(field));
    } else {
      columns_.push_back({column, value});
      ++scalars_;
    }
  }

  Scope& scope_;
  std::string name_;
  std::vector<Target> columns_;
  Expand expand_;
  std::vector<Assignment> computed_;
  std::size_t scalars_ = 0;
  bool takes_alias_ = true;  // whether a lone column is named after the item's alias
};

}  // namespace

FromItem bind_from_function(Scope& scope, const PgQuery__RangeFunction& node) {
  const Override clause(scope.clause, Clause::FromFunction);
  if (node.n_coldeflist > 0 && (node.n_functions > 1 || node.ordinality != 0)) {
    throw SqlError(SqlState::SyntaxError, "{} cannot be used with a column definition list",
                   node.n_functions > 1 ? "ROWS FROM() with multiple functions" : "WITH ORDINALITY")
        .at(node.coldeflist[0]->column_def->location);
  }
  FunctionList functions(scope);
  for (const Node* entry : Nodes(node.functions, node.n_functions)) {
    const Nodes pair = pg::items_of(*entry);
    const bool has_own = pair[1]->node_case == PG_QUERY__NODE__NODE_LIST;
    functions.add(*pair[0], has_own ? pg::items_of(*pair[1]) : Nodes(node.coldeflist, node.n_coldeflist));
  }
  // From here on their results are columns like any other.
  std::erase_if(scope.calls, [](const LiftedCall& call) { return call.kind == CallKind::SetReturning; });
  return add_relation(scope, functions.finish(node), node.alias);
}

}  // namespace sluice::binding
