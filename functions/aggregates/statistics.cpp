#include <cmath>
#include <limits>
#include <vector>

#include "core/numeric/math.h"
#include "functions/aggregates/families.h"
#include "functions/aggregates/fold.h"
#include "functions/aggregates/numeric_sum.h"
#include "functions/numbers/checked.h"

namespace sluice {
namespace {

using namespace types;

constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();

// The value is how many degrees of freedom the estimate gives up.
enum Estimate : std::uint8_t { Population, Sample };
enum Spread : std::uint8_t { Variance, Deviation };

NumericValue as_numeric(NumericValue value) { return value; }
NumericValue as_numeric(std::int64_t value) { return NumericValue::small(value); }

// These two give (n Σx² - (Σx)²) / `divisor`. The first is for sums that 128 bits hold.
NumericValue short_variance(NumericValue count, NumericValue sum, NumericValue squares, NumericValue divisor,
                            Arena& arena) {
  const NumericValue dividend =
      numeric_subtract(numeric_multiply(squares, count, arena), numeric_multiply(sum, sum, arena), arena);
  return numeric_sign(dividend) <= 0 ? as_numeric(0) : numeric_divide(dividend, divisor, arena);
}

// The squares may have twice as many digits as a numeric can.
NumericValue long_variance(NumericValue count, const Decimal& sum, const Decimal& squares, NumericValue divisor,
                           Arena& arena) {
  const Decimal dividend = squares * to_decimal(count) - sum * sum;
  if (dividend.coefficient <= 0) return as_numeric(0);
  const int scale =
      dividend.scale >= kMaxChosenScale ? kMaxChosenScale : division_scale(to_numeric(dividend, arena), divisor);
  return to_numeric(divide(dividend, to_decimal(divisor), scale), arena);
}

// For more rows than the estimate gives up.
NumericValue exact_spread(const NumericAdder& adder, const NumericSum& values, const NumericSum& squares,
                          Estimate estimate, Spread spread, Arena& arena) {
  if (!adder.has_finite_total(values)) return numeric_nan();
  const NumericValue count = as_numeric(values.count);
  const NumericValue divisor = numeric_multiply(count, as_numeric(values.count - estimate), arena);
  const NumericValue variance =
      values.remainder == 0 && squares.remainder == 0
          ? short_variance(count, adder.total(values, arena), adder.total(squares, arena), divisor, arena)
          : long_variance(count, adder.unbounded_total(values), adder.unbounded_total(squares), divisor, arena);
  return spread == Variance ? variance : numeric_sqrt_to_scale(variance, variance.scale, arena);
}

template <class T, Estimate Of, Spread Kind>
struct ExactSpread {
  using Input = T;
  static constexpr std::size_t kArguments = 1;
  struct State {
    NumericSum values;
    NumericSum squares;
  };

  void add(State& state, T value) {
    adder.add(state.values, as_numeric(value));
    adder.add_square(state.squares, as_numeric(value));
  }
  void merge(State& state, const State& later, const ExactSpread& its_fold) {
    adder.merge(state.values, later.values, its_fold.adder);
    adder.merge(state.squares, later.squares, its_fold.adder);
  }
  std::optional<NumericValue> result(const State& state, Arena& arena) const {
    if (state.values.count <= Of) return std::nullopt;
    return exact_spread(adder, state.values, state.squares, Of, Kind, arena);
  }

  NumericAdder adder;
};

// Floats are summarised by the method of Youngs and Cramer, which sums squared distances from the running mean.
// The order of the operations is PostgreSQL's, since it decides the last digits.
struct Moments {
  double sum;
  double squares;
};

// A sum of products overflows, unless an infinite input has made it meaningless.
double checked_products(double products, bool has_infinite_input) {
  if (has_infinite_input) return kNotANumber;
  return checked_float(products, false);
}

// Takes in the `count`th value, and gives `count` times its distance from the mean.
double add_to_sum(Moments& moments, double value, double count) {
  moments.sum = add_floats<double>(moments.sum, value);
  return value * count - moments.sum;
}

// How two parts combine, neither of which is empty.
struct Parts {
  double count;
  double later_count;

  double distance(const Moments& first, const Moments& later) const {
    return first.sum / count - later.sum / later_count;
  }
  double products(double first, double later, double distance, double other_distance) const {
    return checked_float(first + later + count * later_count * distance * other_distance / (count + later_count),
                         false);
  }
  Moments moments(const Moments& first, const Moments& later) const {
    const double gap = distance(first, later);
    return {add_floats<double>(first.sum, later.sum),
            std::isfinite(gap) ? products(first.squares, later.squares, gap, gap) : kNotANumber};
  }
};

struct Summary {
  double count;
  Moments x;

  void add(double value) {
    const double distance = add_to_sum(x, value, ++count);
    const double increase = count > 1 ? distance * distance / (count * (count - 1)) : 0;
    x.squares = checked_products(x.squares + increase, !std::isfinite(x.sum));
  }
  void merge(const Summary& later) { *this = {count + later.count, Parts{count, later.count}.moments(x, later.x)}; }
};

struct PairSummary {
  double count;
  Moments x;
  Moments y;
  double products;

