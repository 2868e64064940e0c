#include <algorithm>
#include <utility>

#include "sql/binding/expressions/expressions.h"
#include "sql/binding/queries/queries.h"
#include "sql/binding/types/coercion.h"
#include "sql/binding/types/comparisons.h"
#include "sql/parsing/nesting.h"

namespace sluice::binding {
namespace {

using Columns = std::vector<Target>;

Namespace concatenated(Namespace left, const Namespace& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

// Two tables of one name may stand together if they are of different schemas and have no aliases.
void check_distinct_names(const Namespace& left, const Namespace& right) {
  for (const VisibleRelation& mine : left) {
    for (const VisibleRelation& theirs : right) {
      const Relation& first = *mine.relation;
      const Relation& second = *theirs.relation;
      if (first.name.empty() || first.name != second.name) continue;
      if (first.table && second.table && !first.aliased && !second.aliased && first.table != second.table) continue;
      throw SqlError(SqlState::DuplicateAlias, "table name {} specified more than once", quoted(first.name));
    }
  }
}

Columns visible_columns(const Namespace& names) {
  Columns columns;
  for (const VisibleRelation& entry : names) {
    if (entry.columns_visible)
      columns.insert(columns.end(), entry.relation->columns.begin(), entry.relation->columns.end());
  }
  return columns;
}

// `references` is how many columns of this level had been referred to before the right side was bound.
bool reads_left(const Scope& scope, std::size_t references, const Plan& left, const Plan& right) {
  return scope.references.size() != references && intersects(ids_of(outer_columns(right)), ids_of(left->output));
}

// Takes the column of this name out of one side's columns.
Target take_column(Columns& columns, const std::string& name, std::string_view side) {
  const auto named = [&](const Target& column) { return column.name == name; };
  const auto found = std::ranges::find_if(columns, named);
  if (found == columns.end()) {
    throw SqlError(SqlState::UndefinedColumn, "column {} specified in USING clause does not exist in {} table",
                   quoted(name), side);
  }
  if (std::any_of(found + 1, columns.end(), named)) {
    throw SqlError(SqlState::AmbiguousColumn, "common column name {} appears more than once in {} table", quoted(name),
                   side);
  }
  Target column = std::move(*found);
  column.value = {column.value.expr};
  columns.erase(found);
  return column;
}

Target merged_column(Binding& binding, PgQuery__JoinType kind, const Target& left, const Target& right) {
  Operands values{left.value, right.value};
  const Type type = unify(binding, values, "JOIN/USING");
  if (kind == PG_QUERY__JOIN_TYPE__JOIN_FULL) return {left.name, {coalesce(expressions_of(values), type)}};
  const bool only_right_fits = left.value.type() != type && right.value.type() == type;
  const bool from_right =
      kind == PG_QUERY__JOIN_TYPE__JOIN_RIGHT || (kind == PG_QUERY__JOIN_TYPE__JOIN_INNER && only_right_fits);
  const Target& chosen = from_right ? right : left;
  return chosen.value.type() == type ? chosen : Target{chosen.name, {cast(values[from_right ? 1 : 0].expr, type)}};
}

// A join by USING or NATURAL.
struct Merge {
  Columns merged;
  Columns all;  // the merged ones, then the others of each side
  Expr condition;
};

Merge merge_sides(Binding& binding, const PgQuery__JoinExpr& node, Columns left, Columns right) {
  std::vector<std::string> names = pg::names_of({node.using_clause, node.n_using_clause});
  for (const Target& column : left) {
    const auto shared = [&](const Target& other) { return other.name == column.name; };
    if (node.is_natural != 0 && std::ranges::any_of(right, shared)) names.push_back(column.name);
  }
  Merge merge;
  std::vector<Expr> terms;
  for (auto name = names.begin(); name != names.end(); ++name) {
    if (std::find(names.begin(), name, *name) != name) {
      throw SqlError(SqlState::DuplicateColumn, "column name {} appears more than once in USING clause", quoted(*name));
    }
    const Target mine = take_column(left, *name, "left");
    const Target theirs = take_column(right, *name, "right");
    for (const Target* column : {&mine, &theirs}) binding.check_readable(*column, -1);
    merge.merged.push_back(merged_column(binding, node.jointype, mine, theirs));
    terms.push_back(compare_operands(binding, CompareOp::Equal, mine.value, theirs.value, -1));
  }
  merge.condition = conjunction(terms);
  for (const Columns* part : {&merge.merged, &left, &right})
    merge.all.insert(merge.all.end(), part->begin(), part->end());
  return merge;
}

Expr bind_on(Scope& scope, const pg::Node* condition, const Namespace& names) {
  if (condition == nullptr) return boolean(true);
  const Override visible(scope.visible, names);
  const Override clause(scope.clause, Clause::JoinCondition);
  return bind_condition(scope, *condition, "JOIN/ON");
}

void mark_nullable(const Namespace& names) {
  for (const VisibleRelation& entry : names) entry.relation->nullable = true;
}

Plan join_plan(PgQuery__JoinType type, const FromItem& left, const FromItem& right, const Expr& condition,
               bool lateral) {
  if (type == PG_QUERY__JOIN_TYPE__JOIN_INNER)
    return make_plan(Join{JoinKind::Inner, condition, lateral}, {left.plan, right.plan});
  if (type != PG_QUERY__JOIN_TYPE__JOIN_LEFT) mark_nullable(left.names);
  if (type == PG_QUERY__JOIN_TYPE__JOIN_RIGHT) return joined(JoinKind::Left, right.plan, left.plan, condition);
  mark_nullable(right.names);
  const JoinKind kind = type == PG_QUERY__JOIN_TYPE__JOIN_FULL ? JoinKind::Full : JoinKind::Left;
  return make_plan(Join{kind, condition, lateral}, {left.plan, right.plan});
}

}  // namespace

FromItem bind_join(Scope& scope, const PgQuery__JoinExpr& node, const Namespace& lateral) {
  FromItem left = bind_from_item(scope, *node.larg, lateral);
  Namespace beside = left.names;
  for (VisibleRelation& entry : beside) {
    entry.referable =
        node.jointype == PG_QUERY__JOIN_TYPE__JOIN_INNER || node.jointype == PG_QUERY__JOIN_TYPE__JOIN_LEFT;
  }
  const std::size_t references = scope.references.size();
  FromItem right = bind_from_item(scope, *node.rarg, concatenated(lateral, beside));
  const bool is_lateral = reads_left(scope, references, left.plan, right.plan);
  check_distinct_names(left.names, right.names);

  FromItem join{nullptr, concatenated(left.names, right.names)};
  if (node.is_natural != 0 || node.n_using_clause > 0) {
    const Merge merge = merge_sides(scope.binding, node, visible_columns(left.names), visible_columns(right.names));
    join.plan = join_plan(node.jointype, left, right, merge.condition, is_lateral);
    if (node.join_using_alias != nullptr) {
      const Namespace alias = add_relation(scope, {"", merge.merged, join.plan}, node.join_using_alias).names;
      check_distinct_names(alias, join.names);
      join.names.push_back(alias.front());
    }
    std::erase_if(join.names, [](const VisibleRelation& entry) { return entry.relation->name.empty(); });
    for (VisibleRelation& entry : join.names) entry.columns_visible = false;
    join.names.push_back({std::make_shared<Relation>(Relation{"", merge.all, join.plan})});
  } else {
    join.plan = join_plan(node.jointype, left, right, bind_on(scope, node.quals, join.names), is_lateral);
  }
  if (node.alias != nullptr) join = add_relation(scope, {"", visible_columns(join.names), join.plan}, node.alias);
  for (FromItem* side : {&left, &right}) join.for_hints.parts.push_back(std::move(side->for_hints));
  return join;
}

Plan bind_from_clause(Scope& scope, pg::Nodes items) {
  if (items.size() > kMaxNesting) throw too_deeply_nested();
  Namespace names = std::exchange(scope.visible, {});
  Plan plan;
  for (const pg::Node* node : items) {
    const std::size_t references = scope.references.size();
    const FromItem item = bind_from_item(scope, *node, names);
    check_distinct_names(names, item.names);
    names.insert(names.end(), item.names.begin(), item.names.end());
    if (plan == nullptr) {
      plan = item.plan;
    } else {
      plan = make_plan(Join{JoinKind::Inner, boolean(true), reads_left(scope, references, plan, item.plan)},
                       {plan, item.plan});
    }
  }
  scope.visible = std::move(names);
  return plan == nullptr ? one_row() : plan;
}

Plan with_presence_marks(const Scope& scope, const Plan& plan) {
  std::vector<Assignment> marks;
  bool any = false;
  for (const auto& relation : scope.relations) {
    any = any || relation->presence.has_value();
    if (relation->presence && relation->plan == plan) marks.push_back({*relation->presence, boolean(true)});
  }
  if (!any) return plan;
  std::vector<Plan> inputs = plan->inputs;
  for (Plan& input : inputs) input = with_presence_marks(scope, input);
  const Plan rebuilt = with_inputs(plan, std::move(inputs));
  return marks.empty() ? rebuilt : extended(rebuilt, marks);
}

}  // namespace sluice::binding
