#include "pushdown/operators/select_block.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <limits>
#include <set>
#include <unordered_map>

#include "pushdown/expressions/expressions.h"

namespace sluice::pushdown {
namespace {

// For columns that exist only in the SQL. A query's own ids count up from 0.
constexpr ColumnId kLastScratchColumn = std::numeric_limits<ColumnId>::max();

bool is_too_long_to_sort(const Capabilities& capabilities, const Operand& operand) {
  return capabilities.limits.sort_length != 0 && operand.text.max_length > capabilities.limits.sort_length;
}

bool has_native_null_order(const Capabilities& capabilities, const OrderKey& key) {
  return capabilities.has(key.nulls_first == key.descending ? Feature::NullsSortHigh : Feature::NullsSortLow);
}

std::string page_range(Scope& scope, const std::string& table, bool follows_condition) {
  scope.statement.has_page_range = true;
  const auto write = [table, follows_condition](Renderer& renderer, std::span<const Value> /*values*/) {
    const std::optional<PageRange>& pages = renderer.arguments().pages;
    if (!pages) return std::string();
    const Syntax& syntax = renderer.capabilities().syntax;
    std::string sql =
        (follows_condition ? " AND " : " WHERE ") + syntax.pages_from.fill({table, std::to_string(pages->first)});
    if (pages->end) absl::StrAppend(&sql, " AND ", syntax.pages_before.fill({table, std::to_string(*pages->end)}));
    return sql;
  };
  return scope.add_hole({"", {}, write});
}

void append_clause(std::string& sql, const char* keyword, const std::vector<std::string>& parts,
                   const char* separator) {
  if (!parts.empty()) absl::StrAppend(&sql, keyword, absl::StrJoin(parts, separator));
}

// The select list of a subquery, and the operands through which it is read.
class Exports {
 public:
  Exports(const Capabilities& capabilities, std::string alias)
      : capabilities_(capabilities), alias_(std::move(alias)) {}

  Operand add(const Operand& operand) {
    if (operand.stored) {
      // Passed on bare, it still reaches its index when the source merges the subquery.
      StoredColumn stored = *operand.stored;
      stored.sql = add(stored.sql);
      stored.leads_index = false;
      Operand column = column_operand(capabilities_, std::move(stored), operand.nullable);
      column.type = operand.type;
      return column;
    }
    Operand column = derived_column(operand, add(operand.sql));
    if (!column.numeric.shown_scale.empty()) column.numeric.shown_scale = add(operand.numeric.shown_scale);
    if (!operand.zero_sign.is_negative.empty()) column.zero_sign.is_negative = add(operand.zero_sign.is_negative);
    return column;
  }

  const std::vector<std::string>& items() const { return items_; }
  const std::string& alias() const { return alias_; }

 private:
  std::string add(const std::string& sql) {
    const auto [entry, is_new] = positions_.try_emplace(sql, items_.size());
    if (is_new) items_.push_back(sql);
    return item_name(alias_, entry->second);
  }

