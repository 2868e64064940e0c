#include "sql/binding/queries/group_by.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "sql/binding/types/comparisons.h"

namespace sluice::binding {
namespace {

using Sets = std::vector<GroupingSet>;

constexpr std::size_t kMaxSets = 4096;
constexpr std::size_t kMaxCubeItems = 12;

GroupingSet united(const GroupingSet& left, const GroupingSet& right) {
  GroupingSet both;
  std::set_union(left.begin(), left.end(), right.begin(), right.end(), std::back_inserter(both));
  return both;
}

void check_count(std::size_t sets) {
  if (sets > kMaxSets)
    throw SqlError(SqlState::StatementTooComplex, "too many grouping sets present (maximum {})", kMaxSets);
}

Sets product(const Sets& left, const Sets& right) {
  check_count(left.size() * right.size());
  Sets sets;
  for (const GroupingSet& mine : left) {
    for (const GroupingSet& theirs : right) sets.push_back(united(mine, theirs));
  }
  return sets;
}

void merge_equal_keys(GroupBy& group) {
  Operands keys;
  for (const Operand& key : group.keys) {
    if (std::ranges::none_of(keys, [&](const Operand& known) { return same_expr(known.expr, key.expr); }))
      keys.push_back(key);
  }
  group.keys = std::move(keys);
  group.sets.front().resize(group.keys.size());
}

class SetExpander {
 public:
  SetExpander(SelectList& list, Operands& keys) : list_(list), keys_(keys) {}

  Sets product_of(pg::Nodes items) {
    Sets sets(1);
    for (const pg::Node* item : items) sets = product(sets, expand(*item));
    return sets;
  }

 private:
  Sets expand(const pg::Node& item) {
    if (item.node_case == PG_QUERY__NODE__NODE_GROUPING_SET) return expand(*item.grouping_set);
    // (a, b) is a list of keys here, and ROW(a, b) is one.
    if (item.node_case == PG_QUERY__NODE__NODE_ROW_EXPR &&
        item.row_expr->row_format == PG_QUERY__COERCION_FORM__COERCE_IMPLICIT_CAST) {
      return product_of({item.row_expr->args, item.row_expr->n_args});
    }
    return {{key_for(item)}};
  }

  Sets expand(const PgQuery__GroupingSet& set) {
    const pg::Nodes items(set.content, set.n_content);
    if (set.kind == PG_QUERY__GROUPING_SET_KIND__GROUPING_SET_CUBE && items.size() > kMaxCubeItems) {
      throw SqlError(SqlState::TooManyColumns, "CUBE is limited to {} elements", kMaxCubeItems).at(set.location);
    }
    Sets sets(set.kind == PG_QUERY__GROUPING_SET_KIND__GROUPING_SET_SETS ? 0 : 1);
    for (const pg::Node* item : items) {
      const Sets inner = expand(*item);
      if (set.kind == PG_QUERY__GROUPING_SET_KIND__GROUPING_SET_ROLLUP) {
        sets.insert(sets.begin(), united(sets.front(), inner.front()));
      } else if (set.kind == PG_QUERY__GROUPING_SET_KIND__GROUPING_SET_CUBE) {
        sets = product(sets, {inner.front(), {}});
      } else {
        sets.insert(sets.end(), inner.begin(), inner.end());
      }
      check_count(sets.size());
    }
    return sets;
  }

  // Two items of the select list are two keys even if they are alike, since a set may have only one of them.
  int key_for(const pg::Node& item) {
    const std::size_t position = list_.resolve(item);
    const Operand& value = list_.targets[position].value;
    require_equality(value);
    auto key = std::ranges::find_if(keys_, [&](const Operand& known) { return known.expr == value.expr; });
    if (key == keys_.end()) key = keys_.insert(key, value);
    return static_cast<int>(key - keys_.begin());
  }

  SelectList& list_;
  Operands& keys_;
};

}  // namespace

GroupBy bind_group_by(Scope& scope, SelectList& list, const PgQuery__SelectStmt& node) {
  const Override clause(scope.clause, Clause::GroupBy);
  GroupBy group;
  group.sets = SetExpander(list, group.keys).product_of({node.group_clause, node.n_group_clause});
  if (node.group_distinct != 0) {
    std::sort(group.sets.rbegin(), group.sets.rend());
    group.sets.erase(std::unique(group.sets.begin(), group.sets.end()), group.sets.end());
  }
  if (group.sets.size() == 1) merge_equal_keys(group);
  return group;
}

}  // namespace sluice::binding
