#include "sql/binding/queries/select_list.h"

#include <utility>

#include "sql/binding/expressions/expressions.h"
#include "sql/binding/types/coercion.h"

namespace sluice::binding {
namespace {

constexpr std::size_t kMaxTargets = 1664;

void check_width(std::size_t targets) {
  if (targets > kMaxTargets)
    throw SqlError(SqlState::TooManyColumns, "target lists can have at most {} entries", kMaxTargets);
}

// A bare column keeps its table and number for RowDescription.
void copy_origin(const Scope& scope, Target& target) {
  if (target.value.expr->kind != ExprKind::Column) return;
  for (const VisibleRelation& entry : scope.visible) {
    for (const Target& column : entry.relation->columns) {
      if (!same_expr(column.value.expr, target.value.expr)) continue;
      target.table_oid = column.table_oid;
      target.column_number = column.column_number;
      return;
    }
  }
}

std::vector<Target> bind_targets(Scope& scope, pg::Nodes nodes) {
  const Override clause(scope.clause, Clause::Select);
  std::vector<Target> targets;
  for (const pg::Node* node : nodes) {
    const PgQuery__ResTarget& item = *node->res_target;
    if (const auto columns = expand_star(scope, *item.val)) {
      targets.insert(targets.end(), columns->begin(), columns->end());
    } else {
      const Operand value = bind_expression(scope, *item.val);
      targets.push_back({pg::given(item.name) ? item.name : column_name(scope.binding, *item.val), value});
      if (item.val->node_case == PG_QUERY__NODE__NODE_COLUMN_REF) copy_origin(scope, targets.back());
    }
    check_width(targets.size());
  }
  return targets;
}

}  // namespace

SelectList::SelectList(Scope& scope, pg::Nodes nodes) : SelectList(scope, bind_targets(scope, nodes)) {}

SelectList::SelectList(Scope& scope, std::vector<Target> given)
    : targets(std::move(given)), shown(targets.size()), scope_(scope) {}

void SelectList::show(const std::vector<Target>& more) {
  targets.insert(targets.end(), more.begin(), more.end());
  shown = targets.size();
}

// In GROUP BY a column of the input wins over an output column of its name; elsewhere it is the other way round.
std::optional<std::size_t> SelectList::find_by_name(const pg::Node& item) {
  if (item.node_case != PG_QUERY__NODE__NODE_COLUMN_REF || item.column_ref->n_fields != 1) return std::nullopt;
  const std::string name = pg::names_of({item.column_ref->fields, 1}).front();
  const int offset = item.column_ref->location;
  if (scope_.clause == Clause::GroupBy && is_input_column(scope_, name, offset)) return std::nullopt;
  std::optional<std::size_t> found;
  for (std::size_t position = 0; position < shown; ++position) {
    if (targets[position].name != name) continue;
    if (found && !same_expr(targets[*found].value.expr, targets[position].value.expr)) {
      throw SqlError(SqlState::AmbiguousColumn, "{} {} is ambiguous", clause_name(scope_.clause), quoted(name))
          .at(offset);
    }
    found = found.value_or(position);
  }
  return found;
}

std::size_t SelectList::find_by_number(const PgQuery__AConst& number) const {
  if (number.val_case != PG_QUERY__A__CONST__VAL_IVAL) {
    throw SqlError(SqlState::SyntaxError, "non-integer constant in {}", clause_name(scope_.clause)).at(number.location);
  }
  const int position = number.ival->ival;
  if (position < 1 || static_cast<std::size_t>(position) > shown) {
    throw SqlError(SqlState::InvalidColumnReference, "{} position {} is not in select list", clause_name(scope_.clause),
                   position)
        .at(number.location);
  }
  return static_cast<std::size_t>(position - 1);
}

std::size_t SelectList::find_or_add(const Operand& value) {
  for (std::size_t position = 0; position < targets.size(); ++position) {
    if (!same_expr(targets[position].value.expr, value.expr)) continue;
    resolve_unknown(scope_.binding, value);  // a parameter gets its type at each reference
    return position;
  }
  targets.push_back({"key", value});
  check_width(targets.size());
  return targets.size() - 1;
}

std::size_t SelectList::resolve(const pg::Node& item) {
  std::optional<std::size_t> position = find_by_name(item);
  if (item.node_case == PG_QUERY__NODE__NODE_A_CONST) position = find_by_number(*item.a_const);
  if (!position) position = find_or_add(bind_expression(scope_, item));
  Operand& value = targets[*position].value;
  for (const CallKind kind : {CallKind::Aggregate, CallKind::Grouping, CallKind::Window}) {
    if (const LiftedCall* call = scope_.find_call(value.expr, kind)) scope_.check_allowed(kind, call->offset);
  }
  value = resolve_unknown(scope_.binding, value);
  return *position;
}

}  // namespace sluice::binding
