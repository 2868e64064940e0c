#include "planner/alternatives/partial_aggregation.h"

#include <algorithm>

#include "algebra/properties.h"
#include "core/compare.h"
#include "functions/registry.h"

namespace sluice {
namespace {

// The aggregate that combines a call's partial results, or null.
const Function* combiner_of(const AggregateCall& call) {
  const std::string_view name = call.function->name;
  if (call.distinct || !call.order.empty()) return nullptr;
  if (name == "count") return find_function("sum_counts", {types::Int8});
  if (name == "sum") return find_function(call.result.type.is(TypeId::Int8) ? "sum_int8" : "sum", {call.result.type});
  return ignores_duplicates(call) ? call.function : nullptr;
}

// Overflow aside, which real data does not come near.
bool fails_on_some_values(const Expr& expr) {
  return is_volatile(expr) || contains(expr, [](const Expr& node) {
           if (node->kind == ExprKind::Cast) return is_string(node->arguments[0]->type) && !is_string(node->type);
           const std::string_view name = node->function != nullptr ? node->function->name : "";
           return name == "/" || name == "%" || name == "ln" || name == "log" || name == "sqrt";
         });
}

class Splitter {
 public:
  Splitter(const Aggregate& aggregate, const AggregationPart& part, ColumnFactory& columns)
      : steps_{{}, aggregate},
        part_(part),
        columns_(columns),
        own_(ids_of(part.input->output)),
        not_null_(not_null_columns(part.input)) {}

  std::optional<PartialAggregation> split() {
    if (!steps_.upper.grouping_sets.empty()) return std::nullopt;
    for (AggregateCall& call : steps_.upper.calls) {
      if (!split_call(call) && !ignores_duplicates(call)) return std::nullopt;
    }
    for (Assignment& key : steps_.upper.keys) {
      if (!part_.computes_keys || key.value->kind == ExprKind::Column || is_fixed(key.value) || !is_own(key.value))
        continue;
      steps_.lower.keys.push_back({columns_.copy_of(key.column), key.value});
      key.value = column_ref(steps_.lower.keys.back().column);
    }
    ColumnSet read = columns_read(steps_.upper);
    read.insert(part_.read_between.begin(), part_.read_between.end());
    for (const Column column : part_.input->output) {
      if (!read.contains(column.id)) continue;
      if (!has_ordering(column.type) || has_equal_variants(column.type)) return std::nullopt;
      steps_.lower.keys.push_back({column, column_ref(column)});
    }
    return steps_;
  }

 private:
  bool is_own(const Expr& expr) const {
    return is_subset(columns_read(expr), own_) && !fails_on_some_values(expr) &&
           (!part_.is_padded || is_null_without(expr, own_));
  }

  bool split_call(AggregateCall& call) {
    const Function* combiner = combiner_of(call);
    const bool reads_own = std::all_of(call.arguments.begin(), call.arguments.end(),
                                       [&](const Expr& argument) { return is_own(argument); });
    if (combiner == nullptr || !reads_own || (call.filter && !is_own(call.filter))) return false;
    AggregateCall partial = call;
    partial.result = columns_.copy_of(call.result);
    if (call.function->name == "count" && !call.arguments.empty() && is_never_null(call.arguments[0], not_null_)) {
      partial.function = find_function("count", {});
      partial.arguments.clear();
    }
    steps_.lower.calls.push_back(partial);
    Expr value = column_ref(partial.result);
    // count(*) counts a padded row too.
    if (part_.is_padded && call.arguments.empty() && !call.filter)
      value = coalesce({value, constant(Value::integer(1))}, types::Int8);
    call = {call.result, combiner, {value}};
    return true;
  }

  PartialAggregation steps_;
  const AggregationPart& part_;
  ColumnFactory& columns_;
  ColumnSet own_;
  ColumnSet not_null_;
};

}  // namespace

bool ignores_duplicates(const AggregateCall& call) {
  const std::string_view name = call.function->name;
  return call.distinct || name == "min" || name == "max" || name == "bool_and" || name == "bool_or";
}

std::optional<PartialAggregation> split_aggregate(const Aggregate& aggregate, const AggregationPart& part,
                                                  ColumnFactory& columns) {
  return Splitter(aggregate, part, columns).split();
}

}  // namespace sluice
