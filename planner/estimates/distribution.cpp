#include "planner/estimates/distribution.h"

#include <algorithm>

#include "core/compare.h"
#include "core/error.h"
#include "functions/casts.h"

namespace sluice {
namespace {

bool is_comparable(const Value& value, const Value& known) {
  const Type left = value.type();
  const Type right = known.type();
  return left.same_base(right) || (is_integer(left) && is_integer(right)) || (is_string(left) && is_string(right));
}

double uncommon_share(const ColumnEstimate& column) {
  double share = 1 - column.null_fraction;
  for (const CommonValue& common : column.statistics->common_values) share -= common.frequency;
  return std::max(share, 0.0);
}

// Where `value` lies between two bounds, from 0 to 1.
double position_between(const Value& low, const Value& value, const Value& high) {
  const Physical physical = value.type().physical();
  if (physical == Physical::Bytes || physical == Physical::Interval) return 0.5;
  const auto number = [&](const Value& any) {
    if (physical == Physical::Int) return static_cast<double>(any.as<std::int64_t>());
    try {
      return cast_value(any, types::Float8).as<double>();
    } catch (const SqlError&) {
      return 0.0;
    }
  };
  const double position = (number(value) - number(low)) / (number(high) - number(low));
  return position >= 0 && position <= 1 ? position : 0.5;
}

double position_in(std::span<const Value> bounds, const Value& value) {
  const auto above = std::partition_point(bounds.begin(), bounds.end(),
                                          [&](const Value& bound) { return compare(bound, value) <= 0; });
  if (above == bounds.begin()) return 0;
  if (above == bounds.end()) return 1;
  const auto bucket = static_cast<double>(above - bounds.begin() - 1);
  return (bucket + position_between(*(above - 1), value, *above)) / static_cast<double>(bounds.size() - 1);
}

}  // namespace

double share_equal(const ColumnEstimate& column, const Value& value) {
  if (value.is_null()) return 0;
  if (column.statistics == nullptr || column.statistics->common_values.empty())
    return (1 - column.null_fraction) / column.domain;
  const auto& common_values = column.statistics->common_values;
  // An earlier filter on the column leaves more room to each of the values that it lets through.
  const double narrowing = std::max(column.statistics->distinct.value_or(0) / column.domain, 1.0);
  for (const CommonValue& common : common_values) {
    if (is_comparable(value, common.value) && compare(common.value, value) == 0)
      return std::min(common.frequency * narrowing, 1.0);
  }
  return uncommon_share(column) / std::max(column.domain - static_cast<double>(common_values.size()), 1.0);
}

std::optional<double> share_below(const ColumnEstimate& column, const Value& value, bool inclusive) {
  if (column.statistics == nullptr || value.is_null()) return std::nullopt;
  const ColumnStatistics& statistics = *column.statistics;
  double share = 0;
  for (const CommonValue& common : statistics.common_values) {
    if (!is_comparable(value, common.value)) return std::nullopt;
    if (compare(common.value, value) < (inclusive ? 1 : 0)) share += common.frequency;
  }
  const double rest = uncommon_share(column);
  const Value ends[] = {statistics.min, statistics.max};
  const std::span<const Value> bounds =
      statistics.histogram.size() > 1 ? std::span<const Value>(statistics.histogram) : ends;
  if (bounds.front().is_null() || bounds.back().is_null() || !is_comparable(value, bounds.front())) {
    return statistics.common_values.empty() ? std::nullopt : std::optional(share + rest / 2);
  }
  return share + rest * std::min(1.0, position_in(bounds, value) + (inclusive ? 1 / column.domain : 0));
}

std::optional<double> share_within_range_of(const ColumnEstimate& column, const ColumnEstimate& other) {
  if (other.statistics == nullptr) return std::nullopt;
  const ColumnStatistics& statistics = *other.statistics;
  const bool has_histogram = statistics.histogram.size() > 1;
  const auto from = share_below(column, has_histogram ? statistics.histogram.front() : statistics.min, false);
  const auto to = share_below(column, has_histogram ? statistics.histogram.back() : statistics.max, true);
  return from && to ? std::optional(*to - *from) : std::nullopt;
}

std::optional<SampledValues> sample_expression(const Expr& expr, const Estimate& input, const Bindings& bindings) {
  constexpr std::size_t kFewestBounds = 10;
  const ColumnSet read = columns_read(expr);
  const auto found = read.size() == 1 ? input.columns.find(*read.begin()) : input.columns.end();
  if (found == input.columns.end() || found->second.statistics == nullptr || is_volatile(expr)) return std::nullopt;
  const ColumnStatistics& statistics = *found->second.statistics;
  const double rest = uncommon_share(found->second);
  const bool complete = rest < 0.01;
  if (complete ? statistics.common_values.empty() : statistics.histogram.size() < kFewestBounds) return std::nullopt;

  VectorBuilder values(complete ? statistics.common_values[0].value.type() : statistics.histogram[0].type());
  std::vector<double> shares;
  for (const CommonValue& common : statistics.common_values) {
    values.append(common.value);
    shares.push_back(common.frequency);
  }
  for (const Value& bound : statistics.histogram) {
    values.append(bound);
    shares.push_back(rest / static_cast<double>(statistics.histogram.size()));
  }
  values.append_null();
  shares.push_back(found->second.null_fraction);

  const Column layout[] = {{found->first, values.type()}};
  try {
    Vector results = Evaluator(expr, layout).evaluate({{values.finish()}, shares.size()}, bindings);
    return SampledValues{std::move(results), std::move(shares), complete};
  } catch (const SqlError&) {
    return std::nullopt;
  }
}

}  // namespace sluice
