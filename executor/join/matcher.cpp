#include "executor/join/matcher.h"

#include <algorithm>
#include <utility>

namespace sluice::execution {

Matcher::Matcher(HeldRows& held, Batch streamed, const Context& context, Match* matches, bool last_block)
    : held_(held),
      spec_(held.spec()),
      streamed_side_(opposite(held.side())),
      streamed_(std::move(streamed)),
      context_(context),
      own_matches_(matches == nullptr && spec_.gives_lone_rows(streamed_side_) ? streamed_.rows : 0),
      matches_(matches != nullptr ? matches : own_matches_.data()),
      lone_rows_due_(last_block && spec_.gives_lone_rows(streamed_side_)) {
  start_search(EqualKeys);
}

void Matcher::start_search(Search search) {
  constexpr std::size_t kFirstQuota = 2;
  search_ = search;
  candidates_.clear();
  cursor_ = 0;
  quota_ = kFirstQuota;
  index_ = held_.find(search, streamed_, candidates_);
  if (!spec_.gives_pairs() && !spec_.tests_pairs()) mark_all_candidates();
}

void Matcher::mark_all_candidates() {
  for (const Candidates& candidates : candidates_) {
    if (streamed_side_ == Left) {
      record(Left, candidates.row, outcome_of(search_));
      continue;
    }
    for (RowIndex place = held_.first_unsettled(search_, candidates.begin, candidates.end); place < candidates.end;
         ++place) {
      held_.raise(index_->row_at(place), outcome_of(search_));
    }
  }
  candidates_.clear();
}

std::optional<Batch> Matcher::next() {
  while (cursor_ == candidates_.size()) {
    if (spec_.sides[Left].mark_key && search_ + 1 < SearchCount) {
      start_search(static_cast<Search>(search_ + 1));
    } else if (std::exchange(lone_rows_due_, false)) {
      return lone_rows(spec_, streamed_side_, streamed_, matches_);
    } else {
      return std::nullopt;
    }
  }
  collect_pairs();
  if (spec_.residual) apply_residual(*spec_.residual);
  record_matches();
  if (!spec_.gives_pairs() || pairs_[Left].empty()) return Batch();
  const std::vector<RowIndex>& rows = pairs_[streamed_side_];
  pairs_each_streamed_row_ = rows.size() == streamed_.rows && std::ranges::adjacent_find(rows) == rows.end();
  Batch result{{}, rows.size()};
  result.columns.reserve(spec_.output.size());
  for (const std::optional<SideColumn>& column : spec_.output) result.columns.push_back(paired(*column));
  return result;
}

inline void Matcher::add_pairs(Candidates& candidates, std::size_t most) {
  const std::size_t room = context_.batch_rows() - pairs_[Left].size();
  const RowIndex end = candidates.begin + std::min<std::size_t>({most, room, candidates.end - candidates.begin});
  for (; candidates.begin < end; ++candidates.begin) {
    pairs_[streamed_side_].push_back(candidates.row);
    pairs_[held_.side()].push_back(index_->row_at(candidates.begin));
  }
}

void Matcher::collect_pairs() {
  pairs_each_streamed_row_ = false;
  for (std::vector<RowIndex>& rows : pairs_) {
    rows.clear();
    rows.reserve(std::min(context_.batch_rows(), candidates_.size()));
  }
  if (!spec_.gives_pairs()) {
    return streamed_side_ == Left ? collect_a_few_pairs_for_each_row() : collect_pairs_with_unsettled_held_rows();
  }
  const std::size_t most = context_.batch_rows();
  while (cursor_ < candidates_.size() && pairs_[Left].size() < most) {
    Candidates& candidates = candidates_[cursor_];
    add_pairs(candidates, most);
    if (candidates.begin == candidates.end) ++cursor_;
  }
}

void Matcher::collect_pairs_with_unsettled_held_rows() {
  while (cursor_ < candidates_.size() && pairs_[Left].size() < context_.batch_rows()) {
    Candidates& candidates = candidates_[cursor_];
    candidates.begin = held_.first_unsettled(search_, candidates.begin, candidates.end);
    add_pairs(candidates, 1);
    if (candidates.begin == candidates.end) ++cursor_;
  }
}

// One match settles a row, so its candidates are tried in rounds of growing length.
void Matcher::collect_a_few_pairs_for_each_row() {
  for (; cursor_ < candidates_.size() && pairs_[Left].size() < context_.batch_rows(); ++cursor_) {
    Candidates& candidates = candidates_[cursor_];
    if (matches_[candidates.row] >= outcome_of(search_)) candidates.begin = candidates.end;
    add_pairs(candidates, quota_);
  }
  if (cursor_ < candidates_.size()) return;
  std::erase_if(candidates_, [](const Candidates& candidates) { return candidates.begin == candidates.end; });
  cursor_ = 0;
  quota_ = std::min(quota_ * 2, context_.batch_rows());
}

void Matcher::apply_residual(const PairTest& residual) {
  const std::vector<RowIndex> passed = residual.evaluator.select(paired(residual), context_.bindings());
  for (std::vector<RowIndex>& rows : pairs_) {
    for (std::size_t index = 0; index < passed.size(); ++index) rows[index] = rows[passed[index]];
    rows.resize(passed.size());
  }
}

void Matcher::record_matches() {
  if (spec_.mark_test) {
    const Vector truth = spec_.mark_test->evaluator.evaluate(paired(*spec_.mark_test), context_.bindings());
    for (std::size_t pair = 0; pair < truth.size(); ++pair) {
      const Match definite = truth.get<std::int64_t>(pair) != 0 ? Match::Found : Match::None;
      record(Left, pairs_[Left][pair], truth.is_null(pair) ? Match::Unknown : definite);
    }
    return;
  }
  for (const Side side : {Left, Right}) {
    if (!spec_.gives_lone_rows(side)) continue;
    for (const RowIndex row : pairs_[side]) record(side, row, outcome_of(search_));
  }
}

void Matcher::record(Side side, RowIndex row, Match match) {
  const Match before =
      side == streamed_side_ ? std::exchange(matches_[row], std::max(matches_[row], match)) : held_.raise(row, match);
  if (before == Match::Found && spec_.kind() == JoinKind::Single) {
    throw SqlError(SqlState::CardinalityViolation, "more than one row returned by a subquery used as an expression");
  }
}

Vector Matcher::paired(SideColumn column) const {
  if (column.side != streamed_side_) return held_.rows().columns[column.position].gather(pairs_[column.side]);
  const Vector& values = streamed_.columns[column.position];
  return pairs_each_streamed_row_ ? values : values.gather(pairs_[column.side]);
}

Batch Matcher::paired(const PairTest& test) const {
  Batch batch{{}, pairs_[Left].size()};
  for (const SideColumn column : test.columns) batch.columns.push_back(paired(column));
  return batch;
}

}  // namespace sluice::execution
