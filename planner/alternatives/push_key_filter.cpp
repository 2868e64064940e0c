// Before: Filter[k IN keys](Aggregate[k; sum(x)](a))    After: Aggregate[k; sum(x)](Filter[k IN keys](a))
// Must not fire: through a limit, or on anything but the keys of an aggregate or the partition of a window.

#include <algorithm>

#include "algebra/properties.h"
#include "planner/alternatives/alternatives.h"
#include "planner/inspection.h"

namespace sluice {

Plan push_key_filter(const Plan& plan, const Expr& filter) {
  const ColumnSet read = columns_read(filter);
  if (read.empty() || is_volatile(filter)) return nullptr;
  const auto into = [&](std::size_t input, const Expr& lower) -> Plan {
    std::vector<Plan> inputs = plan->inputs;
    inputs[input] = push_key_filter(inputs[input], lower);
    return inputs[input] ? with_inputs(plan, std::move(inputs)) : nullptr;
  };
  const auto if_among = [&](const std::vector<Column>& columns, std::size_t input = 0) {
    return is_subset(read, ids_of(columns)) ? into(input, filter) : nullptr;
  };
  return std::visit(
      Overloaded{
          [&](const Scan& scan) { return scan.table->source ? filtered(plan, filter) : nullptr; },
          [&](const Filter& own) {
            if (plan->input()->as<Scan>() == nullptr || own.rechecked) return into(0, filter);
            return into(0, filter) ? filtered(plan->input(), conjunction({own.predicate, filter})) : nullptr;
          },
          [&](const Project& project) { return into(0, substitute(filter, substitution_of(project.columns))); },
          [&](const Aggregate& aggregate) -> Plan {
            const std::vector<Column> keys(plan->output.begin(), plan->output.begin() + std::ssize(aggregate.keys));
            if (!aggregate.grouping_sets.empty() || !is_subset(read, ids_of(keys))) return nullptr;
            return into(0, substitute(filter, substitution_of(aggregate.keys)));
          },
          [&](const Join& join) -> Plan {
            if (join.kind == JoinKind::Full) return nullptr;
            if (Plan left = if_among(plan->inputs[0]->output)) return left;
            return join.kind == JoinKind::Inner ? if_among(plan->inputs[1]->output, 1) : nullptr;
          },
          [&](const SetOp& set) -> Plan {
            std::size_t branch = 0;
            const Plan narrowed = map_inputs(plan, [&](const Plan& input) {
              const Plan pushed = push_key_filter(input, substitute(filter, substitution_of(set, branch++)));
              return pushed ? pushed : input;
            });
            return narrowed != plan ? narrowed : nullptr;
          },
          [&](const Window& window) { return if_among(window.partition); },
          [&](const DistinctOn& distinct) { return if_among(distinct.keys); },
          [&](const Expand&) { return if_among(plan->input()->output); },
          [&](const Sort&) { return into(0, filter); },
          [&](const Limit& limit) { return limit.barrier && is_leak_proof(filter) ? into(0, filter) : nullptr; },
          [](const auto&) -> Plan { return nullptr; },
      },
      plan->op);
}

}  // namespace sluice
