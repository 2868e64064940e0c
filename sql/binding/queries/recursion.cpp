#include <algorithm>
#include <utility>

#include "sql/binding/queries/queries.h"
#include "sql/binding/queries/search_cycle.h"

namespace sluice::binding {
namespace {

// Whether `plan` reads the last round, not counting its subqueries. Throws where rounds cannot be computed one by one.
bool check_step(const CommonTable& table, const Plan& plan) {
  if (const auto* shared = plan->as<SharedScan>()) return shared->handle == table.handle;
  const auto reads = std::ranges::find_if(plan->inputs, [&](const Plan& input) { return check_step(table, input); });
  if (reads == plan->inputs.end()) return false;
  const bool first = reads == plan->inputs.begin();
  const int offset = table.references.front();
  if (const auto* join = plan->as<Join>();
      join != nullptr && (join->kind == JoinKind::Full || (join->kind == JoinKind::Left && !first))) {
    throw misplaced_reference(table, "within an outer join", offset);
  }
  if (const auto* set = plan->as<SetOp>()) {
    if (set->kind == SetOpKind::Except && (set->all || !first))
      throw misplaced_reference(table, "within EXCEPT", offset);
    if (set->kind == SetOpKind::Intersect && set->all) throw misplaced_reference(table, "within INTERSECT", offset);
  }
  return true;
}

// The seed alone decides the types of a recursive query.
void check_types(const CommonTable& table, const Operands& seed, const Operands& overall) {
  for (std::size_t index = 0; index < overall.size(); ++index) {
    const Type own = seed[index].type();
    const Type type = overall[index].type();
    if (own.same_base(type) && own.typmod == type.typmod) continue;
    throw SqlError(SqlState::DatatypeMismatch,
                   "recursive query {} column {} has type {} in non-recursive term but type {} overall",
                   quoted(table.syntax->ctename), index + 1, type_name_with_typmod(own), type_name_with_typmod(type))
        .with_hint("Cast the output of the non-recursive term to the correct type.")
        .at(seed[index].offset);
  }
}

// A UNION under WITH RECURSIVE. Whether it is recursive is known only once its right side is bound.
class RecursionBinder {
 public:
  RecursionBinder(Binding& binding, const PgQuery__SelectStmt& node, CommonTable& table)
      : binding_(binding), node_(node), table_(table) {}

  Subquery bind(Scope* parent) {
    table_.state = CommonTable::State::BindingSeed;
    const Subquery seed = bind_select(binding_, parent, *node_.larg, {.keep_unknown = true});
    declare_columns(seed);
    const SearchAndCycle added(binding_, *table_.syntax, table_.query.targets);
    for (const Target& column : added.for_seed(columns_)) declare_column(column);
    table_.added_columns = table_.query.targets.size() - columns_.size();

    table_.state = CommonTable::State::BindingStep;
    table_.handle = binding_.columns.next_handle();
    Subquery step = bind_select(binding_, parent, *node_.rarg, {.keep_unknown = true, .step_of = &table_});
    if (table_.references.empty()) return combine_queries(binding_, node_, seed, step);
    check(step);

    // The step has passed on the added columns of the row that it read.
    const Operands parent_row =
        values_of({step.targets.end() - static_cast<std::ptrdiff_t>(table_.added_columns), step.targets.end()});
    step.targets.resize(step.targets.size() - table_.added_columns);
    check_types(table_, columns_, set_operation_columns(node_, values_of(seed.targets), step.targets));
    const std::vector<Target> seed_row = converted_targets(binding_, node_, seed.targets, columns_);
    const std::vector<Target> step_row = converted_targets(binding_, node_, step.targets, columns_);
    return finish(side(seed.plan, seed_row, added.for_seed(values_of(seed_row))),
                  side(filtered(step.plan, added.continues_from(parent_row)), step_row,
                       added.for_step(values_of(step_row), parent_row)));
  }

 private:
  void declare_column(const Target& model) {
    const Type type = model.value.is_unknown() ? types::Text : model.value.type();
    table_.query.targets.push_back({model.name, model.value.with(column_ref(binding_.columns.make(type, model.name)))});
  }

  void declare_columns(const Subquery& seed) {
    for (const Target& target : seed.targets) declare_column(target);
    apply_column_names(*table_.syntax, table_.query.targets);
    columns_ = values_of(table_.query.targets);
  }

  void check(const Subquery& step) const {
    if (node_.n_sort_clause > 0 || node_.limit_count != nullptr || node_.limit_offset != nullptr) {
      throw SqlError(SqlState::FeatureNotSupported, "{} in a recursive query is not implemented",
                     node_.n_sort_clause > 0 ? "ORDER BY" : "LIMIT");
    }
    if (!check_step(table_, step.plan))
      throw misplaced_reference(table_, "within a subquery", table_.references.front());
    if (table_.added_columns > 0 && !table_.added_columns_passed) {
      throw SqlError(SqlState::FeatureNotSupported,
                     "with a SEARCH or CYCLE clause, the recursive reference to WITH query {} must be at the top level "
                     "of its right-hand SELECT",
                     quoted(table_.syntax->ctename));
    }
  }

  Plan side(const Plan& plan, std::vector<Target> row, const std::vector<Target>& added) const {
    row.insert(row.end(), added.begin(), added.end());
    Scope scope(binding_, nullptr);
    return project_targets(scope, plan, std::move(row)).plan;
  }

  Subquery finish(const Plan& seed, const Plan& step) const {
    Recursion recursion{table_.handle, node_.all == 0, {}, {seed->output, step->output}};
    for (const Target& target : table_.query.targets) recursion.columns.push_back(column_of(target.value.expr));
    return {make_plan(std::move(recursion), {seed, step}), table_.query.targets};
  }

  Binding& binding_;
  const PgQuery__SelectStmt& node_;
  CommonTable& table_;
  Operands columns_;  // without the added ones
};

}  // namespace

SqlError misplaced_reference(const CommonTable& table, std::string_view where, int offset) {
  return SqlError(SqlState::InvalidRecursion, "recursive reference to query {} must not appear {}",
                  quoted(table.syntax->ctename), where)
      .at(offset);
}

Subquery bind_recursive_union(Binding& binding, Scope* parent, const PgQuery__SelectStmt& node, CommonTable& table) {
  return RecursionBinder(binding, node, table).bind(parent);
}

}  // namespace sluice::binding
