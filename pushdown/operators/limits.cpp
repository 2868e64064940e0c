// LIMIT, OFFSET and WITH TIES.

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <limits>

#include "pushdown/operators/operators.h"

namespace sluice::pushdown {
namespace {

constexpr std::int64_t kAllRows = std::numeric_limits<std::int64_t>::max();

// A negative count is an error that the gateway raises.
Expr checked_count(Scope& scope, const Expr& count) {
  if (!count) return constant(Value::null(types::Int8));
  if (!scope.assume(count, [](const Value& value) { return value.is_null() || value.as<std::int64_t>() >= 0; })) {
    refuse("a LIMIT or OFFSET that may be negative");
  }
  return count;
}

std::int64_t count_or(const Value& count, std::int64_t otherwise) {
  return count.is_null() ? otherwise : count.as<std::int64_t>();
}

// The numbers are always literals, since the source's plan depends on them.
std::string limit_clause(Scope& scope, const Expr& count, const Expr& offset, bool with_ties) {
  const auto write = [with_ties](Renderer& renderer, std::span<const Value> values) {
    const Syntax& syntax = renderer.capabilities().syntax;
    const std::int64_t skipped = count_or(values[1], 0);
    const std::string rows = std::to_string(std::min(count_or(values[0], kAllRows), kAllRows - skipped));
    if (values[0].is_null()) return skipped == 0 ? std::string() : syntax.offset.fill({std::to_string(skipped)});
    if (with_ties) return syntax.limit_ties.fill({rows, std::to_string(skipped)});
    return skipped == 0 ? syntax.limit.fill({rows}) : syntax.limit_offset.fill({rows, std::to_string(skipped)});
  };
  return scope.add_hole({"LIMIT ?", {count, offset}, write});
}

// Enough rows for the limit after its offset.
std::string covering_limit_clause(Scope& scope, const Expr& count, const Expr& offset) {
  const auto write = [](Renderer& renderer, std::span<const Value> values) {
    const std::int64_t skipped = count_or(values[1], 0);
    const std::int64_t rows = std::min(count_or(values[0], kAllRows), kAllRows - skipped) + skipped;
    return renderer.capabilities().syntax.limit.fill({std::to_string(rows)});
  };
  return scope.add_hole({"LIMIT ?", {count, offset}, write});
}

// Whether an index would give the order, were it not for the place of the NULLs.
bool nulls_hide_index(const Capabilities& capabilities, const Block& block) {
  if (block.stage != Block::Stage::Rows || block.order.empty() || !capabilities.has(Feature::UnionAll) ||
      !capabilities.has(Feature::Subqueries)) {
    return false;
  }
  const Operand& first = block.order.front().operand;
  if (first.rule() == nullptr || !first.stored->leads_index) return false;
  const bool sorts_as_stored = first.sql == first.stored->sql || first.rule()->stored != ColumnRule::Stored::Nothing;
  return first.has_null_stand_in() || (sorts_as_stored && emulates_null_order(capabilities, block.order.front()));
}

// Takes the first rows with NULL in the first key and the first rows without, each through the index.
Block split_by_nulls(Scope& scope, const Block& block, const std::vector<Column>& columns, const std::string& limit) {
  const Operand& first = block.order.front().operand;
  const std::string& stored = first.stored->sql;
  Block values = block;
  values.stage = Block::Stage::Limited;
  values.limit = limit;
  Block nulls = values;

  nulls.where.push_back(first.null_test());
  nulls.order.erase(nulls.order.begin());
  values.where.push_back(first.stored_value_test());
  values.order.front().operand.sql = stored;
  values.order.front().operand.nullable = false;

  return nest(scope, block, columns, [&](const std::vector<std::string>& items) {
    const auto part = [&](const Block& rows) {
      return absl::StrCat("SELECT * FROM (", write_select(scope, rows, items, SelectRole::Derived), ") ",
                          scope.next_alias());
    };
    const std::string null_part = part(nulls);
    return absl::StrCat(null_part, " UNION ALL ", part(values));
  });
}

}  // namespace

Block translate_limit(Scope& scope, const Limit& limit, const PlanNode& node) {
  const Syntax& syntax = scope.capabilities.syntax;
  const bool with_ties = !limit.ties.empty();
  if (!syntax.limit) refuse("LIMIT");
  if (limit.offset && (!syntax.offset || !syntax.limit_offset)) refuse("OFFSET");
  if (with_ties && !syntax.limit_ties) refuse("WITH TIES");
  // A barrier keeps all rows, but no source moves a predicate through a LIMIT.
  const Expr count = checked_count(scope, limit.barrier ? constant(Value::integer(kAllRows)) : limit.count);
  const Expr offset = checked_count(scope, limit.offset);

  // The sources that want an ORDER BY with a limit take no limit of 0, and no ORDER BY without a limit in a subquery.
  const auto is_positive = [](const Value& value) { return count_or(value, 0) > 0; };
  if (!syntax.no_order.empty() && !scope.assume(count, is_positive)) refuse("this LIMIT");

  Block block = translate_plan(scope, node.input(), Rows::Exact);
  if (block.stage == Block::Stage::Limited) block = nest(scope, block, node.output);
  if (with_ties) {
    if (block.order.size() != limit.ties.size() || write_order(scope, block.order).empty())
      refuse("WITH TIES in this order");
  } else if (limit.count && nulls_hide_index(scope.capabilities, block)) {
    block = split_by_nulls(scope, block, node.output, covering_limit_clause(scope, count, offset));
  }
  block.limit = limit_clause(scope, count, offset, with_ties);
  block.stage = Block::Stage::Limited;
  return block;
}

}  // namespace sluice::pushdown
