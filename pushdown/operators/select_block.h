#pragma once

#include <functional>
#include <string>
#include <vector>

#include "algebra/traversal.h"
#include "pushdown/scope.h"

namespace sluice::pushdown {

struct OrderKey {
  Operand operand;
  bool descending;
  bool nulls_first;
};

// One SELECT, filled in clause by clause. An operator that SQL would apply before a clause that is there already
// needs the block nested. Its select list is made last, from the operands in Scope::columns.
struct Block {
  enum class Stage : std::uint8_t { Rows, Grouped, Windowed, Distinct, Limited };

  std::string from;
  Stage stage = Stage::Rows;
  bool is_join = false;
  bool has_subqueries = false;   // among its operands
  std::string paged_table = {};  // the alias of the table that may be read in ranges of pages
  std::vector<std::string> where = {};
  bool is_one_group = false;
  std::vector<std::string> group_by = {};
  ColumnSet aggregates = {};
  std::vector<std::string> having = {};
  std::vector<std::string> distinct_on = {};
  std::vector<OrderKey> order = {};
  std::string limit = {};
};

enum class SelectRole : std::uint8_t {
  Plain,
  Derived,  // in FROM: its items are named c1, c2 and so on, and its order is written only where it chooses rows
};

std::string write_select(Scope& scope, const Block& block, const std::vector<std::string>& items, SelectRole role);
std::string write_order(Scope& scope, const std::vector<OrderKey>& keys);
// For GROUP BY and PARTITION BY.
void add_grouping_terms(const Scope& scope, const Operand& key, std::vector<std::string>& terms);
// Whether NULLs are put in their place by a sort key of their own, which no index serves.
bool emulates_null_order(const Capabilities& capabilities, const OrderKey& key);
std::vector<OrderKey> order_keys(Scope& scope, const std::vector<SortKey>& keys);

std::string item_name(const std::string& alias, std::size_t position);
// A subquery's column that has the traits of `source`.
Operand derived_column(Operand source, std::string sql);

// A block that reads `block` as a subquery, in the same order. Of its columns, `columns` remain.
Block nest(Scope& scope, const Block& block, const std::vector<Column>& columns);
// The same, with the subquery written by `write` from its select list.
Block nest(Scope& scope, const Block& block, const std::vector<Column>& columns,
           const std::function<std::string(const std::vector<std::string>& items)>& write);

// Nests the block, with `extra` as further columns, which it replaces by the subquery's.
Block nest_with(Scope& scope, const Block& block, std::vector<Column> columns, std::vector<Operand>& extra);

}  // namespace sluice::pushdown
