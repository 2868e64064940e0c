#include <algorithm>

#include "executor/join/join_index.h"

namespace sluice::execution {
namespace {

// An inequality, as a bound that a streamed value sets on a held one.
struct Bound {
  OrderKey held;
  std::size_t streamed_position;
  bool strict;
};

// Sorted by the keys, and then by the value that has an upper bound. The lower bound may be on another value (the end
// of a period, where the upper one is on its start), so it is searched for in that value's running maximum.
class SortedIndex final : public JoinIndex {
 public:
  SortedIndex(const IndexRequest& request, const JoinSpec& spec, Side held_side, const Context& context)
      : held_(request.held), held_keys_(request.held_keys), streamed_keys_(request.streamed_keys) {
    choose_bounds(spec, held_side);
    order_.resize(request.members.size());
    const auto* end = std::copy_if(request.members.begin(), request.members.end(), order_.begin(), [&](RowIndex row) {
      return !(upper_ && held_column(*upper_).is_null(row)) && !(lower_ && held_column(*lower_).is_null(row));
    });
    order_.resize(end - order_.begin());
    RowOrder order(held_keys_.begin(), held_keys_.end());
    if (upper_ || lower_) order.push_back(upper_ ? upper_->held : lower_->held);
    sort_rows(held_, order, order_.span(), *context.cancellation);
    if (lower_) find_running_maxima(*lower_);
  }

  void find(const Batch& streamed, Selection rows, std::vector<Candidates>& found) const override {
    Candidates equal{kNoRow, 0, static_cast<RowIndex>(order_.size())};
    for (const RowIndex row : rows) {
      if (!held_keys_.empty()) equal = with_equal_keys(streamed, row, equal);
      Candidates candidates{row, equal.begin, equal.end};
      if (upper_) apply_upper(*upper_, streamed, candidates);
      if (lower_) apply_lower(*lower_, streamed, candidates);
      if (candidates.begin < candidates.end) found.push_back(candidates);
    }
  }

 private:
  const Vector& held_column(const Bound& bound) const { return held_.columns[bound.held.position]; }

  // Prefers two bounds on one value, which leave no false candidates.
  void choose_bounds(const JoinSpec& spec, Side held_side) {
    std::vector<Bound> uppers;
    std::vector<Bound> lowers;
    for (const Inequality& inequality : spec.inequalities) {
      const std::size_t position = inequality.positions[held_side];
      const OrderKey held(position, spec.sides[held_side].projection.types()[position]);
      (inequality.lesser == held_side ? uppers : lowers)
          .push_back({held, inequality.positions[opposite(held_side)], inequality.strict});
    }
    if (!uppers.empty()) upper_ = uppers.front();
    if (!lowers.empty()) lower_ = lowers.front();
    for (const Bound& upper : uppers) {
      for (const Bound& lower : lowers) {
        if (upper.held.position != lower.held.position) continue;
        upper_ = upper;
        lower_ = lower;
        return;
      }
    }
  }

  void find_running_maxima(const Bound& bound) {
    const Vector& column = held_column(bound);
    greatest_.resize(order_.size());
    for (std::size_t place = 0; place < order_.size(); ++place) {
      const RowIndex row = order_[place];
      const bool earlier_stands = place != 0 && compare_rows(held_keys_, held_, order_[place - 1], held_, row) == 0 &&
                                  bound.held.compare(column, greatest_[place - 1], column, row) > 0;
      greatest_[place] = earlier_stands ? greatest_[place - 1] : row;
    }
  }

  // While streamed rows come in order this is a merge: each search starts where the last one ended.
  Candidates with_equal_keys(const Batch& streamed, RowIndex row, Candidates last) const {
    const int step = last.row == kNoRow ? -1 : compare_rows(streamed_keys_, streamed, row, streamed, last.row);
    if (step == 0) return last;
    const auto sign = [&](std::size_t place) {
      return compare_rows(held_keys_, held_, order_[place], streamed_keys_, streamed, row);
    };
    const auto is_less = [&](std::size_t place) { return sign(place) < 0; };
    const std::size_t begin =
        step > 0 ? first_not_nearby(last.end, order_.size(), is_less) : first_not(0, last.end, is_less);
    const std::size_t end = first_not_nearby(begin, order_.size(), [&](std::size_t place) { return sign(place) == 0; });
    return {row, static_cast<RowIndex>(begin), static_cast<RowIndex>(end)};
  }

  void apply_upper(const Bound& bound, const Batch& streamed, Candidates& candidates) const {
    const Vector& limits = streamed.columns[bound.streamed_position];
    if (limits.is_null(candidates.row)) candidates.end = candidates.begin;
    candidates.end = first_not(candidates.begin, candidates.end, [&](std::size_t place) {
      return bound.held.compare(held_column(bound), order_[place], limits, candidates.row) < (bound.strict ? 0 : 1);
    });
  }

  void apply_lower(const Bound& bound, const Batch& streamed, Candidates& candidates) const {
    const Vector& limits = streamed.columns[bound.streamed_position];
    if (limits.is_null(candidates.row)) candidates.end = candidates.begin;
    candidates.begin = first_not(candidates.begin, candidates.end, [&](std::size_t place) {
      return bound.held.compare(held_column(bound), greatest_[place], limits, candidates.row) < (bound.strict ? 1 : 0);
    });
  }

  const Batch& held_;
  std::span<const OrderKey> held_keys_;
  std::span<const OrderKey> streamed_keys_;
  std::optional<Bound> upper_;
  std::optional<Bound> lower_;
  ChargedArray<RowIndex> greatest_;  // for each place, the row of its key so far with the greatest bounded value
};

}  // namespace

std::unique_ptr<JoinIndex> make_sorted_index(const IndexRequest& request, const JoinSpec& spec, Side held_side,
                                             const Context& context) {
  return std::make_unique<SortedIndex>(request, spec, held_side, context);
}

}  // namespace sluice::execution
