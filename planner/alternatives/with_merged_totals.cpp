// Before: Join(Aggregate[count(*)](Filter[p](t)), Aggregate[sum(x)](Filter[q](t)))
// After:  Aggregate[count(*) FILTER (p), sum(x) FILTER (q)](Filter[p OR q](t))
// Totals of one table, such as a dashboard's scalar subqueries, come from one pass over it.
// Must not fire on: different filters, of which an index serves one; a volatile or ordered aggregate.

#include <algorithm>
#include <map>

#include "planner/alternatives/alternatives.h"

namespace sluice {
namespace {

// An aggregate without keys over one table, in the columns of a scan that it shares with the others.
struct Total {
  Relations relation;
  std::vector<AggregateCall> calls;
  std::vector<Expr> terms;
  bool reads_whole_table;
};

struct TotalsOfTable {
  Scan scan;
  std::vector<Total> totals = {};
};

bool is_plain_total(const JoinGraph::Relation& relation) {
  const auto* aggregate = relation.plan->as<Aggregate>();
  if (relation.is_attached() || aggregate == nullptr || !aggregate->keys.empty() || !aggregate->grouping_sets.empty())
    return false;
  const Scan* scan = filtered_scan(relation.plan->input());
  return scan != nullptr && scan->table->source && !scan->table->only && !is_volatile(relation.plan) &&
         std::ranges::all_of(aggregate->calls, [](const AggregateCall& call) { return call.order.empty(); });
}

// From the columns of `own` to those of `shared`, which gets the ones that it lacks.
Substitution share_columns(const Scan& own, Scan& shared, ColumnFactory& columns) {
  Substitution substitution;
  for (std::size_t i = 0; i < own.columns.size(); ++i) {
    if (!column_at(shared, own.positions[i])) {
      shared.columns.push_back(columns.copy_of(own.columns[i]));
      shared.positions.push_back(own.positions[i]);
    }
    substitution.emplace(own.columns[i].id, column_ref({*column_at(shared, own.positions[i]), own.columns[i].type}));
  }
  return substitution;
}

std::map<Oid, TotalsOfTable> totals_by_table(const JoinGraph& graph, Placer& placer) {
  std::map<Oid, TotalsOfTable> tables;
  for (const std::size_t i : members_of(graph.all())) {
    if (!is_plain_total(graph.relations()[i])) continue;
    const Plan& plan = graph.relations()[i].plan;
    const Scan& scan = *filtered_scan(plan->input());
    TotalsOfTable& table =
        tables.try_emplace(scan.table->oid, TotalsOfTable{{scan.table, scan.alias, {}, {}, scan.item}}).first->second;
    const Substitution shared = share_columns(scan, table.scan, placer.context().columns);
    const auto in_shared_columns = [&](const Expr& expr) { return substitute(expr, shared); };
    table.totals.push_back({only(i), std::get<Aggregate>(map_expressions(plan->op, in_shared_columns)).calls,
                            conjuncts(in_shared_columns(conjunction(filter_terms(plan->input())))),
                            placer.work().is_full_scan(plan->input())});
  }
  return tables;
}

bool can_share_a_pass(const Total& left, const Total& right, Merging merging) {
  if (merging == Merging::AnyFilters && left.reads_whole_table && right.reads_whole_table) return true;
  return same_expr(conjunction(left.terms), conjunction(right.terms));
}

Plan in_one_pass(const Scan& scan, const std::vector<Total>& totals, RewriteContext& context) {
  std::vector<Expr> common = totals.front().terms;
  for (const Total& total : totals)
    std::erase_if(common, [&](const Expr& term) { return !has_term(total.terms, term); });
  // A term that can fail stays behind those that only some of the totals have.
  if (std::ranges::any_of(totals, [&](const Total& total) { return total.terms.size() > common.size(); }))
    std::erase_if(common, can_fail);
  Aggregate merged;
  std::vector<Expr> conditions;
  for (Total total : totals) {
    std::erase_if(total.terms, [&](const Expr& term) { return has_term(common, term); });
    const Expr condition = conjunction(total.terms);
    if (!has_term(conditions, condition)) conditions.push_back(condition);
    for (AggregateCall& call : total.calls) {
      // Not by AND, which a source may reorder: the call's own filter is to see no more rows than it did.
      if (!is_true(condition))
        call.filter = call.filter ? case_when({condition, call.filter, boolean(false)}, types::Bool) : condition;
      merged.calls.push_back(std::move(call));
    }
  }
  common.push_back(simplify(disjunction(conditions), context));
  return make_plan(std::move(merged), {filtered(make_plan(scan), conjunction(common))});
}

}  // namespace

Plan with_merged_totals(const JoinGraph& graph, Merging merging, Placer& placer) {
  if (std::ranges::count_if(graph.relations(), is_plain_total) < 2) return nullptr;
  std::vector<JoinGraph::Part> parts;
  Relations merged = 0;
  for (auto& [oid, table] : totals_by_table(graph, placer)) {
    for (const Total& first : table.totals) {
      std::vector<Total> sharing;
      Relations set = 0;
      for (const Total& total : table.totals) {
        if ((total.relation & merged) != 0 || !can_share_a_pass(first, total, merging)) continue;
        sharing.push_back(total);
        set |= total.relation;
      }
      if (sharing.size() < 2) continue;
      merged |= set;
      parts.emplace_back(set,
                         filtered(in_one_pass(table.scan, sharing, placer.context()), graph.condition_within(set)));
    }
  }
  if (parts.empty()) return nullptr;
  for (JoinGraph::Part& part : graph.parts_of(graph.all() & ~merged)) parts.push_back(std::move(part));
  return graph.assemble(std::move(parts));
}

}  // namespace sluice
