// What can stand in FROM: tables, set operations, VALUES and shipped rows.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/array.h"
#include "pushdown/digits.h"
#include "pushdown/expressions.h"
#include "pushdown/operators.h"

namespace sluice::pushdown {
namespace {

// SQLite joins no more than 500 SELECTs.
constexpr std::size_t kMaxBranches = 250;

struct Branch {
  Block block;
  std::vector<Operand> operands;
};

void count_table(Scope& scope) {
  if (++scope.tables > scope.capabilities.profile.max_tables) throw Refusal{"it would read more than its max_tables"};
}

bool leads_index(const Table& table, int position) {
  return std::any_of(table.indexes.begin(), table.indexes.end(), [&](const Index& index) {
    return index.ordered && !index.columns.empty() && index.columns.front() == position;
  });
}

// Only UNION ALL can carry each row's own scale along, since the others would compare it.
Block combine(Scope& scope, std::vector<Branch> branches, const std::vector<Column>& columns,
              const std::string& keyword, bool keeps_rows) {
  scope.require(Feature::Subqueries, "a subquery in FROM");
  if (branches.size() > kMaxBranches) refuse("a set operation of this many parts");
  const std::string alias = scope.next_alias();
  std::vector<std::vector<std::string>> items(branches.size());
  for (std::size_t column = 0; column < columns.size(); ++column) {
    std::vector<Operand> choices;
    choices.reserve(branches.size());
    for (const Branch& branch : branches) choices.push_back(branch.operands[column]);
    Operand result = derived_column(merge_choices(scope.capabilities, choices, columns[column].type),
                                    item_name(alias, items[0].size()));
    for (std::size_t i = 0; i < choices.size(); ++i) items[i].push_back(choices[i].sql);
    if (has_fixed_scale(scope.capabilities, result.type) && scales_differ(choices)) {
      if (keeps_rows) {
        result.numeric.shown_scale = item_name(alias, items[0].size());
        for (std::size_t i = 0; i < choices.size(); ++i) items[i].push_back(choices[i].numeric.scale_sql());
      } else {
        result.numeric.scale_known = false;
      }
    }
    scope.columns.insert_or_assign(columns[column].id, std::move(result));
  }
  std::vector<std::string> selects;
  for (std::size_t i = 0; i < branches.size(); ++i)
    selects.push_back(write_select(scope, branches[i].block, items[i], false));
  return {absl::StrCat("(", absl::StrJoin(selects, " " + keyword + " "), ") ", alias)};
}

std::pair<Feature, std::string> set_operator(const SetOp& set_op) {
  if (set_op.kind == SetOpKind::Union) return {Feature::UnionAll, "UNION ALL"};
  if (set_op.kind == SetOpKind::Intersect) {
    return {set_op.all ? Feature::IntersectAll : Feature::Intersect, set_op.all ? "INTERSECT ALL" : "INTERSECT"};
  }
  return {set_op.all ? Feature::ExceptAll : Feature::Except, set_op.all ? "EXCEPT ALL" : "EXCEPT"};
}

std::string shipped_arrays(Renderer& renderer, const Batch& rows) {
  std::vector<std::string> arrays;
  for (const Vector& column : rows.columns) arrays.push_back(renderer.parameter(array_value(column)));
  return absl::StrJoin(arrays, ", ");
}

std::string shipped_json(Renderer& renderer, const Batch& rows) {
  nlohmann::json document = nlohmann::json::array();
  for (std::size_t row = 0; row < rows.rows; ++row) {
    nlohmann::json& fields = document.emplace_back(nlohmann::json::array());
    for (const Vector& column : rows.columns) {
      if (column.is_null(row)) {
        fields.push_back(nullptr);
      } else if (is_string(column.type())) {
        fields.push_back(column.get<std::string_view>(row));
      } else {
        fields.push_back(column.get<std::int64_t>(row));
      }
    }
  }
  return renderer.parameter(Value::text(document.dump()));
}

std::string shipped_table(Scope& scope, const Shipped& shipped, const std::string& alias) {
  const Capabilities& capabilities = scope.capabilities;
  const bool as_arrays = capabilities.has(Feature::Arrays);
  std::vector<std::string> columns;
  for (const Column& column : shipped.columns) {
    const Type type = column.type;
    scope.require_type(type);
    const SqlTemplate& declaration = capabilities.rule_for(type)->shipped;
    const bool fits_json = declaration && (is_integer(type) || is_string(type) || type.is(TypeId::Bool));
    if (as_arrays ? type.is_array : !fits_json) refuse("shipping " + type_name(type));
    const std::string name = absl::StrCat("c", columns.size() + 1);
    columns.push_back(as_arrays ? name
                                : capabilities.syntax.shipped_column.fill(
                                      {name, std::to_string(columns.size()), declaration.fill({})}));
  }
  const auto write = [input = shipped.input, as_arrays](Renderer& renderer, std::span<const Value> /*values*/) {
    const Batch& rows = renderer.arguments().shipped[input];
    return as_arrays ? shipped_arrays(renderer, rows) : shipped_json(renderer, rows);
  };
  const std::string rows = scope.statement.add_hole({absl::StrCat("<rows ", shipped.input, ">"), {}, write, true});
  if (as_arrays) return absl::StrCat("unnest(", rows, ") ", alias, "(", absl::StrJoin(columns, ", "), ")");
  return absl::StrCat(capabilities.syntax.shipped_json.fill({rows, absl::StrJoin(columns, ", ")}), " ", alias);
}

}  // namespace

Block translate_scan(Scope& scope, const Scan& scan) {
  const Capabilities& capabilities = scope.capabilities;
  const Table& table = *scan.table;
  if (!table.source || table.source->name != scope.context.source.name) throw Refusal{table.name + " is not its table"};
  count_table(scope);
  const std::string alias = scope.next_alias();
  for (std::size_t i = 0; i < scan.columns.size(); ++i) {
    const TableColumn& column = table.columns[scan.positions[i]];
    StoredColumn stored{absl::StrCat(alias, ".", capabilities.identifier(column.name)),
                        &table,
                        &column,
                        capabilities.rule_for(column),
                        leads_index(table, scan.positions[i]),
                        capabilities.searchability(table, column)};
    scope.columns.insert_or_assign(scan.columns[i].id,
                                   column_operand(capabilities, std::move(stored), !column.not_null));
  }
  const auto prefix = [&](const std::string& name) { return name.empty() ? "" : capabilities.identifier(name) + '.'; };
  Block block{absl::StrCat(prefix(table.source_catalog), prefix(table.source_schema),
                           capabilities.identifier(table.name), " ", alias)};
  if (scope.reads_one_table && capabilities.profile.splits_scans) block.paged_table = alias;
  return block;
}

Block translate_values(Scope& scope, const Values& values) {
  if (values.rows.size() > 1) scope.require(Feature::UnionAll, "VALUES");
  std::vector<Branch> branches(std::max<std::size_t>(values.rows.size(), 1));
  for (std::size_t row = 0; row < branches.size(); ++row) {
    for (std::size_t i = 0; i < values.columns.size(); ++i) {
      const Expr value = values.rows.empty() ? constant(Value::null(values.columns[i].type)) : values.rows[row][i];
      branches[row].operands.push_back(translate_operand(scope, value));
    }
  }
  Block block = combine(scope, std::move(branches), values.columns, "UNION ALL", true);
  if (values.rows.empty()) block.where.emplace_back(kAlwaysFalse);
  return block;
}

Block translate_set_op(Scope& scope, const SetOp& set_op, const PlanNode& node) {
  const auto [feature, keyword] = set_operator(set_op);
  scope.require(feature, keyword);
  std::vector<Branch> branches;
  // Each branch is a statement of its own, as far as the number of tables goes.
  const std::size_t tables = scope.tables;
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    scope.tables = tables;
    Block block = translate_plan(scope, node.inputs[i], Rows::Exact);
    if (block.stage >= Block::Stage::Distinct || block.is_one_group) block = nest(scope, block, node.inputs[i]->output);
    branches.push_back({std::move(block), {}});
    for (const Column& column : set_op.input_columns[i]) {
      branches.back().operands.push_back(translate_operand(scope, column_ref(column)));
    }
  }
  return combine(scope, std::move(branches), set_op.columns, keyword, set_op.kind == SetOpKind::Union);
}

Block translate_shipped(Scope& scope, const Shipped& shipped) {
  if (!scope.capabilities.profile.takes_shipped_rows || shipped.columns.empty()) refuse("shipping these rows");
  count_table(scope);
  const std::string alias = scope.next_alias();
  Block block{shipped_table(scope, shipped, alias)};
  for (std::size_t i = 0; i < shipped.columns.size(); ++i) {
    const Type type = shipped.columns[i].type;
    Operand operand = derived_column(derived_operand({}, type, {}), item_name(alias, i));
    if (is_string(type)) operand.text.max_length = type.typmod >= 0 ? typmod_length(type.typmod) : kUnboundedLength;
    scope.columns.insert_or_assign(shipped.columns[i].id, std::move(operand));
  }
  return block;
}

}  // namespace sluice::pushdown
