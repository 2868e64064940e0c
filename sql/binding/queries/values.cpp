#include <utility>

#include "sql/binding/expressions/expressions.h"
#include "sql/binding/queries/queries.h"
#include "sql/binding/types/coercion.h"

namespace sluice::binding {
namespace {

using pg::Node;
using pg::Nodes;

std::vector<Operands> bind_value_rows(Scope& scope, Nodes lists) {
  const Override clause(scope.clause, Clause::Values);
  std::vector<Operands> rows;
  for (const Node* list : lists) {
    rows.push_back(bind_row_fields(scope, pg::items_of(*list)));
    if (rows.back().size() != rows.front().size()) {
      throw SqlError(SqlState::SyntaxError, "VALUES lists must all be the same length")
          .at(rows.back().empty() ? -1 : rows.back().front().offset);
    }
  }
  return rows;
}

}  // namespace

Subquery bind_values(Binding& binding, Scope* parent, Nodes lists) {
  Scope scope(binding, parent);
  std::vector<Operands> rows = bind_value_rows(scope, lists);
  std::vector<Type> types;
  for (std::size_t index = 0; index < rows.front().size(); ++index) {
    Operands column;
    for (const Operands& row : rows) column.push_back(row[index]);
    types.push_back(unify(binding, column, "VALUES"));
    for (std::size_t row = 0; row < rows.size(); ++row) rows[row][index] = column[row];
  }
  return values_query(binding, rows, types);
}

Subquery values_query(Binding& binding, const std::vector<Operands>& rows, const std::vector<Type>& types) {
  Values values;
  std::vector<Target> targets;
  for (const Type type : types) {
    const std::string name = "column" + std::to_string(targets.size() + 1);
    values.columns.push_back(binding.columns.make(type, name));
    targets.push_back({name, {column_ref(values.columns.back())}});
  }
  for (const Operands& row : rows) values.rows.push_back(expressions_of(row));
  return {make_plan(std::move(values)), std::move(targets)};
}

}  // namespace sluice::binding