  const Capabilities& capabilities_;
  std::string alias_;
  std::vector<std::string> items_;
  std::unordered_map<std::string, std::size_t> positions_;
};

}  // namespace

std::string item_name(const std::string& alias, std::size_t position) {
  return absl::StrCat(alias, ".c", position + 1);
}

Operand derived_column(Operand source, std::string sql) {
  source.sql = std::move(sql);
  source.stored.reset();
  source.constant = false;
  source.is_column = true;
  source.zero_sign = {.is_negative = {}, .lost = source.returned == false};
  return source;
}

std::string write_select(Scope& scope, const Block& block, const std::vector<std::string>& items, SelectRole role) {
  const bool is_derived = role == SelectRole::Derived;
  const Limits& limits = scope.capabilities.limits;
  if (limits.columns != 0 && items.size() > limits.columns) throw Refusal{"it would have more than its max_columns"};
  scope.require_terms(block.where.size());
  const Syntax& syntax = scope.capabilities.syntax;
  std::string sql = "SELECT ";
  if (!block.distinct_on.empty()) absl::StrAppend(&sql, "DISTINCT ON (", absl::StrJoin(block.distinct_on, ", "), ") ");
  if (items.empty()) absl::StrAppend(&sql, block.is_one_group ? "COUNT(*)" : "1", is_derived ? " AS c1" : "");
  for (std::size_t i = 0; i < items.size(); ++i) {
    absl::StrAppend(&sql, i == 0 ? "" : ", ", items[i]);
    if (is_derived) absl::StrAppend(&sql, " AS c", i + 1);
  }
  const std::string& from = block.from.empty() ? syntax.no_table : block.from;
  if (!from.empty()) absl::StrAppend(&sql, " FROM ", from);
  append_clause(sql, " WHERE ", block.where, " AND ");
  if (!block.paged_table.empty()) sql += page_range(scope, block.paged_table, !block.where.empty());
  append_clause(sql, " GROUP BY ", block.group_by, ", ");
  append_clause(sql, " HAVING ", block.having, " AND ");
  if (!is_derived || block.stage >= Block::Stage::Distinct) {
    std::string order = write_order(scope, block.order);
    if (order.empty() && !block.limit.empty()) order = syntax.no_order;
    if (!order.empty()) absl::StrAppend(&sql, " ORDER BY ", order);
  }
  return block.limit.empty() ? sql : absl::StrCat(sql, " ", block.limit);
}

bool emulates_null_order(const Capabilities& capabilities, const OrderKey& key) {
  return key.operand.nullable && !capabilities.has(Feature::NullsOrdering) && !has_native_null_order(capabilities, key);
}

std::string write_order(Scope& scope, const std::vector<OrderKey>& keys) {
  const Capabilities& capabilities = scope.capabilities;
  std::vector<std::string> terms;
  std::set<std::string_view> seen;
  for (const OrderKey& key : keys) {
    if (key.operand.constant || !seen.insert(key.operand.sql).second) continue;
    const Operand operand = ordered_form(capabilities, key.operand);
    if (is_too_long_to_sort(capabilities, operand)) refuse("sorting by a value longer than its max_sort_length");
    if (emulates_null_order(capabilities, key)) {
      terms.push_back(
          absl::StrCat("CASE WHEN ", operand.null_test(), " THEN 1 ELSE 0 END", key.nulls_first ? " DESC" : ""));
    }
    const bool sorts_as_stored = operand.rule() != nullptr && operand.rule()->stored != ColumnRule::Stored::Nothing;
    std::string term = (sorts_as_stored ? operand.stored->sql : operand.sql) + (key.descending ? " DESC" : "");

    if (capabilities.has(Feature::NullsOrdering) && operand.nullable && !has_native_null_order(capabilities, key)) {
      term += key.nulls_first ? " NULLS FIRST" : " NULLS LAST";
    }
    terms.push_back(std::move(term));
  }
  return absl::StrJoin(terms, ", ");
}

void add_grouping_terms(const Scope& scope, const Operand& key, std::vector<std::string>& terms) {
  if (key.constant) return;
  terms.push_back(key.compared());
  if (!is_too_long_to_sort(scope.capabilities, key)) return;
  // A source that groups by sorting would see only the start of the value.
  if (!scope.capabilities.syntax.digest) refuse("grouping by a value longer than its max_sort_length");
  terms.push_back(scope.capabilities.syntax.digest.term({key.compared()}));
}

std::vector<OrderKey> order_keys(Scope& scope, const std::vector<SortKey>& keys) {
  std::vector<OrderKey> order;
  order.reserve(keys.size());
  for (const SortKey& key : keys) {
    order.push_back({translate_operand(scope, column_ref(key.column)), key.descending, key.nulls_first});
  }
  return order;
}

Block nest(Scope& scope, const Block& block, const std::vector<Column>& columns) {
  return nest(scope, block, columns,
              [&](const auto& items) { return write_select(scope, block, items, SelectRole::Derived); });
}

Block nest(Scope& scope, const Block& block, const std::vector<Column>& columns,
           const std::function<std::string(const std::vector<std::string>& items)>& write) {
  scope.require(Feature::Subqueries, "a subquery in FROM");
  Exports exports(scope.capabilities, scope.next_alias());
  ColumnSet done;
  for (const Column& column : columns) {
    Operand& operand = scope.columns.at(column.id);
    if (done.insert(column.id).second) operand = exports.add(operand);
  }
  Block outer;
  for (const OrderKey& key : block.order)
    outer.order.push_back({exports.add(key.operand), key.descending, key.nulls_first});
  outer.from = absl::StrCat("(", write(exports.items()), ") ", exports.alias());
  return outer;
}

Block nest_with(Scope& scope, const Block& block, std::vector<Column> columns, std::vector<Operand>& extra) {
  for (std::size_t i = 0; i < extra.size(); ++i) {
    columns.push_back({static_cast<ColumnId>(kLastScratchColumn - i), extra[i].type});
    scope.columns.insert_or_assign(columns.back().id, extra[i]);
  }
  Block outer = nest(scope, block, columns);
  for (std::size_t i = 0; i < extra.size(); ++i) extra[i] = scope.columns.at(kLastScratchColumn - i);
  return outer;
}

}  // namespace sluice::pushdown
