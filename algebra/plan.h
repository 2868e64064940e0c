#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "algebra/expression.h"
#include "catalog/table.h"
#include "core/overloaded.h"

namespace sluice {

struct Assignment {
  Column column;
  Expr value;
};

struct SortKey {
  Column column;
  bool descending = false;
  bool nulls_first = false;
  bool operator==(const SortKey&) const = default;
};

// The operators. Each says what its inputs are and which columns it gives, in order.

struct Scan {
  TablePtr table;
  std::string alias;
  std::vector<Column> columns;
  std::vector<int> positions;  // of each of `columns` in the table
  std::uint32_t item = 0;      // numbers the query's table references, for hints
};

// A query without FROM reads one row of no columns.
struct Values {
  std::vector<Column> columns;
  std::vector<std::vector<Expr>> rows;
};

struct Filter {
  Expr predicate;
  bool rechecked = false;  // in a source's fragment: the gateway filters again, so a superset will do
};

// Gives only these columns. One that is passed on keeps its id.
struct Project {
  std::vector<Assignment> columns;
};

enum class JoinKind : std::uint8_t {
  Inner,
  Left,  // a RIGHT JOIN has its inputs swapped
  Full,
  Semi,  // these two give the left columns only
  Anti,
  Single,  // Left, but an error (21000) if a left row has two matches
  Mark,    // the left columns and `mark`
};

// Gives the left input's columns, then the right's.
struct Join {
  JoinKind kind = JoinKind::Inner;
  Expr condition;        // never null
  bool lateral = false;  // the right input may read the left's columns
  // `mark` is the OR, in SQL's three values, of `mark_test` (true when null) over the rows that meet `condition`.
  Column mark = {};
  Expr mark_test = nullptr;
};

struct AggregateCall {
  Column result;
  const Function* function = nullptr;
  std::vector<Expr> arguments = {};  // of an ordered-set aggregate: the direct ones, then those of `order`
  bool distinct = false;
  Expr filter = nullptr;
  std::vector<SortKey> order = {};
};

// Gives the keys, then `set_index` if there are sets, then the calls' results. Also DISTINCT, with no calls.
struct Aggregate {
  std::vector<Assignment> keys;  // a key that is an input column may keep its id, unless there are sets
  std::vector<AggregateCall> calls = {};
  std::vector<std::vector<int>> grouping_sets = {};  // positions in `keys`; none for a plain GROUP BY
  Column set_index = {};                             // int4: which set made the row; GROUPING() is computed from it
};

struct WindowFrame {
  enum class Unit : std::uint8_t { Rows, Range, Groups };
  enum class Bound : std::uint8_t { UnboundedPreceding, Preceding, CurrentRow, Following, UnboundedFollowing };
  enum class Exclusion : std::uint8_t { None, CurrentRow, Group, Ties };

  Unit unit = Unit::Range;
  Bound start = Bound::UnboundedPreceding;
  Bound end = Bound::CurrentRow;
  // For Preceding and Following. int8, but in Range: int8 for an integer sort key, float8, numeric or interval.
  Expr start_offset = nullptr;
  Expr end_offset = nullptr;
  Exclusion exclusion = Exclusion::None;
};

struct WindowCall {
  Column result;
  const Function* function = nullptr;  // a window function or an aggregate
  std::vector<Expr> arguments = {};
  Expr filter = nullptr;
  WindowFrame frame = {};
};

// Gives its input's columns, then the calls' results.
struct Window {
  std::vector<Column> partition;
  std::vector<SortKey> order;
  std::vector<WindowCall> calls;
};

// The order lasts through the Project, Filter, Limit, DistinctOn and Expand nodes above it, and into an
// order-sensitive aggregate or a window without an order of its own.
struct Sort {
  std::vector<SortKey> keys;
};

struct Limit {
  Expr count;  // int8; null, or NULL, for none
  Expr offset = nullptr;
  std::vector<SortKey> ties = {};  // WITH TIES: the input's order
  // It keeps every row, and stands above what hides rows from the user. Only leak-proof predicates may go below it.
  bool barrier = false;
};

// Keeps the first row, in its input's order, for each value of the keys.
struct DistinctOn {
  std::vector<Column> keys;
};

enum class SetOpKind : std::uint8_t { Union, Intersect, Except };

// Two inputs, or more for UNION ALL. UNION is an Aggregate over UNION ALL, so a Union always has `all`.
struct SetOp {
  SetOpKind kind;
  bool all;
  std::vector<Column> columns;
  std::vector<std::vector<Column>> input_columns;  // for each input, what feeds `columns`; of the same base types
};

struct SetCall {
  const Function* function = nullptr;
  std::vector<Expr> arguments;
  std::vector<Column> results;  // one per output column of the function
};

// Runs set-returning functions in step for each input row, padding the shorter with NULLs. Gives the input's columns,
// the calls' results, then `ordinality`. A function in FROM is an Expand of one empty row.
struct Expand {
  std::vector<SetCall> calls;
  std::optional<Column> ordinality = std::nullopt;
};

// Inputs: a definition, and a body whose SharedScans read it. The definition runs at most once. Gives the body's rows.
struct With {
  std::uint32_t handle;
  std::string name;
  bool materialized = false;  // the user asked that it not be merged into the body

  // Set by the planner below a limit. The definition is then read in order, in blocks that start at `first_rows` and
  // grow; the body runs on each block as if that were all; and it all ends after the block that brings the body's rows
  // to `wanted_rows`. Rows that agree on `ties` stay in one block.
  struct Blocks {
    std::uint64_t wanted_rows;
    std::uint64_t first_rows;
    std::vector<Column> ties;
  };
  std::optional<Blocks> blocks = std::nullopt;
};

// Reads the definition of the With, or the last round of the Recursion, that has this handle.
struct SharedScan {
  std::uint32_t handle;
  std::vector<Column> columns;
  std::vector<Column> shared_columns;  // what feeds each: a column of the definition, or of Recursion::columns
};

// Inputs: a seed, and a step that is run on the last round's rows until it gives none.
struct Recursion {
  std::uint32_t handle;
  bool distinct;
  std::vector<Column> columns;
  std::vector<std::vector<Column>> input_columns;  // as in SetOp
};

// In a source's fragment: rows that the gateway computes and sends along with the query.
struct Shipped {
  std::uint32_t input;  // which input of the source scan
  std::vector<Column> columns;
};

using Operator = std::variant<Scan, Values, Filter, Project, Join, Aggregate, Window, Sort, Limit, DistinctOn, SetOp,
                              Expand, With, SharedScan, Recursion, Shipped>;

struct PlanNode {
  Operator op;
  std::vector<Plan> inputs;
  std::vector<Column> output;  // derived by make_plan()

  template <class Op>
  const Op* as() const {
    return std::get_if<Op>(&op);
  }
  const Plan& input() const { return inputs.front(); }
};

Plan make_plan(Operator op, std::vector<Plan> inputs = {});
Plan with_inputs(const Plan& plan, std::vector<Plan> inputs);  // `plan` itself if they are the same
Plan one_row();
Plan no_rows(std::vector<Column> columns);
Plan filtered(Plan input, const Expr& predicate);  // `input` itself for true
Plan joined(JoinKind kind, Plan left, Plan right, Expr condition);
Plan projected(Plan input, const std::vector<Column>& columns);  // `input` itself if it gives just these
Plan extended(Plan input, const std::vector<Assignment>& more);  // the input's columns, then these
Plan distinct_rows(Plan input, const std::vector<Column>& columns);
std::vector<Assignment> passed_on(const std::vector<Column>& columns);

}  // namespace sluice
