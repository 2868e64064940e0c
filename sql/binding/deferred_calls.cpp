#include "sql/binding/deferred_calls.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "functions/function.h"
#include "sql/parsing/nesting.h"

namespace sluice::binding {
namespace {

// Nested NULLIFs double an expression at each level, which every later pass would pay for.
class RepetitionCounter {
 public:
  void count(const Expr& expr) {
    constexpr std::size_t kMaxRepeatedNodes = 200'000;
    if (!seen_.insert(expr.get()).second && ++repeated_ > kMaxRepeatedNodes) throw too_deeply_nested();
    for (const Expr& argument : expr->arguments) count(argument);
    if (expr->subquery) count(expr->subquery);
  }

 private:
  void count(const Plan& plan) {
    for_each_expression(plan->op, [&](const Expr& expr) { count(expr); });
    for (const Plan& input : plan->inputs) count(input);
  }

  std::unordered_set<const ExprNode*> seen_;
  std::size_t repeated_ = 0;
};

bool can_defer(Clause clause) {
  return clause_allows(clause, CallKind::Aggregate) || clause == Clause::Where || clause == Clause::GroupBy ||
         clause == Clause::Filter || clause == Clause::Update;
}

// Set-returning calls run in step unless one reads another. A call's level is one more than that of those it reads.
std::map<int, std::vector<SetCall>> by_level(std::vector<SetCall> calls) {
  std::map<int, std::vector<SetCall>> levels;
  std::unordered_map<ColumnId, int> level_of;
  for (SetCall& call : calls) {
    ColumnSet read;
    add_columns_read(call.arguments, read);
    int level = 0;
    for (const ColumnId id : read) level = std::max(level, level_of[id]);
    if (call.function != nullptr) ++level;
    for (const Column& result : call.results) level_of[result.id] = level;
    levels[level].push_back(std::move(call));
  }
  return levels;
}

}  // namespace

void check_repeatable(const Operand& operand) {
  if (!operand.expr->arguments.empty() || operand.expr->subquery) RepetitionCounter().count(operand.expr);
}

Operand reusable(Scope& scope, const Operand& operand) {
  check_repeatable(operand);
  if (!is_volatile(operand.expr)) return operand;
  if (!can_defer(scope.clause)) {
    throw unsupported(fmt::format("a volatile operand of CASE, NULLIF or ANY in {}", clause_name(scope.clause)))
        .at(operand.offset);
  }
  const Column result = scope.binding.columns.make(operand.type(), "operand");
  scope.deferred.push_back({nullptr, {operand.expr}, {result}});
  return operand.with(column_ref(result));
}

Plan with_deferred(Scope& scope, Plan plan, ColumnSet needed) {
  std::vector<SetCall> wanted;
  for (std::size_t index = scope.deferred.size(); index-- > 0;) {
    const auto call = scope.deferred.begin() + static_cast<std::ptrdiff_t>(index);
    if (!intersects(ids_of(call->results), needed)) continue;
    add_columns_read(call->arguments, needed);
    wanted.push_back(std::move(*call));
    scope.deferred.erase(call);
  }
  std::ranges::reverse(wanted);
  for (const auto& [level, calls] : by_level(std::move(wanted))) {
    Expand expand;
    std::ranges::copy_if(calls, std::back_inserter(expand.calls),
                         [](const SetCall& call) { return call.function != nullptr; });
    if (!expand.calls.empty()) plan = make_plan(std::move(expand), {plan});
    for (const SetCall& call : calls) {
      if (call.function == nullptr) plan = extended(plan, {{call.results.front(), call.arguments.front()}});
    }
  }
  return plan;
}

Plan above(Scope& scope, Plan input, Operator op) {
  if (!scope.deferred.empty()) input = with_deferred(scope, input, columns_read(op));
  return make_plan(std::move(op), {std::move(input)});
}

Column ColumnMaker::column_for(const Expr& expr) {
  if (!scope_.deferred.empty()) {
    input_ = with_deferred(scope_, input_, columns_read(expr));
    given_ = ids_of(input_->output);
  }
  if (expr->kind == ExprKind::Column && given_.contains(expr->index)) return column_of(expr);
  for (const Assignment& known : computed_) {
    if (same_expr(known.value, expr)) return known.column;
  }
  computed_.push_back({scope_.binding.columns.make(expr->type, "key"), expr});
  return computed_.back().column;
}

std::vector<SortKey> ColumnMaker::sort_keys(const std::vector<SortOperand>& order) {
  std::vector<SortKey> keys;
  keys.reserve(order.size());
  for (const SortOperand& key : order) keys.push_back({column_for(key.value.expr), key.descending, key.nulls_first});
  return keys;
}

Plan ColumnMaker::plan() const { return computed_.empty() ? input_ : extended(input_, computed_); }

}  // namespace sluice::binding
