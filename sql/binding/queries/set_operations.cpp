#include <algorithm>
#include <utility>

#include "sql/binding/queries/queries.h"
#include "sql/binding/types/coercion.h"
#include "sql/binding/types/collations.h"
#include "sql/binding/types/comparisons.h"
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

// A run of equal operations, whose arms are the inputs of one node.
class Run {
 public:
  Run(Binding& binding, Subquery first)
      : binding_(binding), columns_(values_of(first.targets)), arms_{std::move(first)} {}

  // Types are resolved two arms at a time, from the left, so a run ends where they change.
  void add(const Select& node, Subquery arm) {
    Operands columns = set_operation_columns(node, columns_, arm.targets);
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
      Scope scope(binding_, nullptr);
      inputs.push_back(
          project_targets(scope, arm.plan, converted_targets(binding_, *operation_, arm.targets, columns_)).plan);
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

}  // namespace

Operands set_operation_columns(const Select& node, const Operands& left, const std::vector<Target>& right) {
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

std::vector<Target> converted_targets(Binding& binding, const Select& node, std::vector<Target> targets,
                                      const Operands& columns) {
  for (std::size_t index = 0; index < columns.size(); ++index) {
    Operand& value = targets[index].value;
    const Type type = columns[index].type();
    value = with_collation(coerce_to_common(binding, value, type, name_of(node)), type.collation);
  }
  return targets;
}

Subquery combine_queries(Binding& binding, const Select& node, Subquery left, Subquery right) {
  Run run(binding, std::move(left));
  run.add(node, std::move(right));
  return run.finish();
}

Subquery bind_set_operation(Binding& binding, Scope* parent, const Select& node) {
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
