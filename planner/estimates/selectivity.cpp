#include <algorithm>
#include <map>

#include "algebra/properties.h"
#include "core/array.h"
#include "core/error.h"
#include "functions/function.h"
#include "planner/estimates/distribution.h"
#include "planner/estimates/estimate.h"
#include "planner/inspection.h"

namespace sluice {
namespace {

// For predicates that statistics say nothing about.
constexpr double kEqualShare = 0.01;
constexpr double kRangeShare = 1.0 / 3;
constexpr double kComputedRangeShare = 0.1;  // a threshold on a total, or from one, usually picks out the few
constexpr double kCallShare = 0.1;
constexpr double kArrayLength = 10;

bool is_range(CompareOp op) { return op >= CompareOp::Less && op <= CompareOp::GreaterEqual; }

class Selectivity {
 public:
  Selectivity(const Estimate& input, const EstimationContext& context) : input_(input), context_(context) {}

  double of(const Expr& predicate) const { return std::clamp(unclamped(predicate), 0.0, 1.0); }

 private:
  struct Range {
    double from = 0;
    double to = 1;
  };

  std::optional<Value> value_of(const Expr& expr) const {
    if (expr->kind == ExprKind::Constant) return expr->value;
    if (!is_fixed(expr)) return std::nullopt;
    try {
      return evaluate_once(expr, context_.bindings);
    } catch (const SqlError&) {
      return std::nullopt;
    }
  }

  const ColumnEstimate* plain_column(const Expr& expr) const {
    return expr->kind == ExprKind::Column ? input_.find(expr) : nullptr;
  }

  std::optional<double> sampled(const Expr& predicate) const {
    const auto sample = context_.uses_samples ? sample_expression(predicate, input_, context_.bindings) : std::nullopt;
    if (!sample) return std::nullopt;
    double share = 0;
    for (std::size_t i = 0; i < sample->shares.size(); ++i) {
      if (!sample->values.is_null(i) && sample->values.get<std::int64_t>(i) != 0) share += sample->shares[i];
    }
    // What no sampled value meets can still be met by the values between them.
    return sample->complete ? share : std::max(share, 0.3 / static_cast<double>(sample->shares.size()));
  }

  std::optional<Range> range_of(const Expr& term) const {
    if (term->kind != ExprKind::Compare || !is_range(term->op)) return std::nullopt;
    const ColumnEstimate* column = plain_column(term->arguments[0]);
    const auto value = column != nullptr ? value_of(term->arguments[1]) : std::nullopt;
    if (!value) return std::nullopt;
    const auto below = share_below(*column, *value, term->op == CompareOp::LessEqual || term->op == CompareOp::Greater);
    if (!below) return std::nullopt;
    const bool is_upper = term->op == CompareOp::Less || term->op == CompareOp::LessEqual;
    return is_upper ? Range{0, *below} : Range{*below, 1 - column->null_fraction};
  }

  // The column whose values the term lists, by =, IN or an OR of these.
  static std::optional<ColumnId> listed_column(const Expr& term) {
    const bool lists =
        term->kind == ExprKind::Or ? std::ranges::all_of(term->arguments, lists_values) : lists_values(term);
    const ColumnSet read = lists ? columns_read(term) : ColumnSet();
    return read.size() == 1 ? std::optional(*read.begin()) : std::nullopt;
  }

  // Two bounds or two lists on one column are not independent filters.
  double of_all(const std::vector<Expr>& terms) const {
    double share = 1;
    std::map<ColumnId, Range> ranges;
    std::map<ColumnId, double> lists;
    std::vector<Expr> equated;
    double independent = 1;
    for (const Expr& term : terms) {
      if (term->kind == ExprKind::Compare && term->op == CompareOp::Equal &&
          plain_column(term->arguments[0]) != nullptr && !input_.is_read_by(term->arguments[1])) {
        equated.push_back(term->arguments[0]);
        independent *= plain_column(term->arguments[0])->domain;
      }
      if (const auto range = range_of(term)) {
        Range& all = ranges[term->arguments[0]->index];
        all = {std::max(all.from, range->from), std::min(all.to, range->to)};
      } else if (const auto column = listed_column(term)) {
        double& shortest = lists.try_emplace(*column, 1).first->second;
        shortest = std::min(shortest, of(term));
      } else {
        share *= of(term);
      }
    }
    for (const auto& [column, listed] : lists) share *= listed;
    if (const auto together = distinct_together(equated, input_)) share *= std::max(independent / *together, 1.0);
    for (const auto& [column, range] : ranges)
      share *= std::max(range.to - range.from, 0.5 / input_.columns.at(column).domain);
    return share;
  }

