#pragma once

#include <unordered_map>

#include "algebra/evaluator.h"
#include "algebra/traversal.h"
#include "catalog/statistics.h"

namespace sluice {

// Whether a table's filter leaves rows that are stored together, as one on the year does and one on the weekday does
// not.
enum class Locality : std::uint8_t { Scattered, Unknown, Together };

struct ColumnEstimate {
  // How many values it could take: what two columns of a join draw from. Only a filter on the column narrows it.
  double domain = 1;
  double distinct = 1;  // how many it does take
  double null_fraction = 0;
  double width = 8;
  bool guessed = true;
  const ColumnStatistics* statistics = nullptr;  // of the table column that it shows unchanged
  const TableStatistics* table = nullptr;
  Locality locality = Locality::Scattered;
};

struct Estimate {
  double rows = 1;
  bool guessed = false;
  std::unordered_map<ColumnId, ColumnEstimate> columns;

  // Null unless `expr` is one of these columns, perhaps cast.
  const ColumnEstimate* find(const Expr& expr) const;
  bool is_read_by(const Expr& expr) const;
  void set_rows(double count);
};

// What is expected of the keys that a dependent join will send.
struct FeedEstimate {
  double keys = 1;
  double selectivity = 1;
  std::optional<double> max_keys = std::nullopt;  // by hint
};

// A list of keys by which a plan's rows are narrowed.
struct Probe {
  std::vector<Expr> keys;
  FeedEstimate size;
};

struct EstimationContext {
  Bindings bindings;
  bool uses_samples = true;
  std::unordered_map<std::uint32_t, FeedEstimate> feeds = {};
};

// The number of combinations of several columns, where a statistic has it.
std::optional<double> distinct_together(const TableStatistics& table, const std::vector<int>& positions);
std::optional<double> distinct_together(const std::vector<Expr>& columns, const Estimate& input);

// The share of the rows of `input` for which a predicate is true.
double selectivity(const Expr& predicate, const Estimate& input, const EstimationContext& context);
ColumnEstimate estimate_value(const Expr& expr, const Estimate& input, const EstimationContext& context);

}  // namespace sluice
