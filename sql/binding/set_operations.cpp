#include <algorithm>
#include <utility>

#include "sql/binding/coercion.h"
#include "sql/binding/collations.h"
#include "sql/binding/comparisons.h"
#include "sql/binding/queries.h"
#include "sql/parsing/nesting.h"

namespace sluice::binding {
namespace {

using Select = PgQuery__SelectStmt;

std::string_view name_of(const Select& node) {
  if (node.op == PG_QUERY__SET_OPERATION__SETOP_UNION) return "UNION";
  return node.op == PG_QUERY__SET_OPERATION__SETOP_INTERSECT ? "INTERSECT" : "EXCEPT";
}

bool has_own_clauses(const Select& node) {
  return node.n_sort_clause > 0 || node.limit_count != nullptr || node.limit_offset != nullptr ||
         node.with_clause != nullptr || node.n_locking_clause > 0;
}

// The columns of `left op right`, as stand-ins of the right types.
Operands result_columns(const Select& node, const Operands& left, const std::vector<Target>& right) {
  if (left.size() != right.size()) {
    throw SqlError(SqlState::SyntaxError, "each {} query must have the same number of columns", name_of(node))
        .at(right.empty() ? -1 : right.front().value.offset);
  }
  const bool compares = node.all == 0 || node.op != PG_QUERY__SET_OPERATION__SETOP_UNION;
  Operands result;
  for (std::size_t index = 0; index < left.size(); ++index) {
    Operands pair{left[index], right[index].value};
    const Type type = common_type(pair, name_of(node));
    const int offset = pair[pair[0].type().same_base(type) || !pair[1].type().same_base(type) ? 0 : 1].offset;
    const DerivedCollation collation = share_collation(pair);
    result.push_back({null_constant(collation.applied_to(type)), offset, collation.is_explicit});
    if (!compares) continue;
    require_equality(result.back());
    if (collation.conflicting)
      throw SqlError(SqlState::CollationMismatch, "collation mismatch between implicit collations").at(pair[1].offset);
  }
  return result;
}

Subquery convert_arm(Binding& binding, const Select& node, Subquery arm, const Operands& columns) {
  for (std::size_t index = 0; index < columns.size(); ++index) {
    Operand& value = arm.targets[index].value;
    const Type type = columns[index].type();
    value = with_collation(coerce_to_common(binding, value, type, name_of(node)), type.collation);
  }
  Scope scope(binding, nullptr);
  return project_targets(scope, arm.plan, std::move(arm.targets));
}

// A run of equal operations, whose arms are the inputs of one node.
class Run {
 public:
  Run(Binding& binding, Subquery first)
      : binding_(binding), columns_(values_of(first.targets)), arms_{std::move(first)} {}

  // Types are resolved two arms at a time, from the left, so a run ends where they change.
  void add(const Select& node, Subquery arm) {
    Operands columns = result_columns(node, columns_, arm.targets);
    if (operation_ != nullptr && !continues(node, columns)) {
      if (++depth_ > kMaxNesting) throw too_deeply_nested();
      arms_ = {finish()};
    }
    operation_ = &node;
    columns_ = std::move(columns);
    arms_.push_back(std::move(arm));
  }

  Subquery finish() const {
    SetOp operation{SetOpKind::Union, true, {}, {}};
    if (operation_->op != PG_QUERY__SET_OPERATION__SETOP_UNION) {
      operation.kind =
          operation_->op == PG_QUERY__SET_OPERATION__SETOP_EXCEPT ? SetOpKind::Except : SetOpKind::Intersect;
      operation.all = operation_->all != 0;
    }
    Subquery result;
    for (const Operand& column : columns_) {
      const std::string& name = arms_.front().targets[result.targets.size()].name;
      operation.columns.push_back(binding_.columns.make(column.type(), name));
      result.targets.push_back({name, {column_ref(operation.columns.back()), column.offset}});
    }
    std::vector<Plan> inputs;
    for (const Subquery& arm : arms_) {
      inputs.push_back(convert_arm(binding_, *operation_, arm, columns_).plan);
      operation.input_columns.push_back(inputs.back()->output);
    }
    const bool distinct_union = operation.kind == SetOpKind::Union && operation_->all == 0;
    result.plan = make_plan(std::move(operation), std::move(inputs));
    if (distinct_union) result.plan = distinct_rows(result.plan, result.plan->output);
    return result;
  }

