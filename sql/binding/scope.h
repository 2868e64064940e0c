#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "algebra/traversal.h"
#include "sql/binding/binding.h"

namespace sluice::binding {

struct CommonTable;

// A FROM item, as names see it.
struct Relation {
  std::string name;  // empty for a join without an alias
  std::vector<Target> columns;
  Plan plan;
  TablePtr table = nullptr;
  bool aliased = false;
  bool scalar = false;    // a function of one column, whose name stands for that column and not for a row
  bool nullable = false;  // an outer join can leave it out
  // True where an outer join did not leave it out. Made when a whole-row reference needs it.
  std::optional<Column> presence = std::nullopt;
  std::vector<Target> hidden_columns = {};     // found by name, but no part of `*` or of the row
  const CommonTable* last_round_of = nullptr;  // for the reference of a recursive query to itself

  void hide_last_columns(std::size_t count);
};

struct VisibleRelation {
  std::shared_ptr<Relation> relation;
  bool columns_visible = true;  // without its name; false under a join with USING
  bool referable = true;        // false for the left side of a RIGHT or FULL join, seen laterally
};
using Namespace = std::vector<VisibleRelation>;

// clang-format off
enum class Clause : std::uint8_t {
  From, FromFunction, JoinCondition, Where, GroupBy, Having, Select, OrderBy, DistinctOn, Limit, Offset, Values,
  Filter, WindowDefinition, WindowFrame, Update, Arguments, Policy,
};
// clang-format on

struct SortOperand {
  Operand value;
  bool descending = false;
  bool nulls_first = false;
};

struct PendingAggregate {
  AggregateCall call;                // without its `order`
  std::size_t direct_arguments = 0;  // of an ordered-set aggregate
  std::vector<SortOperand> order;
};

struct PendingWindow {
  WindowCall call;
  Operands partition;
  std::vector<SortOperand> order;
};

struct PendingGrouping {
  Column result;
  Operands arguments;
};

// What a call that cannot stay inside an expression is. Its place is taken by a column that a plan node will define.
enum class CallKind : std::uint8_t { Aggregate, Grouping, Window, SetReturning };

struct LiftedCall {
  ColumnId result;
  CallKind kind;
  int offset;
};

struct ColumnReference {
  Expr expr;
  int offset;
  bool from_subquery;
};

// A query of a WITH clause.
struct CommonTable {
  enum class State : std::uint8_t { Unbound, Binding, BindingSeed, BindingStep, Bound };

  const PgQuery__CommonTableExpr* syntax = nullptr;
  State state = State::Unbound;
  std::uint32_t handle = 0;  // of the Recursion while its step is bound, then of the With
  Subquery query = {};
  std::vector<int> references = {};  // their offsets
  std::size_t added_columns = 0;     // by SEARCH and CYCLE
  TableItems tables = {};
  bool added_columns_passed = false;  // by the SELECT of the step
};

// One level of a query: what its names can mean, and the calls that were found in its expressions.
struct Scope {
  Scope(Binding& statement, Scope* outer) : binding(statement), parent(outer) {}

  Binding& binding;
  Scope* parent;
  Clause clause = Clause::From;

  // A WITH clause has a scope of its own, with nothing else in it.
  std::vector<CommonTable> common_tables;
  bool recursive = false;
  std::vector<const CommonTable*> bound_tables;  // each after those that it reads
  const CommonTable* current_table = nullptr;    // the one being bound

  Namespace visible;
  std::vector<std::shared_ptr<Relation>> relations;  // also those that are out of sight
  ColumnSet input;                                   // the columns of all of them
  std::vector<ColumnReference> references;           // for the positions of errors

  std::vector<NamedItem> named_items;  // for hints

  pg::Nodes named_windows;
  std::vector<PendingAggregate> aggregates;
  std::vector<PendingGrouping> groupings;
  std::vector<PendingWindow> windows;
  // Set-returning calls, and (with no function) volatile operands that are used twice. Each after those that it reads.
  std::vector<SetCall> deferred;
  std::vector<LiftedCall> calls;

  // With GROUP BY or DISTINCT, subqueries that are written alike are one expression.
  bool matches_subqueries = false;
  std::vector<std::pair<const PgQuery__SubLink*, Operand>> subqueries;

  // The first call of this kind that the expression holds.
  const LiftedCall* find_call(const Expr& expr, CallKind kind) const;
  // Throws unless the current clause may hold such a call.
  void check_allowed(CallKind kind, int offset) const;
  // Whether the expression reads a column of this level's FROM clause.
  bool reads_input(const Expr& expr) const { return intersects(columns_read(expr), input); }
  bool lifts_literals() const;
  // The reference of a recursive query to itself, if this level's FROM clause has one.
  const Relation* last_round() const;
};

// Gives a variable another value until the end of the block.
template <class T>
class Override {
 public:
  Override(T& variable, T value) : variable_(variable), saved_(std::exchange(variable, std::move(value))) {}
  ~Override() { variable_ = std::move(saved_); }
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;

 private:
  T& variable_;
  T saved_;
};

std::string_view clause_name(Clause clause);
bool clause_allows(Clause clause, CallKind kind);

void add_columns_read(const std::vector<Expr>& expressions, ColumnSet& columns);

}  // namespace sluice::binding
