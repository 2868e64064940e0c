// IN lists, ANY and ALL.

#include <algorithm>
#include <array>
#include <bit>
#include <mutex>
#include <utility>

#include "algebra/evaluation/node.h"
#include "core/array.h"
#include "core/cancellation.h"
#include "core/compare.h"
#include "functions/function.h"

namespace sluice::evaluation {
namespace {

// Values to look up by equality.
class ValueSet {
 public:
  explicit ValueSet(Vector values) : values_(std::move(values)), slots_(std::bit_ceil(values_.size() * 2 + 2), kNoRow) {
    const std::vector<std::uint64_t> hashes = hashes_of(values_);
    for (std::size_t row = 0; row < values_.size(); ++row) {
      has_null_ = has_null_ || values_.is_null(row);
      if (!values_.is_null(row)) slots_[slot_for(values_.datum(row), hashes[row])] = static_cast<RowIndex>(row);
    }
  }

  // `probes` IN (the values), in SQL's three values.
  Vector contains(const Vector& probes) const {
    Vector result(types::Bool, probes.size());
    if (values_.size() == 0) return result;
    const std::vector<std::uint64_t> hashes = hashes_of(probes);
    for (std::size_t row = 0; row < probes.size(); ++row) {
      if (!probes.is_null(row) && slots_[slot_for(probes.datum(row), hashes[row])] != kNoRow) {
        result.values<std::int64_t>()[row] = 1;
      } else if (has_null_ || probes.is_null(row)) {
        result.set_null(row);
      }
    }
    return result;
  }

 private:
  static std::vector<std::uint64_t> hashes_of(const Vector& values) {
    std::vector<std::uint64_t> hashes(values.size());
    mix_hashes(values.flattened(), hashes);
    return hashes;
  }

  // The slot that holds `value`, or the free one where it belongs.
  std::size_t slot_for(Datum value, std::uint64_t hash) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = hash & mask;
    while (slots_[slot] != kNoRow && !ordering_.equal(values_.datum(slots_[slot]), value, values_.type())) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  Vector values_;
  const Ordering& ordering_ = ordering_for(values_.type());
  std::vector<RowIndex> slots_;
  bool has_null_ = false;
};

// The set that was last made, kept while the values that it came from stay the same. They may be parameters.
class SetCache {
 public:
  template <class MakeElements>
  std::shared_ptr<const ValueSet> set_for(const std::vector<Value>& origin, MakeElements make_elements) const {
    const std::lock_guard lock(mutex_);
    const auto identical = [](const Value& left, const Value& right) { return left.identical(right); };
    if (!set_ || !std::ranges::equal(origin, origin_, identical)) {
      const MemoryScope outlives_the_statement(nullptr);
      set_ = std::make_shared<const ValueSet>(make_elements());
      origin_ = origin;
    }
    return set_;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::vector<Value> origin_;
  mutable std::shared_ptr<const ValueSet> set_;
};

// The OR (when `decisive` is true) or the AND of any number of truth values for each row.
class TruthFold {
 public:
  TruthFold(std::size_t rows, bool decisive) : states_(rows, Neutral), decisive_(decisive) {}

  void add(std::size_t row, const Vector& truth, std::size_t index) {
    const bool decides = (truth.get<std::int64_t>(index) != 0) == decisive_;
    states_[row] = std::max(states_[row], truth.is_null(index) ? Unknown : decides ? Decided : Neutral);
  }
  void add_to_each(const Vector& truth) {
    for (std::size_t row = 0; row < states_.size(); ++row) add(row, truth, row);
  }
  void make_unknown(std::size_t row) { states_[row] = Unknown; }

  Vector result() const {
    Vector result(types::Bool, states_.size());
    for (std::size_t row = 0; row < states_.size(); ++row) {
      result.set(row, Datum::of((states_[row] == Decided) == decisive_));
      if (states_[row] == Unknown) result.set_null(row);
    }
    return result;
  }

 private:
  enum State : std::uint8_t { Neutral, Unknown, Decided };
  std::vector<State> states_;
  bool decisive_;
};

class InListNode final : public Evaluator::Node {
 public:
  explicit InListNode(std::vector<Operand> arguments) : left_(std::move(arguments.front().node)) {
    for (auto item = arguments.begin() + 1; item != arguments.end(); ++item) {
      (item->invariant ? invariant_ : varying_).push_back(std::move(item->node));
    }
  }

