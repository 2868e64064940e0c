// AND, OR, NOT, IS NULL, CASE and COALESCE. Each argument sees only the rows that those before it left undecided.

#include <numeric>
#include <utility>

#include "algebra/evaluation/node.h"

namespace sluice::evaluation {
namespace {

// The rows that have no result yet.
class Undecided {
 public:
  explicit Undecided(const Rows& all) : all_(all), positions_(all.count), in_batch_(all.count) {
    std::iota(positions_.begin(), positions_.end(), 0);
    for (std::size_t row = 0; row < all.count; ++row) in_batch_[row] = all.in_batch(row);
  }

  bool empty() const { return positions_.empty(); }
  Rows rows() const { return all_.only(in_batch_); }
  Selection positions() const { return positions_; }

  // Drops the rows for which decide(index among the undecided, position in the result) is true.
  template <class Decide>
  void drop_if(Decide decide) {
    std::size_t kept = 0;
    for (std::size_t index = 0; index < positions_.size(); ++index) {
      if (decide(index, positions_[index])) continue;
      positions_[kept] = positions_[index];
      in_batch_[kept++] = in_batch_[index];
    }
    positions_.resize(kept);
    in_batch_.resize(kept);
  }

 private:
  const Rows& all_;
  std::vector<RowIndex> positions_;
  std::vector<RowIndex> in_batch_;
};

void scatter(const Vector& values, Selection positions, Vector& result) {
  result.keep_alive(values);
  for (std::size_t row = 0; row < positions.size(); ++row) {
    values.is_null(row) ? result.set_null(positions[row]) : result.set(positions[row], values.datum(row));
  }
}

class ConnectiveNode final : public Evaluator::Node {
 public:
  ConnectiveNode(bool decisive, std::vector<Operand> terms) : decisive_(decisive), terms_(std::move(terms)) {}

  Vector evaluate(const Rows& rows) const override {
    Vector result(types::Bool, rows.count);
    auto* truth = result.values<std::int64_t>();
    std::vector<std::uint8_t> saw_null(rows.count);
    Undecided undecided(rows);
    for (auto term = terms_.begin(); term != terms_.end() && !undecided.empty(); ++term) {
      const Vector values = term->node->evaluate(undecided.rows());
      undecided.drop_if([&](std::size_t index, RowIndex position) {
        if (values.is_null(index)) {
          saw_null[position] = 1;
          return false;
        }
        truth[position] = values.get<std::int64_t>(index);
        return (truth[position] != 0) == decisive_;
      });
    }
    for (const RowIndex position : undecided.positions()) {
      if (saw_null[position] != 0) result.set_null(position);
    }
    return result;
  }

  std::vector<RowIndex> select(const Rows& rows) const override {
    if (decisive_) return Node::select(rows);
    std::vector<RowIndex> chosen = terms_.front().node->select(rows);
    for (auto term = terms_.begin() + 1; term != terms_.end() && !chosen.empty(); ++term) {
      chosen = term->node->select(rows.only(chosen));
    }
    return chosen;
  }

 private:
  bool decisive_;  // the value of a term that settles the result: false for AND, true for OR
  std::vector<Operand> terms_;
};

class NotNode final : public Evaluator::Node {
 public:
  explicit NotNode(NodePtr argument) : argument_(std::move(argument)) {}
  Vector evaluate(const Rows& rows) const override {
    const Vector values = argument_->evaluate(rows);
    Vector result(types::Bool, rows.count);
    for (std::size_t row = 0; row < rows.count; ++row) {
      result.values<std::int64_t>()[row] = values.get<std::int64_t>(row) == 0 ? 1 : 0;
      if (values.is_null(row)) result.set_null(row);
    }
    return result;
  }

 private:
  NodePtr argument_;
};

class IsNullNode final : public Evaluator::Node {
 public:
  explicit IsNullNode(NodePtr argument) : argument_(std::move(argument)) {}
  Vector evaluate(const Rows& rows) const override {
    const Vector values = argument_->evaluate(rows);
    Vector result(types::Bool, rows.count);
    for (std::size_t row = 0; row < rows.count; ++row) result.values<std::int64_t>()[row] = values.is_null(row) ? 1 : 0;
    return result;
  }

 private:
  NodePtr argument_;
};

class CaseNode final : public Evaluator::Node {
 public:
  CaseNode(Type type, std::vector<Operand> arguments) : type_(type), arguments_(std::move(arguments)) {}

  Vector evaluate(const Rows& rows) const override {
    Vector result(type_, rows.count);
    Undecided undecided(rows);
    std::vector<RowIndex> positions;
    for (std::size_t arm = 0; arm + 1 < arguments_.size() && !undecided.empty(); arm += 2) {
      const std::vector<RowIndex> taken = arguments_[arm].node->select(undecided.rows());
      if (taken.empty()) continue;
      const Vector values = arguments_[arm + 1].node->evaluate(rows.only(taken));
      if (taken.size() == rows.count) return values.retyped(type_);
      positions.clear();
      undecided.drop_if([&](std::size_t /*index*/, RowIndex position) {
        if (positions.size() == taken.size() || taken[positions.size()] != rows.in_batch(position)) return false;
        positions.push_back(position);
        return true;
      });
      scatter(values, positions, result);
    }
    if (!undecided.empty()) scatter(arguments_.back().node->evaluate(undecided.rows()), undecided.positions(), result);
    return result;
  }

 private:
  Type type_;
  std::vector<Operand> arguments_;
};

class CoalesceNode final : public Evaluator::Node {
 public:
  CoalesceNode(Type type, std::vector<Operand> arguments) : type_(type), arguments_(std::move(arguments)) {}

  Vector evaluate(const Rows& rows) const override {
    Vector values = arguments_.front().node->evaluate(rows);
    if (!values.may_have_nulls()) return values.retyped(type_);
    Vector result(type_, rows.count);
    Undecided undecided(rows);
    for (auto next = arguments_.begin() + 1;; ++next) {
      result.keep_alive(values);
      undecided.drop_if([&](std::size_t index, RowIndex position) {
        if (values.is_null(index)) return false;
        result.set(position, values.datum(index));
        return true;
      });
      if (undecided.empty() || next == arguments_.end()) break;
      values = next->node->evaluate(undecided.rows());
    }
    for (const RowIndex position : undecided.positions()) result.set_null(position);
    return result;
  }

 private:
  Type type_;
  std::vector<Operand> arguments_;
};

}  // namespace

NodePtr make_connective(ExprKind kind, std::vector<Operand> terms) {
  return std::make_unique<ConnectiveNode>(kind == ExprKind::Or, std::move(terms));
}

NodePtr make_not(NodePtr argument) { return std::make_unique<NotNode>(std::move(argument)); }

NodePtr make_is_null(NodePtr argument) { return std::make_unique<IsNullNode>(std::move(argument)); }

NodePtr make_case(Type type, std::vector<Operand> arguments) {
  return std::make_unique<CaseNode>(type, std::move(arguments));
}

NodePtr make_coalesce(Type type, std::vector<Operand> arguments) {
  return std::make_unique<CoalesceNode>(type, std::move(arguments));
}

}  // namespace sluice::evaluation
