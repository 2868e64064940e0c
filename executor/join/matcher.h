#pragma once

#include <array>
#include <optional>
#include <vector>

#include "executor/join/held_rows.h"

namespace sluice::execution {

// Joins one streamed batch with held rows. It works in steps of at most a batch of pairs, whatever the duplicates.
class Matcher {
 public:
  // When the batch meets several blocks of held rows, `matches` carries what is known of its rows from one to the
  // next, and `last_block` says when to give the lone ones.
  Matcher(HeldRows& held, Batch streamed, const Context& context, Match* matches = nullptr, bool last_block = true);

  std::optional<Batch> next();  // may be empty; nullopt at the end

 private:
  void start_search(Search search);
  void mark_all_candidates();
  void collect_pairs();
  void collect_pairs_with_unsettled_held_rows();
  void collect_a_few_pairs_for_each_row();
  void add_pairs(Candidates& candidates, std::size_t most);
  void apply_residual(const PairTest& residual);
  void record_matches();
  void record(Side side, RowIndex row, Match match);
  Vector paired(SideColumn column) const;
  Batch paired(const PairTest& test) const;

  HeldRows& held_;
  const JoinSpec& spec_;
  Side streamed_side_;
  Batch streamed_;
  const Context& context_;
  std::vector<Match> own_matches_;
  Match* matches_;
  bool lone_rows_due_;

  Search search_ = EqualKeys;
  const JoinIndex* index_ = nullptr;
  std::vector<Candidates> candidates_;
  std::size_t cursor_ = 0;
  std::size_t quota_ = 0;                       // of pairs for a row, before looking whether it has its match
  std::array<std::vector<RowIndex>, 2> pairs_;  // by side
  bool pairs_each_streamed_row_ = false;        // exactly once, so that its columns need no copy
};

}  // namespace sluice::execution
