// The first rows of a join come from the first rows of the side that it is sorted by, or of any side if it is not
// sorted. Two plans use that:
//
// Before:        Limit(Sort[a.x](Join(a, b)))
// in_blocks:     Limit(Sort[a.x](With[blocks](Sort[a.x](a), Join(block, b))))
// with_first_try: Limit(Sort[a.x](tried if it has enough rows, else the whole)), tried = Join(Limit(Sort[a.x](a)), b)
//
// The second gives the source a LIMIT, without which it does not plan for a quick start.
// Must not fire on: an order whose first key is not of one inner relation; a volatile join.

#include <algorithm>

#include "algebra/properties.h"
#include "functions/registry.h"
#include "planner/alternatives/alternatives.h"

namespace sluice {
namespace {

// The relation that is read in order, and how much of it the limit is expected to need.
struct Driver {
  const JoinGraph* graph;
  Relations set;
  std::vector<SortKey> order;  // the leading keys of the sort, as far as they are its own
  bool decides_order;          // they are all the keys
  std::int64_t wanted_rows;
  double first_rows;

  const Plan& plan() const { return graph->relations()[first_of(set)].plan; }
  Plan joined_as(Plan rows) const {
    std::vector<JoinGraph::Part> parts = graph->parts_of(graph->all() & ~set);
    parts.emplace_back(set, std::move(rows));
    return graph->assemble(std::move(parts));
  }
};

std::optional<Driver> find_driver(const Plan& plan, Estimator& estimator) {
  constexpr double kFewestBlocks = 8;  // with fewer, the whole join is hardly more work
  constexpr double kSpareRows = 20;
  const auto wanted = rows_needed(*plan->as<Limit>());
  const auto* sort = plan->input()->as<Sort>();
  const Plan& region = sort != nullptr ? plan->input()->input() : plan->input();
  if (!wanted || !is_join_region(region) || is_volatile(region)) return std::nullopt;
  const JoinGraph& graph = estimator.graph_of(region);
  const auto& relations = graph.relations();
  const auto weight = [](const JoinGraph::Relation& relation) { return relation.is_attached() ? 0 : relation.rows; };
  const auto largest = std::max_element(relations.begin(), relations.end(),
                                        [&](const auto& a, const auto& b) { return weight(a) < weight(b); });
  const Relations set = sort != nullptr ? graph.owner_of(sort->keys[0].column.id) : only(largest - relations.begin());
  if (set == 0 || graph.is_lone_attachment(set)) return std::nullopt;

  Driver driver{&graph,  set,
                {},      true,
                *wanted, kSpareRows + 1.5 * static_cast<double>(*wanted) * graph.rows(set) / graph.rows(graph.all())};
  for (const SortKey& key : sort != nullptr ? sort->keys : std::vector<SortKey>()) {
    driver.decides_order = driver.decides_order && graph.owner_of(key.column.id) == set;
    if (driver.decides_order) driver.order.push_back(key);
  }
  if (!driver.decides_order)
    driver.first_rows += graph.rows(set) / estimator.of(driver.plan()).columns.at(driver.order[0].column.id).distinct;
  return driver.first_rows * kFewestBlocks > graph.rows(set) ? std::nullopt : std::optional(driver);
}

Plan sorted(const Plan& plan, const std::vector<SortKey>& order) {
  return order.empty() ? plan : make_plan(Sort{order}, {plan});
}

// A copy of a plan that can be defined by a With, and read under the ids of the original.
struct Shareable {
  Shareable(const Plan& original, ColumnFactory& columns) : scan{columns.next_handle(), original->output, {}} {
    std::unordered_map<ColumnId, Column> copies;
    definition = copy_plan(original, columns, copies);
    for (const Column column : original->output) scan.shared_columns.push_back(copies.at(column.id));
  }

  Plan row_count(Column count) const {
    return make_plan(Aggregate{{}, {{count, find_function("count", {})}}},
                     {make_plan(SharedScan{scan.handle, {}, {}})});
  }

