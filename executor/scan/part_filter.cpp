#include "executor/scan/part_filter.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <utility>

#include "algebra/properties.h"
#include "core/error.h"

namespace sluice::execution {
namespace {

// `column op value`, for any of the values.
struct RangeTest {
  std::size_t column;
  CompareOp op;
  std::vector<std::int64_t> values = {};

  bool may_hold(PartedRows::Range range) const {
    return std::any_of(values.begin(), values.end(), [&](std::int64_t value) {
      switch (op) {
        case CompareOp::Less: return range.least < value;
        case CompareOp::LessEqual: return range.least <= value;
        case CompareOp::Greater: return range.greatest > value;
        case CompareOp::GreaterEqual: return range.greatest >= value;
        default: return range.least <= value && value <= range.greatest;
      }
    });
  }
};

std::optional<RangeTest> range_test_of(const Expr& term, const std::vector<Column>& columns, const Bindings& bindings) {
  constexpr std::size_t kMostValues = 100;
  const bool compares =
      term->kind == ExprKind::Compare && term->op != CompareOp::NotEqual && term->op != CompareOp::NotDistinct;
  if (!compares && (term->kind != ExprKind::InList || term->arguments.size() > kMostValues)) return std::nullopt;
  std::vector<Expr> operands = term->arguments;
  CompareOp op = compares ? term->op : CompareOp::Equal;
  if (compares && is_fixed(operands[0])) {
    std::swap(operands[0], operands[1]);
    op = commuted(op);
  }
  const Expr& tested = operands[0];
  const auto column = std::find_if(columns.begin(), columns.end(), [&](Column one) { return one.id == tested->index; });
  if (tested->kind != ExprKind::Column || column == columns.end() || tested->type.physical() != Physical::Int ||
      !std::all_of(operands.begin() + 1, operands.end(), is_fixed)) {
    return std::nullopt;
  }
  RangeTest test = {static_cast<std::size_t>(column - columns.begin()), op};
  try {
    for (auto operand = operands.begin() + 1; operand != operands.end(); ++operand) {
      const Value value = evaluate_once(*operand, bindings);
      if (!value.is_null()) test.values.push_back(value.as<std::int64_t>());
    }
  } catch (const SqlError&) {
    return std::nullopt;  // the filter raises it, if a row gets that far
  }
  return test;
}

}  // namespace

std::vector<std::size_t> parts_that_may_pass(const PartedRows& rows, const std::vector<Column>& columns,
                                             const Expr& predicate, const Bindings& bindings) {
  std::vector<std::size_t> parts(rows.parts());
  std::iota(parts.begin(), parts.end(), 0);
  if (parts.size() < 2) return parts;
  for (const Expr& term : conjuncts(predicate)) {
    const std::optional<RangeTest> test = range_test_of(term, columns, bindings);
    if (test) std::erase_if(parts, [&](std::size_t part) { return !test->may_hold(rows.range(part, test->column)); });
  }
  return parts;
}

}  // namespace sluice::execution