  double of_equality(const Expr& left, const Expr& right) const {
    if (!input_.is_read_by(left) && input_.is_read_by(right)) return of_equality(right, left);
    const ColumnEstimate column = estimate_value(left, input_, context_);
    if (input_.is_read_by(right)) return 1 / std::max(column.domain, estimate_value(right, input_, context_).domain);
    const auto value = value_of(right);
    if (input_.find(left) == nullptr || (column.guessed && column.distinct < input_.rows))
      return std::max(kEqualShare, 1 / column.domain);
    return value ? share_equal(column, *value) : 1 / column.domain;
  }

  double of_comparison(const Expr& predicate) const {
    const Expr& left = predicate->arguments[0];
    if (range_of(predicate)) return of_all({predicate});
    const ColumnEstimate* column = plain_column(left);
    if (const auto share = column == nullptr ? sampled(predicate) : std::nullopt) return *share;
    if (is_range(predicate->op)) {
      const Expr& bound = predicate->arguments[1];
      const bool is_threshold =
          column != nullptr && !input_.is_read_by(bound) && (column->statistics == nullptr || !is_fixed(bound));
      return is_threshold ? kComputedRangeShare : kRangeShare;
    }
    const double equal = of_equality(left, predicate->arguments[1]);
    return predicate->op == CompareOp::NotEqual ? 1 - equal : equal;
  }

  double of_list(const Expr& predicate) const {
    constexpr std::size_t kMostLookedUp = 100;
    if (const auto share = plain_column(predicate->arguments[0]) == nullptr ? sampled(predicate) : std::nullopt)
      return *share;
    const std::size_t count = predicate->arguments.size() - 1;
    const std::size_t looked_up = std::min(count, kMostLookedUp);
    double share = 0;
    for (std::size_t i = 1; i <= looked_up; ++i) share += of_equality(predicate->arguments[0], predicate->arguments[i]);
    return share * static_cast<double>(count) / static_cast<double>(looked_up);
  }

  double of_any(const Expr& predicate) const {
    if (predicate->function != nullptr || predicate->op != CompareOp::Equal)
      return sampled(predicate).value_or(kRangeShare);
    const auto array = value_of(predicate->arguments[1]);
    const double length =
        array && !array->is_null() ? static_cast<double>(array_elements(*array).size()) : kArrayLength;
    return length / estimate_value(predicate->arguments[0], input_, context_).domain;
  }

  double unclamped(const Expr& predicate) const {
    switch (predicate->kind) {
      case ExprKind::Constant: return is_true(predicate) ? 1 : 0;
      case ExprKind::And: return of_all(conjuncts(predicate));
      case ExprKind::Or: {
        double none = 1;
        for (const Expr& term : predicate->arguments) none *= 1 - of(term);
        return 1 - none;
      }
      case ExprKind::Not: return 1 - of(predicate->arguments[0]);
      case ExprKind::KeyFilter: return context_.feeds.at(predicate->index).selectivity;
      case ExprKind::IsNull: {
        const ColumnEstimate* column = input_.find(predicate->arguments[0]);
        return column != nullptr && !column->guessed ? column->null_fraction : kCallShare;
      }
      default: break;
    }
    if (!input_.is_read_by(predicate)) return 1;
    switch (predicate->kind) {
      case ExprKind::Compare: return of_comparison(predicate);
      case ExprKind::InList: return of_list(predicate);
      case ExprKind::AnyOf: return of_any(predicate);
      case ExprKind::Call:
        return sampled(predicate).value_or(predicate->function->name.starts_with('!') ? 1 - kCallShare : kCallShare);
      default: return sampled(predicate).value_or(0.5);
    }
  }

  const Estimate& input_;
  const EstimationContext& context_;
};

}  // namespace

double selectivity(const Expr& predicate, const Estimate& input, const EstimationContext& context) {
  return Selectivity(input, context).of(predicate);
}

}  // namespace sluice