  SharedScan scan;
  Plan definition;
};

// The rows whose peers are all among these first `count`.
Plan without_cut_peers(const Plan& rows, const std::vector<SortKey>& order, const Expr& count, ColumnFactory& columns) {
  const Column place = columns.make(types::Int8, "rows up to here");
  const Plan counted = make_plan(Window{{}, order, {{place, find_function("count", {})}}}, {rows});
  return filtered(counted, comparison(CompareOp::NotEqual, column_ref(place), count));
}

}  // namespace

Plan in_blocks(const Plan& plan, Placer& placer) {
  const auto driver = find_driver(plan, placer.estimator());
  if (!driver) return nullptr;
  const Shareable whole(sorted(driver->plan(), driver->order), placer.context().columns);
  With::Blocks blocks{
      static_cast<std::uint64_t>(driver->wanted_rows), static_cast<std::uint64_t>(driver->first_rows), {}};
  if (const auto* sort = driver->order.empty() ? nullptr : whole.definition->as<Sort>()) {
    for (const SortKey& key : sort->keys) blocks.ties.push_back(key.column);
  }
  const Plan rows = make_plan(With{whole.scan.handle, "blocks", false, blocks},
                              {whole.definition, driver->joined_as(make_plan(whole.scan))});
  return make_plan(plan->op, {driver->order.empty() ? rows : make_plan(plan->input()->op, {rows})});
}

Plan with_first_try(const Plan& plan, const Plan& otherwise, const ColumnSet& needed, Placer& placer) {
  const auto driver = find_driver(plan, placer.estimator());
  if (!driver) return nullptr;
  ColumnFactory& columns = placer.context().columns;
  const Expr count = constant(Value::integer(2 * static_cast<std::int64_t>(driver->first_rows)));
  const Shareable first(make_plan(Limit{count}, {sorted(driver->plan(), driver->order)}), columns);
  const Plan usable = driver->decides_order ? make_plan(first.scan)
                                            : without_cut_peers(make_plan(first.scan), driver->order, count, columns);
  const std::vector<SortKey> order = driver->order.empty() ? driver->order : plan->input()->as<Sort>()->keys;
  const std::vector<Column> output = columns_among(plan->output, united(needed, columns_read(Sort{order})));
  const Shareable tried(projected(driver->joined_as(usable), output), columns);

  // Both branches give the first rows without an offset, which is applied to their union.
  const Expr wanted = constant(Value::integer(driver->wanted_rows));
  SetOp either{SetOpKind::Union, true, output, {}};
  std::vector<Plan> branches;
  for (const bool is_enough : {true, false}) {
    const Column read = columns.make(types::Int8, "rows read");
    const Column found = columns.make(types::Int8, "rows found");
    const Expr enough = disjunction({comparison(CompareOp::Less, column_ref(read), count),
                                     comparison(CompareOp::GreaterEqual, column_ref(found), wanted)});
    const Plan gate =
        joined(JoinKind::Inner, first.row_count(read), tried.row_count(found), is_enough ? enough : negation(enough));
    std::unordered_map<ColumnId, Column> copies;
    Plan rows =
        copy_plan(is_enough ? make_plan(tried.scan) : make_plan(Limit{wanted}, otherwise->inputs), columns, copies);
    branches.push_back(make_plan(Join{JoinKind::Inner, boolean(true), true}, {gate, std::move(rows)}));
    std::vector<Column>& fed = either.input_columns.emplace_back();
    for (const Column column : output) fed.push_back(copies.at(column.id));
  }
  const Plan body = make_plan(With{tried.scan.handle, "first try"},
                              {tried.definition, make_plan(std::move(either), std::move(branches))});
  return make_plan(plan->op,
                   {sorted(make_plan(With{first.scan.handle, "first rows"}, {first.definition, body}), order)});
}

}  // namespace sluice
