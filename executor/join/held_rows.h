#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <optional>

#include "executor/join/join_index.h"

namespace sluice::execution {

// What is known of a row's matches. It only rises.
enum class Match : std::uint8_t { None, Unknown, Found };

// The ways in which candidates are looked for. The last two are for IN, whose result is NULL when there is a row with
// the same keys and a NULL operand on either side.
enum Search : std::uint8_t { EqualKeys, NullHeldOperand, NullStreamedOperand, SearchCount };

constexpr Match outcome_of(Search search) { return search == EqualKeys ? Match::Found : Match::Unknown; }

// What an index is expected to add to each held row.
inline constexpr std::size_t kIndexBytesPerRow = 40;

// One side of a join, or a block of it, in memory. Thread-safe.
class HeldRows {
 public:
  HeldRows(const JoinSpec& spec, Side side, Batch rows, const Context& context);

  const JoinSpec& spec() const { return spec_; }
  Side side() const { return side_; }
  const Batch& rows() const { return rows_; }
  const KeyPartitions& partitions() const { return partitions_; }

  // Appends the candidates of the streamed rows, and returns the index that they are in; null if there are none.
  const JoinIndex* find(Search search, const Batch& streamed, std::vector<Candidates>& found);

  // These are for a side that gives lone rows.
  Match match_of(RowIndex row) const { return std::atomic_ref(matches_[row]).load(std::memory_order_relaxed); }
  Match raise(RowIndex row, Match match) const;  // returns what it was
  // The first place in [begin, end) whose row the search can still tell anything new about.
  RowIndex first_unsettled(Search search, RowIndex begin, RowIndex end) const;
  // Once nothing more is streamed: the next of the rows that are given by themselves, or nullopt. For one thread.
  std::optional<Batch> next_lone_rows();

 private:
  struct Lookup {
    std::once_flag built;
    std::array<RowOrder, 2> keys_with_operand;
    std::unique_ptr<JoinIndex> index;
    ChargedArray<RowIndex> settled_until;  // by place; a hint that spares walking over matched rows again
  };

  std::vector<RowIndex> rows_in(Search search, Side side, const Batch& batch) const;
  void build_lookup(Search search);
  const Lookup& lookup_for(Search search);

  const JoinSpec& spec_;
  Side side_;
  Batch rows_;
  Context context_;
  KeyPartitions partitions_;  // of a hash index
  std::array<Lookup, SearchCount> lookups_;
  ChargedArray<Match> matches_;
  std::size_t rows_judged_ = 0;
};

// What the join gives for rows of one side by themselves, given the final state of their matches.
Batch lone_rows(const JoinSpec& spec, Side side, const Batch& batch, const Match* matches);

}  // namespace sluice::execution
