// Before: Aggregate[a := avg(x)]    After: Project[a := s / n](Aggregate[s := sum(x), n := count(x)])
// That is how PostgreSQL computes it, digit for digit, while other sources round their own way.
// Must not fire on: an interval.

#include "functions/registry.h"
#include "planner/alternatives/alternatives.h"

namespace sluice {

Plan split_averages(const Plan& plan, RewriteContext& context) {
  Aggregate aggregate = *plan->as<Aggregate>();
  std::vector<AggregateCall> calls;
  std::vector<Assignment> averages;
  for (const AggregateCall& call : aggregate.calls) {
    const Type type = call.result.type.with_typmod(-1);
    if (call.function->name != "avg" || type.is(TypeId::Interval)) {
      calls.push_back(call);
      continue;
    }
    AggregateCall sum = call;
    if (sum.arguments[0]->type.is(TypeId::Float4)) sum.arguments[0] = cast(sum.arguments[0], types::Float8);
    sum.function = find_function("sum", {sum.arguments[0]->type});
    sum.result = context.columns.make(sum.function->result, "sum");
    AggregateCall count = call;
    count.function = find_function("count", {types::Any});
    count.result = context.columns.make(types::Int8, "count");
    calls.insert(calls.end(), {sum, count});
    Expr total = cast(column_ref(sum.result), type);
    // An average starts from +0, and a sum from its first value, which may be -0.
    if (type.is(TypeId::Float8))
      total = sluice::call(*find_function("+", {type, type}), {total, constant(Value(type, Datum::of(0.0)))}, type);
    averages.push_back({call.result, sluice::call(*find_function("/", {type, type}),
                                                  {total, cast(column_ref(count.result), type)}, type)});
  }
  if (averages.empty()) return nullptr;
  aggregate.calls = std::move(calls);
  return make_plan(map_expressions(Project{passed_on(plan->output)},
                                   [&](const Expr& expr) { return substitute(expr, substitution_of(averages)); }),
                   {make_plan(std::move(aggregate), plan->inputs)});
}

}  // namespace sluice
