#include "algebra/plan.h"

namespace sluice {
namespace {

using Columns = std::vector<Column>;

Columns columns_of(const std::vector<Assignment>& assignments) {
  Columns columns;
  columns.reserve(assignments.size());
  for (const Assignment& assignment : assignments) columns.push_back(assignment.column);
  return columns;
}

using Inputs = std::vector<Plan>;

Columns output_of(const Project& project, const Inputs& /*inputs*/) { return columns_of(project.columns); }

Columns output_of(const Join& join, const Inputs& inputs) {
  Columns columns = inputs[0]->output;
  if (join.kind == JoinKind::Mark) {
    columns.push_back(join.mark);
  } else if (join.kind != JoinKind::Semi && join.kind != JoinKind::Anti) {
    columns.insert(columns.end(), inputs[1]->output.begin(), inputs[1]->output.end());
  }
  return columns;
}

Columns output_of(const Aggregate& aggregate, const Inputs& /*inputs*/) {
  Columns columns = columns_of(aggregate.keys);
  if (!aggregate.grouping_sets.empty()) columns.push_back(aggregate.set_index);
  for (const AggregateCall& call : aggregate.calls) columns.push_back(call.result);
  return columns;
}

Columns output_of(const Window& window, const Inputs& inputs) {
  Columns columns = inputs[0]->output;
  for (const WindowCall& call : window.calls) columns.push_back(call.result);
  return columns;
}

Columns output_of(const Expand& expand, const Inputs& inputs) {
  Columns columns = inputs[0]->output;
  for (const SetCall& call : expand.calls) columns.insert(columns.end(), call.results.begin(), call.results.end());
  if (expand.ordinality) columns.push_back(*expand.ordinality);
  return columns;
}

// Every other operator lists its columns, or passes on those of its last input.
template <class Op>
Columns output_of(const Op& op, const Inputs& inputs) {
  if constexpr (requires { op.columns; }) {
    return op.columns;
  } else {
    return inputs.back()->output;
  }
}

}  // namespace

Plan make_plan(Operator op, std::vector<Plan> inputs) {
  Columns output = std::visit([&](const auto& each) { return output_of(each, inputs); }, op);
  return std::make_shared<const PlanNode>(PlanNode{std::move(op), std::move(inputs), std::move(output)});
}

Plan with_inputs(const Plan& plan, std::vector<Plan> inputs) {
  return inputs == plan->inputs ? plan : make_plan(plan->op, std::move(inputs));
}

Plan one_row() { return make_plan(Values{{}, std::vector<std::vector<Expr>>(1)}); }

Plan no_rows(std::vector<Column> columns) { return make_plan(Values{std::move(columns), {}}); }

Plan filtered(Plan input, const Expr& predicate) {
  return is_true(predicate) ? input : make_plan(Filter{predicate}, {std::move(input)});
}

Plan joined(JoinKind kind, Plan left, Plan right, Expr condition) {
  return make_plan(Join{kind, std::move(condition)}, {std::move(left), std::move(right)});
}

Plan projected(Plan input, const std::vector<Column>& columns) {
  return input->output == columns ? input : make_plan(Project{passed_on(columns)}, {std::move(input)});
}

Plan extended(Plan input, const std::vector<Assignment>& more) {
  if (more.empty()) return input;
  std::vector<Assignment> columns = passed_on(input->output);
  columns.insert(columns.end(), more.begin(), more.end());
  return make_plan(Project{std::move(columns)}, {std::move(input)});
}

Plan distinct_rows(Plan input, const std::vector<Column>& columns) {
  // An Aggregate without keys would give a row for no input too.
  if (columns.empty()) return make_plan(Limit{constant(Value::integer(1))}, {projected(std::move(input), {})});
  return make_plan(Aggregate{passed_on(columns)}, {std::move(input)});
}

std::vector<Assignment> passed_on(const std::vector<Column>& columns) {
  std::vector<Assignment> assignments;
  assignments.reserve(columns.size());
  for (const Column column : columns) assignments.push_back({column, column_ref(column)});
  return assignments;
}

}  // namespace sluice
