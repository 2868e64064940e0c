#include "sql/binding/queries/search_cycle.h"

#include <algorithm>
#include <string>

#include "sql/binding/expressions/expressions.h"
#include "sql/binding/types/coercion.h"
#include "sql/binding/types/comparisons.h"
#include "sql/binding/types/records.h"

namespace sluice::binding {
namespace {

std::vector<std::size_t> find_columns(const std::vector<Target>& columns, pg::Nodes names, std::string_view clause,
                                      int offset) {
  std::vector<std::size_t> positions;
  for (const std::string& name : pg::names_of(names)) {
    const auto found = std::ranges::find_if(columns, [&](const Target& column) { return column.name == name; });
    if (found == columns.end()) {
      throw SqlError(SqlState::SyntaxError, "{} column {} not in WITH query column list", clause, quoted(name))
          .at(offset);
    }
    const auto position = static_cast<std::size_t>(found - columns.begin());
    if (std::ranges::find(positions, position) != positions.end()) {
      throw SqlError(SqlState::DuplicateColumn, "{} column {} specified more than once", clause, quoted(name))
          .at(offset);
    }
    positions.push_back(position);
  }
  return positions;
}

void claim_name(std::vector<std::string>& taken, const std::string& name, std::string_view role, int offset) {
  if (std::ranges::find(taken, name) != taken.end()) {
    throw SqlError(SqlState::SyntaxError, "{} column name {} already used in WITH query column list", role,
                   quoted(name))
        .at(offset);
  }
  taken.push_back(name);
}

// The seed's and the step's records must be of one type, so their fields have no typmods.
Expr record_at(Binding& binding, const Operands& row, const std::vector<std::size_t>& positions, Operands fields = {}) {
  for (const std::size_t position : positions)
    fields.push_back({cast(row[position].expr, row[position].type().with_typmod(-1))});
  return record_of_operands(binding, fields, -1).expr;
}

}  // namespace

SearchAndCycle::SearchAndCycle(Binding& binding, const PgQuery__CommonTableExpr& node,
                               const std::vector<Target>& columns)
    : binding_(binding), search_(node.search_clause), cycle_(node.cycle_clause) {
  std::vector<std::string> taken;
  taken.reserve(columns.size());
  for (const Target& column : columns) taken.push_back(column.name);
  if (search_ != nullptr) {
    search_columns_ =
        find_columns(columns, {search_->search_col_list, search_->n_search_col_list}, "search", search_->location);
    claim_name(taken, search_->search_seq_column, "search sequence", search_->location);
  }
  if (cycle_ != nullptr) {
    cycle_columns_ =
        find_columns(columns, {cycle_->cycle_col_list, cycle_->n_cycle_col_list}, "cycle", cycle_->location);
    claim_name(taken, cycle_->cycle_mark_column, "cycle mark", cycle_->location);
    claim_name(taken, cycle_->cycle_path_column, "cycle path", cycle_->location);
    Scope scope(binding, nullptr);
    marks_ = {bind_expression(scope, *cycle_->cycle_mark_value), bind_expression(scope, *cycle_->cycle_mark_default)};
    unify(binding, marks_, "CYCLE");
  }
}

std::vector<Target> SearchAndCycle::for_seed(const Operands& row) const { return added_columns(row, nullptr); }

std::vector<Target> SearchAndCycle::for_step(const Operands& row, const Operands& parent) const {
  return added_columns(row, &parent);
}

Expr SearchAndCycle::continues_from(const Operands& parent) const {
  if (cycle_ == nullptr) return boolean(true);
  return compare_operands(binding_, CompareOp::NotEqual, parent[parent.size() - 2], marks_.front(), cycle_->location);
}

Expr SearchAndCycle::extended_path(const Operand* path, const Expr& step) const {
  if (path == nullptr) return internal_call("array_construct", {step}, array_of(step->type));
  return internal_call("array_append", {path->expr, step}, path->type());
}

// Depth first is the order of the paths. Breadth first is that of the depth, then the row's own columns.
Expr SearchAndCycle::search_order(const Operands& row, const Operand* parent) const {
  if (search_->search_breadth_first == 0) return extended_path(parent, record_at(binding_, row, search_columns_));
  Operand depth{constant(Value::integer(0))};
  if (parent != nullptr) {
    depth = resolve_operator(binding_, "+", {fields_of(*parent).front().value, {constant(Value::integer(1))}}, -1)
                .as_operand(-1);
  }
  return record_at(binding_, row, search_columns_, {depth});
}

std::vector<Target> SearchAndCycle::added_columns(const Operands& row, const Operands* parent) const {
  std::vector<Target> added;
  if (search_ != nullptr) {
    added.push_back({search_->search_seq_column, {search_order(row, parent != nullptr ? &parent->front() : nullptr)}});
  }
  if (cycle_ == nullptr) return added;
  const Expr key = record_at(binding_, row, cycle_columns_);
  const Operand* path = parent != nullptr ? &parent->back() : nullptr;
  Expr mark = marks_.back().expr;
  if (path != nullptr) {
    const Expr seen = make_expr({ExprKind::AnyOf, types::Bool, {key, path->expr}});
    mark = case_when({seen, marks_.front().expr, mark}, mark->type);
  }
  added.push_back({cycle_->cycle_mark_column, {mark}});
  added.push_back({cycle_->cycle_path_column, {extended_path(path, key)}});
  return added;
}

}  // namespace sluice::binding
