#include "executor/aggregation/call_state.h"

#include <algorithm>
#include <utility>

namespace sluice::execution {

// PostgreSQL sorts to find the distinct values, and the result of an order-sensitive aggregate shows it.
AggregateCallSpec::AggregateCallSpec(const AggregateCall& call, std::span<const Column> layout)
    : input(*call.function, call.arguments, call.filter, call.result.type, layout),
      distinct(call.distinct),
      sorts(!call.order.empty() || (call.distinct && call.function->has(OrderSensitive))),
      order(order_by(call.order, layout)) {
  const std::size_t group = call.arguments.size();
  for (OrderKey& key : order) {
    order_columns.push_back(key.position);
    key.position = group + order_columns.size();
  }
  if (!distinct) return;
  for (std::size_t argument = 0; argument < group; ++argument)
    order.emplace_back(argument, call.arguments[argument]->type);
  order.emplace_back(group, types::Int8);
}

CallState::CallState(const AggregateCallSpec& spec, const Context& context)
    : spec_(spec), context_(context), accumulator_(spec.input.make_accumulator(context.bindings().context)) {
  if (spec.sorts) {
    deferred_ = std::make_unique<Sorter>(context, spec.order);
  } else if (spec.distinct) {
    std::vector<Type> types = spec.input.argument_types();
    types.push_back(types::Int8);
    seen_.emplace(types);
  }
}

void CallState::update(const Batch& batch, Selection groups) {
  const std::optional<std::vector<RowIndex>> passed = spec_.input.filter(batch, context_.bindings());
  std::vector<RowIndex> groups_of_passed;
  if (passed) {
    if (passed->empty()) return;
    for (const RowIndex row : *passed) groups_of_passed.push_back(groups[row]);
    groups = groups_of_passed;
  }
  Batch rows{spec_.input.arguments(batch, passed, context_.bindings()), groups.size()};
  if (spec_.can_be_merged()) return accumulator_->update(rows.columns, groups);

  for (Vector& argument : rows.columns) argument = argument.flattened();
  std::ranges::copy(groups, rows.columns.emplace_back(types::Int8, rows.rows).values<std::int64_t>());
  for (const std::size_t position : spec_.order_columns) {
    rows.columns.push_back(passed ? batch.columns[position].gather(*passed) : batch.columns[position]);
  }
  if (!deferred_) {
    fold(keep_rows(rows, seen_->insert_new(HashedKeys(rows))));
    if (context_.must_spill(seen_->footprint())) deferred_ = std::make_unique<Sorter>(context_, spec_.order);
    return;
  }
  deferred_->add(seen_ ? unseen(rows) : std::move(rows));
}

Batch CallState::unseen(const Batch& rows) const {
  std::vector<RowIndex> kept = all_rows(rows.rows);
  std::vector<RowIndex> numbers(rows.rows);
  seen_->find(HashedKeys(rows), kept, numbers.data());
  std::erase_if(kept, [&](RowIndex row) { return numbers[row] != kNoRow; });
  return keep_rows(rows, kept);
}

void CallState::fold(const Batch& rows) {
  if (rows.rows == 0) return;
  const std::size_t arguments = spec_.input.argument_types().size();
  const auto* numbers = rows.columns[arguments].values<std::int64_t>();
  const std::vector<RowIndex> groups(numbers, numbers + rows.rows);
  accumulator_->update(std::span(rows.columns).first(arguments), groups);
}

void CallState::end_input() {
  seen_.reset();
  if (!deferred_) return;
  RepeatFilter repeats(spec_.order);
  while (const std::optional<Batch> rows = deferred_->next()) fold(spec_.distinct ? repeats.apply(*rows) : *rows);
  deferred_.reset();
}

}  // namespace sluice::execution