  Vector evaluate(const Rows& rows) const override {
    const Vector left = left_->evaluate(rows);
    Vector found = set_of_invariants(left.type(), rows.bindings)->contains(left);
    if (varying_.empty()) return found;
    TruthFold any(rows.count, /*decisive=*/true);
    any.add_to_each(found);
    for (const NodePtr& item : varying_) any.add_to_each(compare_vectors(CompareOp::Equal, left, item->evaluate(rows)));
    return any.result();
  }

 private:
  std::shared_ptr<const ValueSet> set_of_invariants(Type type, const Bindings& bindings) const {
    std::vector<Value> items;
    items.reserve(invariant_.size());
    for (const NodePtr& item : invariant_) items.push_back(item->value(bindings));
    return cache_.set_for(items, [&] {
      VectorBuilder elements(type, items.size());
      for (const Value& item : items) elements.append(item);
      return elements.finish();
    });
  }

  NodePtr left_;
  std::vector<NodePtr> invariant_;
  std::vector<NodePtr> varying_;
  SetCache cache_;
};

// `left` = ANY (an invariant array).
class ArrayLookupNode final : public Evaluator::Node {
 public:
  ArrayLookupNode(NodePtr left, NodePtr array) : left_(std::move(left)), array_(std::move(array)) {}

  Vector evaluate(const Rows& rows) const override {
    const Vector left = left_->evaluate(rows);
    const Value array = array_->value(rows.bindings);
    if (array.is_null()) return Vector::constant(Value::null(types::Bool), rows.count);
    return cache_.set_for({array}, [&] { return array_elements(array).retyped(left.type()); })->contains(left);
  }

 private:
  NodePtr left_;
  NodePtr array_;
  SetCache cache_;
};

class QuantifiedNode final : public Evaluator::Node {
 public:
  QuantifiedNode(const ExprNode& expr, NodePtr left, NodePtr array)
      : any_(expr.kind == ExprKind::AnyOf),
        op_(expr.op),
        function_(expr.function),
        left_(std::move(left)),
        array_(std::move(array)) {}

  Vector evaluate(const Rows& rows) const override {
    const EvalContext& context = rows.bindings.context;
    const Vector left = left_->evaluate(rows);
    const Vector arrays = array_->evaluate(rows);
    TruthFold fold(rows.count, any_);
    if (arrays.is_constant() && !arrays.is_null(0) && rows.count > 1) {
      const Vector elements = array_elements(arrays.value(0));
      for (std::size_t index = 0; index < elements.size(); ++index) {
        fold.add_to_each(test(left, elements.repeated(index, rows.count), context));
      }
      return fold.result();
    }
    for (std::size_t row = 0; row < rows.count; ++row) {
      if (arrays.is_null(row)) {
        fold.make_unknown(row);
      } else if (const Vector elements = array_elements(arrays.value(row)); elements.size() != 0) {
        const Vector truth = test(left.repeated(row, elements.size()), elements, context);
        for (std::size_t index = 0; index < elements.size(); ++index) fold.add(row, truth, index);
      }
    }
    return fold.result();
  }

 private:
  Vector test(const Vector& left, const Vector& right, const EvalContext& context) const {
    check_cancelled(context.cancellation);
    if (function_ == nullptr) return compare_vectors(op_, left, right);
    const std::array arguments{left, right};
    return std::get<Kernel>(function_->body)({arguments, left.size(), types::Bool, context});
  }

  bool any_;
  CompareOp op_;
  const Function* function_;
  NodePtr left_;
  NodePtr array_;
};

}  // namespace

NodePtr make_in_list(std::vector<Operand> arguments) { return std::make_unique<InListNode>(std::move(arguments)); }

NodePtr make_quantified(const ExprNode& expr, Operand left, Operand array) {
  const bool any = expr.kind == ExprKind::AnyOf;
  if (expr.function != nullptr || !array.invariant || expr.op != (any ? CompareOp::Equal : CompareOp::NotEqual)) {
    return std::make_unique<QuantifiedNode>(expr, std::move(left.node), std::move(array.node));
  }
  NodePtr lookup = std::make_unique<ArrayLookupNode>(std::move(left.node), std::move(array.node));
  return any ? std::move(lookup) : make_not(std::move(lookup));
}

}  // namespace sluice::evaluation
