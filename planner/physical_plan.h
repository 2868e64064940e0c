#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "algebra/hints.h"
#include "algebra/plan.h"
#include "connectors/source_access.h"
#include "planner/misestimate.h"
#include "pushdown/translator.h"

namespace sluice {

// How a source scan uses the keys of one feed.
struct KeyUse {
  std::uint32_t feed;
  double max_keys;  // with more than this, it asks for their range, which costs the source less
  // The keys that one query may carry. Several queries are sent only if `splittable`: their results, put together,
  // are then the result for all keys. At most one use of a scan is. With too many keys otherwise, it asks for the
  // range.
  std::size_t keys_per_query;
  bool splittable;
  bool empty_gives_no_rows;  // with no keys, the source need not be asked; otherwise the filter is left out
  bool indexed;              // the source finds the keys by an index, so more and smaller chunks cost it no more
  double cost_per_key = 0;   // estimated microseconds at the source, when `indexed`
  // For a scan of partitions: whether a row of the keys can match in one of them. Null when any can.
  std::function<bool(const Batch& keys, std::size_t row)> admits = nullptr;
};

// Runs a fragment at a source. Its inputs give the rows of the fragment's Shipped nodes.
struct SourceScan {
  std::shared_ptr<const Source> source;
  std::shared_ptr<const Translation> translation;
  std::vector<KeyUse> key_uses = {};
  std::uint64_t pages = 0;  // when not 0, it may be read in page ranges of a table of about this size
  bool ordered = false;     // the fragment ends in a Sort
  bool reusable = false;    // see SourceQuery
  double source_cost = 0;   // estimated microseconds at the source
  std::optional<RowsSeen> replan_after = std::nullopt;  // with more rows than this, the plan is made again
  Plan fragment = nullptr;                              // what the translation was made from
};

// The two sides are typed as for a comparison.
struct JoinKey {
  Expr left;
  Expr right;
  bool nulls_match = false;
};

// The distinct, non-NULL values of `keys` over a join's build input, for source scans below its other input.
struct KeyFeed {
  std::uint32_t handle;
  std::vector<Expr> keys;
};

enum class JoinMethod : std::uint8_t {
  Hash,        // a dependent join when it has feeds
  Sort,        // the enhanced sort join
  NestedLoop,  // no keys
  RowByRow,    // runs the right input for each left row, whose columns it reads as outer columns; no keys
};

// Its output is any subset, in any order, of the columns that the logical Join gives.
struct JoinStep {
  JoinKind kind;
  JoinMethod method;
  std::vector<JoinKey> keys = {};
  Expr residual = nullptr;  // the rest of the condition, or null
  Column mark = {};
  Expr mark_test = nullptr;
  // The same test, when it is one equality of a left and a right expression and so can be hashed.
  std::optional<JoinKey> mark_key = std::nullopt;
  bool build_left = false;  // the input to hold in memory. Without feeds, actual sizes may overrule it
  std::vector<KeyFeed> feeds = {};
  bool inputs_ordered = false;             // for Sort: both arrive in ascending order of the keys, NULLs last
  std::vector<Column> outer_columns = {};  // for RowByRow: the left columns that the right input reads
  bool repeatable = false;                 // for RowByRow: the same outer values give the same rows
  // By hint. Replicated: one shared table of the right input, never swapped. Partitioned: both are split by hash.
  enum class Distribution : std::uint8_t { Any, Replicated, Partitioned };
  Distribution distribution = Distribution::Any;
};

// The first `count` rows in the order of `keys`.
struct TopN {
  std::vector<SortKey> keys;
  std::uint64_t count;
};

// Operators taken from algebra/plan.h mean and give what they do there. A Scan reads a table that the gateway holds.
using PhysicalOperator = std::variant<SourceScan, Scan, Values, Filter, Project, JoinStep, Aggregate, Window, Sort,
                                      TopN, Limit, DistinctOn, SetOp, Expand, With, SharedScan, Recursion>;

// Why an operator runs in the gateway although its rows all come from one source.
struct NotPushed {
  std::string source;
  std::string obstacle;   // empty when the source could run it, but at a greater cost
  std::string term = {};  // of a filter, when this is about one
  bool narrowed = false;  // the source applies a weaker form of the term

  std::string text() const;
};

struct PhysicalNode;
using Step = std::shared_ptr<const PhysicalNode>;

struct PhysicalNode {
  PhysicalOperator op;
  std::vector<Step> inputs;
  std::vector<Column> output;
  std::uint32_t id = 0;  // from 0 to PhysicalPlan::node_count
  double rows = 0;       // estimated
  double cost = 0;       // estimated microseconds, with its inputs
  bool guessed = false;  // the estimate rests on no statistics
  std::vector<std::string> notes = {};
  std::vector<NotPushed> not_pushed = {};

  template <class Op>
  const Op* as() const {
    return std::get_if<Op>(&op);
  }
};

class PlanGuards;
struct CompiledPlan;

// Immutable, and shared by every run of it.
struct PhysicalPlan {
  Step root;
  std::vector<std::size_t> result_positions;  // in root->output, of each result column
  std::uint32_t node_count = 0;
  std::vector<SourceUse> sources;
  ColumnFactory columns;
  std::shared_ptr<const PlanGuards> guards;
  std::vector<std::string> notes;                        // on the plan as a whole
  std::vector<HintOutcome> hints;                        // the gateway raises a NOTICE for each that has a problem
  std::vector<std::string> warnings;                     // missing statistics
  bool serial = false;                                   // to be run by one worker
  mutable std::shared_ptr<const CompiledPlan> compiled;  // the executor's form of it, made by the first run
};

}  // namespace sluice
