#include "executor/join/held_rows.h"

#include <algorithm>
#include <utility>

namespace sluice::execution {
namespace {

Vector marks_of(const Match* matches, std::size_t rows) {
  Vector marks(types::Bool, rows);
  for (std::size_t row = 0; row < rows; ++row) {
    marks.set(row, Datum::of(matches[row] == Match::Found));
    if (matches[row] == Match::Unknown) marks.set_null(row);
  }
  return marks;
}

std::size_t partitions_for(const JoinStep& step, std::size_t rows, const Context& context) {
  constexpr std::size_t kRowsWorthAThread = 100000;
  if (step.method != JoinMethod::Hash || step.keys.empty()) return 1;
  switch (step.distribution) {
    case JoinStep::Distribution::Replicated: return 1;
    case JoinStep::Distribution::Partitioned: return std::max<std::size_t>(2, context.run->degree());
    default: return std::clamp<std::size_t>(rows / kRowsWorthAThread, 1, context.run->degree());
  }
}

}  // namespace

HeldRows::HeldRows(const JoinSpec& spec, Side side, Batch rows, const Context& context)
    : spec_(spec),
      side_(side),
      rows_(std::move(rows)),
      context_(context),
      partitions_(partitions_for(spec.step, rows_.rows, context)) {
  if (rows_.rows == 0) return;
  if (!spec.sides[side].mark_key) partitions_.set_skewed_keys_apart(spec.sides[side], {&rows_, 1}, context);
  if (spec.gives_lone_rows(side)) matches_ = ChargedArray<Match>(rows_.rows, Match::None);
  build_lookup(EqualKeys);
}

std::vector<RowIndex> HeldRows::rows_in(Search search, Side side, const Batch& batch) const {
  const JoinSide& input = spec_.sides[side];
  std::vector<RowIndex> rows = rows_without_nulls(batch, input.strict_keys);
  if (!input.mark_key || search == (side == side_ ? NullStreamedOperand : NullHeldOperand)) return rows;
  const Vector& operand = batch.columns[input.mark_key->position];
  std::erase_if(rows, [&](RowIndex row) { return operand.is_null(row) == (search == EqualKeys); });
  return rows;
}

void HeldRows::build_lookup(Search search) {
  Lookup& lookup = lookups_[search];
  const auto keys_of = [&](Side side) -> std::span<const OrderKey> {
    const JoinSide& input = spec_.sides[side];
    if (search != EqualKeys || !input.mark_key) return input.keys;
    lookup.keys_with_operand[side] = input.keys;
    lookup.keys_with_operand[side].push_back(*input.mark_key);
    return lookup.keys_with_operand[side];
  };
  const std::vector<RowIndex> members = rows_in(search, side_, rows_);
  if (members.empty()) return;
  const IndexRequest request{rows_, members, keys_of(side_), keys_of(opposite(side_))};
  const bool hashed = spec_.step.method != JoinMethod::Sort && !request.held_keys.empty();
  if (side_ == Left && !spec_.gives_pairs()) lookup.settled_until = ChargedArray<RowIndex>(members.size(), 0);
  lookup.index =
      hashed ? make_hash_index(request, partitions_, context_) : make_sorted_index(request, spec_, side_, context_);
}

// The lookups for NULL operands are built when first needed, which is seldom.
const HeldRows::Lookup& HeldRows::lookup_for(Search search) {
  if (search != EqualKeys) std::call_once(lookups_[search].built, [&] { build_lookup(search); });
  return lookups_[search];
}

const JoinIndex* HeldRows::find(Search search, const Batch& streamed, std::vector<Candidates>& found) {
  if (rows_.rows == 0) return nullptr;
  const std::vector<RowIndex> rows = rows_in(search, opposite(side_), streamed);
  const JoinIndex* index = rows.empty() ? nullptr : lookup_for(search).index.get();
  if (index != nullptr) index->find(streamed, rows, found);
  return index;
}

Match HeldRows::raise(RowIndex row, Match match) const {
  Match known = match_of(row);
  while (known < match &&
         !std::atomic_ref(matches_[row]).compare_exchange_weak(known, match, std::memory_order_relaxed)) {
  }
  return known;
}

RowIndex HeldRows::first_unsettled(Search search, RowIndex begin, RowIndex end) const {
  const Lookup& lookup = lookups_[search];
  const auto hint = [&](RowIndex place) { return std::atomic_ref(lookup.settled_until[place]); };
  RowIndex place = begin;
  while (place < end && match_of(lookup.index->row_at(place)) >= outcome_of(search)) {
    place = std::max(place + 1, hint(place).load(std::memory_order_relaxed));
  }
  if (place > begin + 1) hint(begin).store(place, std::memory_order_relaxed);
  return std::min(place, end);
}

std::optional<Batch> HeldRows::next_lone_rows() {
  const std::size_t count = std::min(context_.batch_rows(), matches_.size() - rows_judged_);
  if (count == 0) return std::nullopt;
  const std::size_t first = std::exchange(rows_judged_, rows_judged_ + count);
  return lone_rows(spec_, side_, rows_.slice(first, count), &matches_[first]);
}

Batch lone_rows(const JoinSpec& spec, Side side, const Batch& batch, const Match* matches) {
  std::vector<RowIndex> rows = all_rows(batch.rows);
  if (spec.kind() != JoinKind::Mark) {
    const bool wants_matched = spec.kind() == JoinKind::Semi;
    std::erase_if(rows, [&](RowIndex row) { return (matches[row] == Match::Found) != wants_matched; });
  }
  Batch result{{}, rows.size()};
  if (rows.empty()) return result;
  for (const std::optional<SideColumn>& column : spec.output) {
    if (!column) {
      result.columns.push_back(marks_of(matches, batch.rows));
    } else if (column->side != side) {
      result.columns.push_back(null_vector(spec.sides[column->side].projection.types()[column->position], rows.size()));
    } else {
      const Vector& values = batch.columns[column->position];
      result.columns.push_back(rows.size() == batch.rows ? values : values.gather(rows));
    }
  }
  return result;
}

}  // namespace sluice::execution