  void add(double dependent, double independent) {
    ++count;
    const double x_distance = add_to_sum(x, independent, count);
    const double y_distance = add_to_sum(y, dependent, count);
    const double weight = count > 1 ? 1 / (count * (count - 1)) : 0;
    x.squares = checked_products(x.squares + x_distance * x_distance * weight, !std::isfinite(x.sum));
    y.squares = checked_products(y.squares + y_distance * y_distance * weight, !std::isfinite(y.sum));
    products = checked_products(products + x_distance * y_distance * weight, std::isnan(x.squares + y.squares));
  }
  void merge(const PairSummary& later) {
    const Parts parts{count, later.count};
    *this = {count + later.count, parts.moments(x, later.x), parts.moments(y, later.y),
             parts.products(products, later.products, parts.distance(x, later.x), parts.distance(y, later.y))};
  }
};

// Formula gives the result of a summary of one row or more.
template <class S, std::optional<double> (*Formula)(const S&)>
struct FloatStatistic {
  using Input = double;
  using State = S;
  static constexpr std::size_t kArguments = std::is_same_v<S, Summary> ? 1 : 2;

  static void add(State& state, auto... values) { state.add(values...); }
  static void merge(State& state, const State& later, const FloatStatistic& /*its_fold*/) {
    if (state.count == 0) {
      state = later;
    } else if (later.count > 0) {
      state.merge(later);
    }
  }
  static std::optional<double> result(const State& state, Arena& /*arena*/) {
    return state.count == 0 ? std::nullopt : Formula(state);
  }
};

std::optional<double> mean(const Summary& rows) { return rows.x.sum / rows.count; }

template <Estimate Of, Spread Kind>
std::optional<double> float_spread(const Summary& rows) {
  const double freedom = rows.count - static_cast<int>(Of);
  if (freedom == 0) return std::nullopt;
  return Kind == Variance ? rows.x.squares / freedom : std::sqrt(rows.x.squares / freedom);
}

std::optional<double> mean_of_x(const PairSummary& rows) { return rows.x.sum / rows.count; }
std::optional<double> mean_of_y(const PairSummary& rows) { return rows.y.sum / rows.count; }
std::optional<double> squares_of_x(const PairSummary& rows) { return rows.x.squares; }
std::optional<double> squares_of_y(const PairSummary& rows) { return rows.y.squares; }
std::optional<double> products(const PairSummary& rows) { return rows.products; }

template <Estimate Of>
std::optional<double> covariance(const PairSummary& rows) {
  return float_spread<Of, Variance>({rows.count, {0, rows.products}});
}

std::optional<double> correlation(const PairSummary& rows) {
  if (rows.x.squares == 0 || rows.y.squares == 0) return std::nullopt;
  return rows.products / std::sqrt(rows.x.squares * rows.y.squares);
}

std::optional<double> determination(const PairSummary& rows) {
  if (rows.x.squares == 0) return std::nullopt;
  return rows.y.squares == 0 ? 1 : rows.products * rows.products / (rows.x.squares * rows.y.squares);
}

std::optional<double> slope(const PairSummary& rows) {
  if (rows.x.squares == 0) return std::nullopt;
  return rows.products / rows.x.squares;
}

std::optional<double> intercept(const PairSummary& rows) {
  if (rows.x.squares == 0) return std::nullopt;
  return (rows.y.sum - rows.x.sum * rows.products / rows.x.squares) / rows.count;
}

template <auto Formula>
Function of_pairs(std::string_view name) {
  return {name, {Float8, Float8}, Float8, Immutable, fold<FloatStatistic<PairSummary, Formula>>};
}

template <Estimate Of, Spread Kind>
void add_spread(std::string_view name, std::vector<Function>& table) {
  for (const Type type : {Int2, Int4, Int8}) {
    table.push_back({name, {type}, Numeric, Immutable, fold<ExactSpread<std::int64_t, Of, Kind>>, NeverFails});
  }
  table.push_back({name, {Numeric}, Numeric, Immutable, fold<ExactSpread<NumericValue, Of, Kind>>});
  for (const Type type : {Float4, Float8}) {
    table.push_back({name, {type}, Float8, Immutable, fold<FloatStatistic<Summary, float_spread<Of, Kind>>>});
  }
}

}  // namespace

Family statistics_family() {
  static const std::vector<Function> functions = [] {
    std::vector<Function> table = {
        {"avg", {Float4}, Float8, Immutable, fold<FloatStatistic<Summary, mean>>},
        {"avg", {Float8}, Float8, Immutable, fold<FloatStatistic<Summary, mean>>},
        of_pairs<correlation>("corr"),
        of_pairs<covariance<Population>>("covar_pop"),
        of_pairs<covariance<Sample>>("covar_samp"),
        of_pairs<mean_of_x>("regr_avgx"),
        of_pairs<mean_of_y>("regr_avgy"),
        of_pairs<intercept>("regr_intercept"),
        of_pairs<determination>("regr_r2"),
        of_pairs<slope>("regr_slope"),
        of_pairs<squares_of_x>("regr_sxx"),
        of_pairs<products>("regr_sxy"),
        of_pairs<squares_of_y>("regr_syy"),
    };
    add_spread<Sample, Variance>("variance", table);
    add_spread<Sample, Variance>("var_samp", table);
    add_spread<Population, Variance>("var_pop", table);
    add_spread<Sample, Deviation>("stddev", table);
    add_spread<Sample, Deviation>("stddev_samp", table);
    add_spread<Population, Deviation>("stddev_pop", table);
    return table;
  }();
  return {"Statistics", functions};
}

}  // namespace sluice
