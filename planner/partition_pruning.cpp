#include "planner/partition_pruning.h"

#include <algorithm>
#include <functional>

#include "algebra/properties.h"
#include "core/array.h"
#include "planner/inspection.h"

namespace sluice {
namespace {

using Regions = std::vector<bool>;
using BoundsTest = std::function<bool(const KeyBounds&)>;

bool holds(CompareOp op, int order) {
  switch (op) {
    case CompareOp::Less: return order < 0;
    case CompareOp::LessEqual: return order <= 0;
    case CompareOp::Greater: return order > 0;
    case CompareOp::GreaterEqual: return order >= 0;
    default: return order != 0;
  }
}

// Whether `key op value` can be true within the bounds.
bool can_hold(const KeyBounds& bounds, CompareOp op, const Value& value) {
  if (value.is_null() && op != CompareOp::NotDistinct) return false;
  if (op == CompareOp::Equal || op == CompareOp::NotDistinct) return bounds.admits(value);
  if (bounds.kind == KeyBounds::Kind::Among) {
    return std::any_of(bounds.values.begin(), bounds.values.end(),
                       [&](const Value& listed) { return holds(op, bounds.order(listed, value)); });
  }
  if (bounds.kind != KeyBounds::Kind::Range || op == CompareOp::NotEqual) return true;
  if (op == CompareOp::Less || op == CompareOp::LessEqual)
    return bounds.from.is_null() || holds(op, bounds.order(bounds.from, value));
  return bounds.to.is_null() || bounds.order(bounds.to, value) > 0;
}

bool passes(const PartitionRegion& region, std::size_t key, const BoundsTest& test) {
  return std::all_of(region.bounds.begin(), region.bounds.end(),
                     [&](const KeyBounds& bounds) { return bounds.key != key || test(bounds); });
}

// Finds the regions in which a predicate can be true. When in doubt, it can.
class Pruner {
 public:
  Pruner(const PartitionFilter& filter, const Bindings& bindings)
      : filter_(filter), partitioning_(*filter.table->partitioning), bindings_(bindings) {}

  Regions regions_for(const Expr& predicate) const {
    const std::vector<Expr>& arguments = predicate->arguments;
    switch (predicate->kind) {
      case ExprKind::And:
      case ExprKind::Or: return combine(arguments, predicate->kind == ExprKind::And);
      case ExprKind::IsNull:
        return compared(arguments[0], CompareOp::NotDistinct, {constant(Value::null(arguments[0]->type))});
      case ExprKind::InList: return compared(arguments[0], CompareOp::Equal, {arguments.begin() + 1, arguments.end()});
      case ExprKind::AnyOf:
        return predicate->function == nullptr ? compared(arguments[0], predicate->op, {arguments[1]}, true) : all();
      case ExprKind::Compare:
        if (is_fixed(arguments[0])) return compared(arguments[1], commuted(predicate->op), {arguments[0]});
        return compared(arguments[0], predicate->op, {arguments[1]});
      default: return all();
    }
  }

 private:
  Regions all(bool possible = true) const {
    Regions regions(partitioning_.regions.size(), possible);
    return regions;
  }

  Regions combine(const std::vector<Expr>& terms, bool is_and) const {
    Regions result = all(is_and);
    for (const Expr& term : terms) {
      const Regions own = regions_for(term);
      for (std::size_t region = 0; region < own.size(); ++region) {
        if (own[region] != is_and) result[region] = own[region];
      }
    }
    return result;
  }

  std::optional<std::size_t> key_of(const Expr& subject) const {
    const Expr& expr = without_relabelling(subject);
    if (expr->kind != ExprKind::Column) return std::nullopt;
    const auto found = std::find(filter_.keys.begin(), filter_.keys.end(), expr->index);
    return found == filter_.keys.end() ? std::nullopt
                                       : std::optional(static_cast<std::size_t>(found - filter_.keys.begin()));
  }

  // nullopt when an operand is not known yet, or fails: its error is for the run to raise.
  std::optional<std::vector<Value>> values_of(const std::vector<Expr>& operands, bool arrays) const {
    std::vector<Value> values;
    for (const Expr& operand : operands) {
      if (!is_fixed(operand)) return std::nullopt;
      try {
        values.push_back(operand->kind == ExprKind::Constant ? operand->value : evaluate_once(operand, bindings_));
      } catch (const SqlError&) {
        return std::nullopt;
      }
    }
    if (!arrays || values.front().is_null()) return values;
    const Vector elements = array_elements(values.front());
    values.clear();
    for (std::size_t index = 0; index < elements.size(); ++index) values.push_back(elements.value(index));
    return values;
  }

  // The regions in which `subject op x` can be true for any x of the operands, or of the array that is the only one.
  Regions compared(const Expr& subject, CompareOp op, const std::vector<Expr>& operands, bool array = false) const {
    const std::optional<std::size_t> key = key_of(subject);
    const auto values = key ? values_of(operands, array) : std::nullopt;
    if (!key || !values) return all();
    Regions result;
    for (const PartitionRegion& region : partitioning_.regions) {
      result.push_back(std::any_of(values->begin(), values->end(), [&](const Value& value) {
        return passes(region, *key, [&](const KeyBounds& bounds) { return can_hold(bounds, op, value); });
      }));
    }
    return result;
  }

  const PartitionFilter& filter_;
  const Partitioning& partitioning_;
  const Bindings& bindings_;
};

}  // namespace

std::vector<bool> PartitionFilter::possible_partitions(const Bindings& bindings) const {
  const Partitioning& partitioning = *table->partitioning;
  const Regions regions = Pruner(*this, bindings).regions_for(predicate);
  std::vector<bool> possible(partitioning.partitions.size());
  for (std::size_t region = 0; region < regions.size(); ++region) {
    if (regions[region]) possible[partitioning.regions[region].partition] = true;
  }
  return possible;
}

bool PartitionKey::admits(const Value& value) const {
  return std::any_of(partitioning->regions.begin(), partitioning->regions.end(), [&](const PartitionRegion& region) {
    return region.partition == partition &&
           passes(region, key, [&](const KeyBounds& bounds) { return bounds.admits(value); });
  });
}

}  // namespace sluice