 private:
  bool continues(const Select& node, const Operands& columns) const {
    const auto same_type = [](const Operand& left, const Operand& right) {
      return left.type().with_typmod(-1) == right.type().with_typmod(-1);
    };
    return node.op == PG_QUERY__SET_OPERATION__SETOP_UNION && operation_->op == node.op &&
           operation_->all == node.all && std::equal(columns.begin(), columns.end(), columns_.begin(), same_type);
  }

  Binding& binding_;
  Operands columns_;
  std::vector<Subquery> arms_;
  const Select* operation_ = nullptr;
  std::size_t depth_ = 0;
};

Subquery bind_arm(Binding& binding, Scope* parent, const Select& node) {
  return bind_select(binding, parent, node, {.keep_unknown = true});
}

// The seed alone decides the types of a recursive query.
void check_recursive_types(const CommonTable& table, const Subquery& seed, const Operands& overall) {
  for (std::size_t index = 0; index < overall.size(); ++index) {
    const Operand& value = seed.targets[index].value;
    const Type type = overall[index].type();
    if (value.type().same_base(type) && value.type().typmod == type.typmod) continue;
    throw SqlError(SqlState::DatatypeMismatch,
                   "recursive query {} column {} has type {} in non-recursive term but type {} overall",
                   quoted(table.syntax->ctename), index + 1, type_name_with_typmod(value.type()),
                   type_name_with_typmod(type))
        .with_hint("Cast the output of the non-recursive term to the correct type.")
        .at(value.offset);
  }
}

Subquery bind_possible_recursion(Binding& binding, Scope* parent, const Select& node, CommonTable& table) {
  table.state = CommonTable::State::BindingSeed;
  const Subquery first = bind_arm(binding, parent, *node.larg);
  // The step sees untyped literals as text. They are given that type only if it does refer to the query.
  Subquery stand_in = first;
  for (Target& target : stand_in.targets) {
    if (target.value.is_unknown()) target.value = target.value.with(null_constant(types::Text));
  }
  begin_recursive_step(binding, table, stand_in);
  const Subquery second = bind_arm(binding, parent, *node.rarg);
  if (table.references.empty()) {
    Run run(binding, first);
    run.add(node, second);
    return run.finish();
  }
  if (node.n_sort_clause > 0 || node.limit_count != nullptr || node.limit_offset != nullptr) {
    throw SqlError(SqlState::FeatureNotSupported, "{} in a recursive query is not implemented",
                   node.n_sort_clause > 0 ? "ORDER BY" : "LIMIT");
  }
  check_recursive_types(table, stand_in, result_columns(node, values_of(first.targets), second.targets));
  const Operands columns = values_of(stand_in.targets);
  const Subquery seed = convert_arm(binding, node, first, columns);
  return finish_recursion(binding, table, seed, convert_arm(binding, node, second, columns), node.all == 0);
}

}  // namespace

Subquery bind_set_operation(Binding& binding, Scope* parent, const Select& node, CommonTable* recursive) {
  if (recursive != nullptr && node.op == PG_QUERY__SET_OPERATION__SETOP_UNION) {
    return bind_possible_recursion(binding, parent, node, *recursive);
  }
  // The grammar nests a chain to the left. It is walked without recursion.
  std::vector<const Select*> chain{&node};
  while (chain.back()->larg->op != PG_QUERY__SET_OPERATION__SETOP_NONE && !has_own_clauses(*chain.back()->larg)) {
    chain.push_back(chain.back()->larg);
  }
  Run run(binding, bind_arm(binding, parent, *chain.back()->larg));
  for (auto link = chain.rbegin(); link != chain.rend(); ++link)
    run.add(**link, bind_arm(binding, parent, *(*link)->rarg));
  return run.finish();
}

}  // namespace sluice::binding
