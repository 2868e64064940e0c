#include "planner/alternatives/partial_aggregation.h"

#include <algorithm>
#include <utility>

#include "algebra/properties.h"
#include "core/compare.h"
#include "functions/casts.h"
#include "functions/registry.h"
#include "planner/inspection.h"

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

// Whether the value can be computed for rows that a condition was to keep from it.
bool needs_no_guard(const Expr& expr) {
  const bool is_exact_arithmetic =
      expr->kind == ExprKind::Call && expr->type.is(TypeId::Numeric) &&
      (expr->function->name == "+" || expr->function->name == "-" || expr->function->name == "*");
  return is_exact_arithmetic ? std::ranges::all_of(expr->arguments, needs_no_guard) : !can_fail(expr);
}

// Whether a value does to the call's result, once, what it would do any number of times.
bool counts_once(const Expr& value, const AggregateCall& call) {
  if (is_null_constant(value)) return true;
  return call.function->name == "sum" && value->kind == ExprKind::Constant && !value->type.is(TypeId::Interval) &&
         compare(value->value, Value(value->type, {})) == 0;
}

bool is_case_result(const Expr& choice, std::size_t argument) {
  return argument % 2 == 1 || argument + 1 == choice->arguments.size();
}

void collect_measures(const Expr& value, std::vector<Expr>& measures) {
  if (value->kind != ExprKind::Case) return measures.push_back(value);
  for (std::size_t i = 0; i < value->arguments.size(); ++i) {
    if (is_case_result(value, i)) collect_measures(value->arguments[i], measures);
  }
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
    // Without keys, the lower step gives a row even for no input, which only its partial results tell.
    const auto is_partial = [](const AggregateCall& call) { return call.arguments[0]->kind == ExprKind::Column; };
    if (steps_.lower.keys.empty() && !std::ranges::all_of(steps_.upper.calls, is_partial)) return std::nullopt;
    return steps_;
  }

 private:
  bool is_own(const Expr& expr) const {
    return is_subset(columns_read(expr), own_) && !fails_on_some_values(expr) &&
           (!part_.is_padded || is_null_without(expr, own_));
  }

  // Gives the result of `call` for each group of the lower step.
  Expr add_partial(AggregateCall call) {
    if (call.function->name == "count" && !call.arguments.empty() && is_never_null(call.arguments[0], not_null_)) {
      call.function = find_function("count", {});
      call.arguments.clear();
    }
    const auto is_same = [&](const AggregateCall& other) {
      return other.function == call.function && !other.filter && !call.filter &&
             std::ranges::equal(other.arguments, call.arguments, same_expr);
    };
    const auto known = std::ranges::find_if(steps_.lower.calls, is_same);
    if (known != steps_.lower.calls.end()) return column_ref(known->result);
    call.result = columns_.copy_of(call.result);
    return column_ref(steps_.lower.calls.emplace_back(std::move(call)).result);
  }

  // What the upper step combines for `call` over `value`, or null. The conditions of a CASE may read the other tables,
  // as a pivot's do: they are the same for all rows of a group, so they pick among its partial results.
  Expr partial_of(const Expr& value, AggregateCall call, bool is_guarded) {
    const Type type = call.result.type;
    if (!call.filter && counts_once(value, call))
      return is_null_constant(value) ? constant(Value::null(type)) : constant(cast_value(value->value, type));
    if (is_own(value) && (!is_guarded || needs_no_guard(value))) {
      call.arguments = {value};
      return add_partial(std::move(call));
    }
    if (value->kind != ExprKind::Case || call.filter || is_volatile(value)) return nullptr;
    std::vector<Expr> arguments = value->arguments;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (is_case_result(value, i)) arguments[i] = partial_of(arguments[i], call, true);
      if (!arguments[i]) return nullptr;
    }
    return case_when(std::move(arguments), type);
  }

  bool split_call(AggregateCall& call) {
    const Function* combiner = combiner_of(call);
    if (combiner == nullptr || call.arguments.size() > 1 || (call.filter && is_volatile(call.filter))) return false;
    AggregateCall lower = call;
    const Expr upper_filter = call.filter && !is_own(call.filter) ? std::exchange(lower.filter, nullptr) : nullptr;
    const std::size_t calls_before = steps_.lower.calls.size();
    Expr value =
        call.arguments.empty() ? add_partial(lower) : partial_of(call.arguments[0], lower, upper_filter != nullptr);
    if (!value) {
      steps_.lower.calls.resize(calls_before);
      return false;
    }
    // count(*) counts a padded row too.
    if (part_.is_padded && call.arguments.empty() && !lower.filter)
      value = coalesce({value, constant(Value::integer(1))}, types::Int8);
    call = {call.result, combiner, {value}, false, upper_filter};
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

std::vector<Expr> measures_of(const AggregateCall& call) {
  std::vector<Expr> measures;
  for (const Expr& argument : call.arguments) collect_measures(argument, measures);
  return measures;
}

std::optional<PartialAggregation> split_aggregate(const Aggregate& aggregate, const AggregationPart& part,
                                                  ColumnFactory& columns) {
  return Splitter(aggregate, part, columns).split();
}

}  // namespace sluice
