// Set operations, and VALUES, which is written as a UNION ALL.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "pushdown/expressions/conditionals.h"
#include "pushdown/expressions/digits.h"
#include "pushdown/expressions/expressions.h"
#include "pushdown/operators/operators.h"

namespace sluice::pushdown {
namespace {

// SQLite joins no more than 500 SELECTs.
constexpr std::size_t kMaxBranches = 250;

constexpr char kUnionAll[] = "UNION ALL";

struct Branch {
  Block block;
  std::vector<Operand> operands;
};

// Only UNION ALL can carry each row's own scale along, since the others would compare it.
Block combine(Scope& scope, std::vector<Branch> branches, const std::vector<Column>& columns,
              const std::string& keyword) {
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
      if (keyword == kUnionAll) {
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
    selects.push_back(write_select(scope, branches[i].block, items[i], SelectRole::Derived));
  return {absl::StrCat("(", absl::StrJoin(selects, " " + keyword + " "), ") ", alias)};
}

std::pair<Feature, std::string> set_operator(const SetOp& set_op) {
  if (set_op.kind == SetOpKind::Union) return {Feature::UnionAll, kUnionAll};
  if (set_op.kind == SetOpKind::Intersect) {
    return {set_op.all ? Feature::IntersectAll : Feature::Intersect, set_op.all ? "INTERSECT ALL" : "INTERSECT"};
  }
  return {set_op.all ? Feature::ExceptAll : Feature::Except, set_op.all ? "EXCEPT ALL" : "EXCEPT"};
}

}  // namespace

Block translate_values(Scope& scope, const Values& values) {
  if (values.rows.size() > 1) scope.require(Feature::UnionAll, "VALUES");
  std::vector<Branch> branches(std::max<std::size_t>(values.rows.size(), 1));
  for (std::size_t row = 0; row < branches.size(); ++row) {
    for (std::size_t i = 0; i < values.columns.size(); ++i) {
      const Expr value = values.rows.empty() ? constant(Value::null(values.columns[i].type)) : values.rows[row][i];
      branches[row].operands.push_back(translate_operand(scope, value));
    }
  }
  Block block = combine(scope, std::move(branches), values.columns, kUnionAll);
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
  return combine(scope, std::move(branches), set_op.columns, keyword);
}

}  // namespace sluice::pushdown
