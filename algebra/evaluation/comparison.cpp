#include <utility>

#include "algebra/evaluation/node.h"
#include "core/compare.h"
#include "core/three_way.h"
#include "core/time/calendar.h"
#include "core/time/time_zone.h"

namespace sluice::evaluation {
namespace {

// For which orders of its operands an operator holds. The bit for an order of -1, 0 or 1 is bit order + 1.
enum Outcome : unsigned { kWhenLess = 1U, kWhenEqual = 2U, kWhenGreater = 4U };

unsigned outcomes_of(CompareOp op) {
  switch (op) {
    case CompareOp::Less: return kWhenLess;
    case CompareOp::LessEqual: return kWhenLess | kWhenEqual;
    case CompareOp::Greater: return kWhenGreater;
    case CompareOp::GreaterEqual: return kWhenGreater | kWhenEqual;
    case CompareOp::NotEqual: return kWhenLess | kWhenGreater;
    default: return kWhenEqual;
  }
}

// `order` gives -1, 0 or 1, and is not called for a row that is NULL in `result`.
template <class T, class Order>
void compare_rows(unsigned outcomes, const Vector& left, const Vector& right, Vector& result, Order order) {
  const T* lefts = left.values<T>();
  const T* rights = right.values<T>();
  const std::size_t left_step = left.is_constant() ? 0 : 1;
  const std::size_t right_step = right.is_constant() ? 0 : 1;
  const std::uint8_t* skipped = result.nulls();
  auto* truth = result.values<std::int64_t>();
  for (std::size_t row = 0, rows = result.size(); row < rows; ++row, lefts += left_step, rights += right_step) {
    if (skipped != nullptr && skipped[row] != 0) continue;
    truth[row] = (outcomes >> static_cast<unsigned>(order(*lefts, *rights) + 1)) & 1U;
  }
}

void compare_values(CompareOp op, const Vector& left, const Vector& right, Vector& result) {
  const unsigned outcomes = outcomes_of(op);
  const bool equality = outcomes == kWhenEqual || outcomes == (kWhenLess | kWhenGreater);
  const Type type = left.type();
  const Ordering& ordering = ordering_for(type);
  const auto general = [&](auto first, auto second) {
    if (equality) return ordering.equal(Datum::of(first), Datum::of(second), type) ? 0 : 1;
    return three_way(ordering.compare(Datum::of(first), Datum::of(second), type), 0);
  };
  if (type.physical() == Physical::Int) {
    compare_rows<std::int64_t>(outcomes, left, right, result,
                               [](std::int64_t first, std::int64_t second) { return three_way(first, second); });
  } else if (type.physical() == Physical::Float) {
    compare_rows<double>(outcomes, left, right, result, [&](double first, double second) {
      return __builtin_isunordered(first, second) ? general(first, second) : three_way(first, second);
    });
  } else if (type.physical() == Physical::Numeric) {
    compare_rows<NumericValue>(outcomes, left, right, result, [&](NumericValue first, NumericValue second) {
      constexpr auto kSmall = NumericValue::Kind::Small;
      const bool alike = first.kind == kSmall && second.kind == kSmall && first.scale == second.scale;
      return alike ? three_way(first.coefficient, second.coefficient) : general(first, second);
    });
  } else if (type.physical() == Physical::Bytes && orders_by_bytes(type)) {
    compare_rows<std::string_view>(outcomes, left, right, result, [&](std::string_view first, std::string_view second) {
      return equality ? static_cast<int>(first != second) : three_way(first.compare(second), 0);
    });
  } else {
    compare_rows<Datum>(outcomes, left, right, result, general);
  }
}

class ComparisonNode final : public Evaluator::Node {
 public:
  ComparisonNode(CompareOp op, NodePtr left, NodePtr right)
      : op_(op), left_(std::move(left)), right_(std::move(right)) {}
  Vector evaluate(const Rows& rows) const override {
    const Vector left = left_->evaluate(rows);
    return compare_vectors(op_, left, right_->evaluate(rows));
  }

 private:
  CompareOp op_;
  NodePtr left_;
  NodePtr right_;
};

// A date or a local time may lie outside the range of the type that it is compared with, and is then simply before or
// after all of that type's finite values. Such a result is no valid timestamp, and must go only to a comparison.
class ComparedMomentNode final : public Evaluator::Node {
 public:
  ComparedMomentNode(NodePtr argument, Type type) : argument_(std::move(argument)), type_(type) {}

  Vector evaluate(const Rows& rows) const override {
    const Vector moments = argument_->evaluate(rows);
    const bool are_dates = moments.type().is(TypeId::Date);
    const TimeZone& zone = type_.is(TypeId::TimestampTz) ? TimeZone::of(rows.bindings.context) : TimeZone::utc();
    Vector result(type_, rows.count);
    for (std::size_t row = 0; row < rows.count; ++row) {
      result.values<std::int64_t>()[row] = instant_of(moments.get<std::int64_t>(row), are_dates, zone);
      if (moments.is_null(row)) result.set_null(row);
    }
    return result;
  }

 private:
  static std::int64_t instant_of(std::int64_t moment, bool is_date, const TimeZone& zone) {
    if (!is_finite_time(moment)) return moment;
    if (is_date && moment >= kEndTimestampDate) return kTimeInfinity - 1;
    return zone.to_instant(is_date ? moment * kMicrosPerDay : moment);
  }

  NodePtr argument_;
  Type type_;
};

}  // namespace

Vector compare_vectors(CompareOp op, const Vector& left, const Vector& right) {
  Vector result(types::Bool, left.size());
  if (left.may_have_nulls() || right.may_have_nulls()) {
    for (std::size_t row = 0; row < result.size(); ++row) {
      if (left.is_null(row) || right.is_null(row)) result.set_null(row);
    }
  }
  compare_values(op, left, right, result);
  if (op != CompareOp::NotDistinct || !result.may_have_nulls()) return result;
  Vector definite(types::Bool, result.size());
  for (std::size_t row = 0; row < result.size(); ++row) {
    definite.set(row, result.is_null(row) ? Datum::of(left.is_null(row) && right.is_null(row)) : result.datum(row));
  }
  return definite;
}

NodePtr make_compared_moment(NodePtr argument, Type type) {
  return std::make_unique<ComparedMomentNode>(std::move(argument), type);
}

NodePtr make_comparison(CompareOp op, NodePtr left, NodePtr right) {
  return std::make_unique<ComparisonNode>(op, std::move(left), std::move(right));
}

}  // namespace sluice::evaluation
