// Before: Limit[n](Sort[a.x](Join(a, b)))    After: Limit[n](Sort[a.x](With[blocks](Sort[a.x](a), Join(block, b))))
// The first rows of a join come from the first rows of the side that it is sorted by, or of any side if it is not
// sorted. So that side is read block by block, each feeding a dependent join, until the limit is met.
// Must not fire on: an order whose first key is not of one inner relation; a volatile join.

#include <algorithm>

#include "algebra/properties.h"
#include "planner/placement/alternatives.h"

namespace sluice {

Plan in_blocks(const Plan& plan, Placer& placer) {
  constexpr double kFewestBlocks = 8;  // with fewer, the whole join is hardly more work
  constexpr double kSpareRows = 20;
  const auto wanted = rows_needed(*plan->as<Limit>());
  const auto* sort = plan->input()->as<Sort>();
  const Plan& region = sort != nullptr ? plan->input()->input() : plan->input();
  if (!wanted || !is_join_region(region) || is_volatile(region)) return nullptr;
  const JoinGraph& graph = placer.estimator().graph_of(region);

  const auto& relations = graph.relations();
  const auto weight = [](const JoinGraph::Relation& relation) { return relation.is_attached() ? 0 : relation.rows; };
  const auto largest = std::max_element(relations.begin(), relations.end(),
                                        [&](const auto& a, const auto& b) { return weight(a) < weight(b); });
  const Relations driver =
      sort != nullptr ? graph.owner_of(sort->keys[0].column.id) : only(largest - relations.begin());
  if (driver == 0 || graph.is_lone_attachment(driver)) return nullptr;
  const double first_rows =
      kSpareRows + 1.5 * static_cast<double>(*wanted) * graph.rows(driver) / graph.rows(graph.all());
  if (first_rows * kFewestBlocks > graph.rows(driver)) return nullptr;

  const Plan& whole = relations[first_of(driver)].plan;
  std::unordered_map<ColumnId, Column> copies;
  Plan definition = copy_plan(whole, placer.context().columns, copies);
  With with{placer.context().columns.next_handle(),
            "blocks",
            false,
            {{static_cast<std::uint64_t>(*wanted), static_cast<std::uint64_t>(first_rows), {}}}};
  Sort order;
  for (SortKey key : sort != nullptr ? sort->keys : order.keys) {
    if (graph.owner_of(key.column.id) != driver) break;
    key.column = copies.at(key.column.id);
    order.keys.push_back(key);
    with.blocks->ties.push_back(key.column);
  }
  if (sort != nullptr) definition = make_plan(order, {definition});

  SharedScan block{with.handle, whole->output, {}};
  for (const Column column : whole->output) block.shared_columns.push_back(copies.at(column.id));
  std::vector<JoinGraph::Part> parts = graph.parts_of(graph.all() & ~driver);
  parts.emplace_back(driver, make_plan(std::move(block)));
  Plan rows = make_plan(std::move(with), {definition, graph.assemble(std::move(parts))});
  return make_plan(plan->op, {sort != nullptr ? make_plan(*sort, {rows}) : rows});
}

}  // namespace sluice
