// The edges of RANGE frames with an offset: the current row's key is moved by the offset, and searched for.

#include <array>
#include <cmath>

#include "core/numeric/numeric.h"
#include "core/time/calendar.h"
#include "executor/window/frames.h"
#include "functions/registry.h"

namespace sluice::execution {
namespace {

// The keys, and each one moved by the offset.
struct Limits {
  Vector keys;
  Vector moved;
  // For integers, where `moved` is not used: the offset itself, since the sum may not fit.
  Int128 shift = 0;
};

bool is_nan_at(const Vector& values, std::size_t row) {
  if (is_float(values.type())) return std::isnan(values.get<double>(row));
  return values.type().is(TypeId::Numeric) && is_nan(values.get<NumericValue>(row));
}

void check_offset(const Value& offset, Type key) {
  const bool only_time_counts = key.is(TypeId::Time) || key.is(TypeId::TimeTz);
  const bool negative =
      only_time_counts ? offset.as<IntervalValue>().microseconds < 0 : compare(offset, Value(offset.type(), {})) < 0;
  if (negative || is_nan_at(Vector::constant(offset, 1), 0)) {
    throw SqlError(SqlState::InvalidFrameOffset, "invalid preceding or following size in window function");
  }
}

Vector moved_floats(const Vector& keys, double shift) {
  Vector moved(types::Float8, keys.size());
  for (std::size_t row = 0; row < keys.size(); ++row) moved.values<double>()[row] = keys.get<double>(row) + shift;
  return moved;
}

Limits limits_of(const Vector& keys, const Value& offset, bool upwards, const EvalContext& context) {
  const int sign = upwards ? 1 : -1;
  const Type type = keys.type();
  if (is_integer(type)) return {keys, {}, sign * Int128{offset.as<std::int64_t>()}};
  if (is_float(type)) return {keys, moved_floats(keys, sign * offset.as<double>())};
  if (type.is(TypeId::Time) || type.is(TypeId::TimeTz)) {
    const Int128 unit = type.is(TypeId::Time) ? 1 : ZonedTime::kOffsetSpan;
    return {keys, {}, sign * unit * offset.as<IntervalValue>().microseconds};
  }
  const std::array operands{type.is(TypeId::Date) ? cast_vector(keys, types::Timestamp, context) : keys,
                            Vector::constant(offset, keys.size())};
  const Function* arithmetic = find_function(upwards ? "+" : "-", {operands[0].type(), offset.type()});
  if (arithmetic == nullptr) throw unsupported("RANGE with an offset over type " + type_name(type));
  return {operands[0], std::get<Kernel>(arithmetic->body)({operands, keys.size(), arithmetic->result, context})};
}

}  // namespace

void find_range_edges(const WindowBlock& block, const FrameEdge& edge, const Context& context,
                      std::span<RowIndex> edges) {
  const OrderKey& key = block.order.front();
  check_offset(edge.offset, key.type);
  const Limits limits = limits_of(block.rows.columns[key.position], edge.offset, edge.following != key.descending,
                                  context.bindings().context);
  const Vector& keys = limits.keys;
  const bool by_shift = limits.moved.size() == 0;
  // Negative, zero or positive, as `row` sorts before, at or after the limit of `current`.
  const auto side_of = [&](std::size_t row, RowIndex current) {
    if (keys.is_null(row)) return key.nulls_first ? -1 : 1;
    if (by_shift) {
      const Int128 excess = keys.get<std::int64_t>(row) - (keys.get<std::int64_t>(current) + limits.shift);
      return three_way(excess, Int128{0}) * (key.descending ? -1 : 1);
    }
    // Infinitely far back from an infinity is a limit that every number is within.
    if (is_nan_at(limits.moved, current) && !is_nan_at(keys, current)) {
      return is_nan_at(keys, row) ? (key.descending ? -1 : 1) : 0;
    }
    return key.compare(keys, row, limits.moved, current);
  };
  for (RowIndex current = 0; current < edges.size(); ++current) {
    const RowRange peers = block.peers[current];
    if (keys.is_null(current)) {
      edges[current] = edge.is_end ? peers.end : peers.begin;
    } else if (current != peers.begin) {
      edges[current] = edges[peers.begin];
    } else {
      context.check_cancellation();
      edges[current] = first_not(block.partitions[current].begin, block.partitions[current].end,
                                 [&](std::size_t row) { return side_of(row, current) < (edge.is_end ? 1 : 0); });
    }
  }
}

}  // namespace sluice::execution
