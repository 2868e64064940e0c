#pragma once

#include <array>
#include <optional>
#include <vector>

#include "executor/rows/projection.h"
#include "executor/rows/row_order.h"
#include "executor/runtime/flow.h"
#include "executor/scan/key_collector.h"

// Every join method works alike. One input, or a block of it, is *held* in memory under an index. The other is
// *streamed* past it: the index gives each streamed row its candidates, and a Matcher does the rest.

namespace sluice::execution {

enum Side : std::uint8_t { Left, Right };
constexpr Side opposite(Side side) { return side == Left ? Right : Left; }

// One input. All positions are in the result of `projection`.
struct JoinSide {
  Stage stage;
  Projection projection;
  RowOrder keys = {};
  Positions strict_keys = {};                                            // those in which a NULL matches nothing
  std::optional<OrderKey> mark_key = std::nullopt;                       // the operand of IN
  std::optional<std::vector<std::uint32_t>> steady_over = std::nullopt;  // see shared_results_if_steady()
};

struct SideColumn {
  Side side;
  std::size_t position;
};

// An expression over a left and a right row.
struct PairTest {
  std::vector<SideColumn> columns;
  Evaluator evaluator;
};

// A term of the residual that says that a value of one side is below a value of the other.
struct Inequality {
  std::array<std::size_t, 2> positions;  // by side
  Side lesser;
  bool strict;
};

struct FeedSpec {
  std::uint32_t handle;
  Positions keys;  // of the build side
  std::vector<Type> types;
  KeyCollector::Limits limits;
};

struct JoinSpec {
  const JoinStep& step;
  std::array<JoinSide, 2> sides;
  std::optional<PairTest> residual = std::nullopt;
  std::optional<PairTest> mark_test = std::nullopt;  // unless the mark keys stand for it
  std::vector<Inequality> inequalities = {};
  std::vector<std::optional<SideColumn>> output = {};  // nullopt is the mark
  std::vector<FeedSpec> feeds = {};
  Positions outer_columns = {};  // of the left side, for RowByRow

  JoinKind kind() const { return step.kind; }
  // Whether it gives a row for each pair that matches, rather than at most one for each left row.
  bool gives_pairs() const { return kind() != JoinKind::Semi && kind() != JoinKind::Anti && kind() != JoinKind::Mark; }
  bool tests_pairs() const { return residual || mark_test; }
  // Whether rows of the side may be given by themselves, once it is known whether they have a match.
  bool gives_lone_rows(Side side) const { return side == Left ? kind() != JoinKind::Inner : kind() == JoinKind::Full; }
  bool gives_unmatched_rows(Side side) const { return gives_lone_rows(side) && kind() != JoinKind::Semi; }
};

FlowPtr open_join(const JoinSpec& spec, const Context& context);
FlowPtr open_row_by_row_join(const JoinSpec& spec, const Context& context);

}  // namespace sluice::execution
