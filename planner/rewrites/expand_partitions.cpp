// Before: Join[a.k = b.k](Filter[a.k < 20](a), b)    After: UnionAll(Join(Filter(a1), b1), Join(Filter(a2), b2))
// A partitioned table becomes the union of the partitions that its filter leaves. Joins of tables that are partitioned
// alike, and groups that cannot span partitions, go into each branch.
// Must not fire on: a join that does not equate every partition key; a FULL join; an aggregate without all the keys.

#include <algorithm>
#include <functional>
#include <utility>

#include "algebra/properties.h"
#include "planner/inspection.h"
#include "planner/rewrites/rewrites.h"

namespace sluice {
namespace {

// Of a plan that can be computed partition by partition.
struct Alignment {
  const Partitioning* partitioning;
  std::vector<ColumnSet> keys;  // the columns that hold each key
  std::vector<bool> possible;
};

bool same_layout(const Partitioning& left, const Partitioning& right) {
  const auto same_region = [](const PartitionRegion& mine, const PartitionRegion& theirs) {
    return mine.partition == theirs.partition &&
           std::equal(mine.bounds.begin(), mine.bounds.end(), theirs.bounds.begin(), theirs.bounds.end(),
                      std::mem_fn(&KeyBounds::same_as));
  };
  return std::equal(left.regions.begin(), left.regions.end(), right.regions.begin(), right.regions.end(), same_region);
}

bool is_among(const Expr& expr, const ColumnSet& columns) {
  return expr->kind == ExprKind::Column && columns.contains(expr->index);
}

bool equates(const Expr& condition, const ColumnSet& left, const ColumnSet& right) {
  const std::vector<Expr> terms = conjuncts(condition);
  return std::any_of(terms.begin(), terms.end(), [&](const Expr& term) {
    const std::optional<SplitEquality> equality = split_equality(term, left);
    return equality && is_among(equality->inside, left) && is_among(equality->outside, right);
  });
}

// Follows the keys to the columns that they are assigned to.
void pass_keys(Alignment& alignment, const std::vector<Assignment>& assignments) {
  for (ColumnSet& key : alignment.keys) {
    ColumnSet passed;
    for (const auto& [column, value] : assignments) {
      if (is_among(value, key)) passed.insert(column.id);
    }
    key = std::move(passed);
  }
}

const Scan* partitioned_scan(const Plan& plan) {
  const auto* scan = (plan->as<Filter>() != nullptr ? plan->input() : plan)->as<Scan>();
  return scan != nullptr && scan->table->partitioning ? scan : nullptr;
}

class Expander {
 public:
  explicit Expander(RewriteContext& context) : context_(context) {}

  Plan expand(const Plan& plan) {
    const std::optional<Alignment> alignment = align(plan);
    if (!alignment) return map_inputs(plan, [&](const Plan& input) { return expand(input); });
    SetOp all{SetOpKind::Union, true, plan->output, {}};
    std::vector<Plan> branches;
    for (std::size_t partition = 0; partition < alignment->possible.size(); ++partition) {
      if (!alignment->possible[partition]) continue;
      branches.push_back(branch_for(plan, partition));
      all.input_columns.push_back(branches.back()->output);
    }
    if (branches.empty()) return no_rows(plan->output);
    // drop_empty_inputs turns a union of one into its input.
    return make_plan(std::move(all), std::move(branches));
  }

 private:
  const PartitionChoice& choice_for(const Plan& plan, const Scan& scan) {
    const auto [known, is_new] = choices_.try_emplace(plan.get(), context_.partition_choices.size());
    if (is_new) {
      PartitionFilter filter{
          scan.table, {}, plan->as<Filter>() != nullptr ? plan->as<Filter>()->predicate : boolean(true)};
      for (const int key : scan.table->partitioning->keys) filter.keys.push_back(column_at(scan, key));
      std::vector<bool> possible = filter.possible_partitions({context_.request.session, context_.request.parameters});
      context_.partition_choices.push_back({std::move(filter), std::move(possible)});
    }
    return context_.partition_choices[known->second];
  }

  std::optional<Alignment> align(const Plan& plan) {
    if (const Scan* scan = partitioned_scan(plan)) {
      const PartitionChoice& choice = choice_for(plan, *scan);
      Alignment alignment{scan->table->partitioning.get(), {}, choice.possible};
      for (const std::optional<ColumnId>& key : choice.filter.keys)
        alignment.keys.push_back(key ? ColumnSet{*key} : ColumnSet());
      return alignment;
    }
    if (const auto* join = plan->as<Join>()) return align_join(plan, *join);
    const auto* project = plan->as<Project>();
    const auto* aggregate = plan->as<Aggregate>();
    const bool plain_groups = aggregate != nullptr && aggregate->grouping_sets.empty();
    if (project == nullptr && !plain_groups && plan->as<Filter>() == nullptr) return std::nullopt;
    std::optional<Alignment> alignment = align(plan->input());
    if (!alignment || plan->as<Filter>() != nullptr) return alignment;
    pass_keys(*alignment, plain_groups ? aggregate->keys : project->columns);
    const bool lacks_key =
        std::any_of(alignment->keys.begin(), alignment->keys.end(), [](const ColumnSet& key) { return key.empty(); });
    return plain_groups && lacks_key ? std::nullopt : alignment;
  }

  std::optional<Alignment> align_join(const Plan& plan, const Join& join) {
    if (join.lateral || join.kind == JoinKind::Full) return std::nullopt;
    std::optional<Alignment> left = align(plan->inputs[0]);
    const std::optional<Alignment> right = left ? align(plan->inputs[1]) : std::nullopt;
    if (!left || !right || !same_layout(*left->partitioning, *right->partitioning)) return std::nullopt;
    for (std::size_t key = 0; key < left->keys.size(); ++key) {
      if (!equates(join.condition, left->keys[key], right->keys[key])) return std::nullopt;
      if (join.kind == JoinKind::Inner) left->keys[key].insert(right->keys[key].begin(), right->keys[key].end());
    }
    const bool needs_match = join.kind == JoinKind::Inner || join.kind == JoinKind::Semi;
    for (std::size_t partition = 0; needs_match && partition < left->possible.size(); ++partition) {
      if (!right->possible[partition]) left->possible[partition] = false;
    }
    return left;
  }

  // A copy of the plan that reads one partition of each table.
  Plan branch_for(const Plan& plan, std::size_t partition) {
    std::unordered_map<ColumnId, Column> renamed;
    const Plan copy = copy_plan(without_impossible(plan, partition), context_.columns, renamed);
    return rewrite_upwards(copy, [&](const Plan& node) {
      return node->as<Scan>() != nullptr ? scan_partition(*node->as<Scan>(), partition) : node;
    });
  }

  // The other side of an outer or anti join may have lost the partition.
  Plan without_impossible(const Plan& plan, std::size_t partition) {
    if (const Scan* scan = partitioned_scan(plan))
      return choice_for(plan, *scan).possible[partition] ? plan : no_rows(plan->output);
    return map_inputs(plan, [&](const Plan& input) { return without_impossible(input, partition); });
  }

  Plan scan_partition(const Scan& whole, std::size_t index) {
    const std::shared_ptr<const Partitioning>& partitioning = whole.table->partitioning;
    const Partition& partition = partitioning->partitions[index];
    if (partition.problem) throw SqlError(*partition.problem);
    Scan scan{partition.table, whole.alias, {}, {}, whole.item};
    Project converted;
    for (const Column column : whole.columns) {
      const int position = whole.positions[converted.columns.size()];
      scan.positions.push_back(partition.positions[static_cast<std::size_t>(position)]);
      const TableColumn& own = partition.table->columns[static_cast<std::size_t>(scan.positions.back())];
      scan.columns.push_back(context_.columns.make(own.type, own.name));
      converted.columns.push_back({column, cast(column_ref(scan.columns.back()), column.type)});
      const auto key = std::find(partitioning->keys.begin(), partitioning->keys.end(), position);
      if (key != partitioning->keys.end() && compares_as(own.type, column.type)) {
        context_.partition_keys.emplace(
            scan.columns.back().id,
            PartitionKey{partitioning, index, static_cast<std::size_t>(key - partitioning->keys.begin())});
      }
    }
    return make_plan(std::move(converted), {make_plan(std::move(scan))});
  }

  RewriteContext& context_;
  std::unordered_map<const PlanNode*, std::size_t> choices_;  // positions in the context's
};

}  // namespace

Plan expand_partitions(const Plan& plan, RewriteContext& context) {
  if (!contains_node(plan, [](const Plan& node) { return partitioned_scan(node) != nullptr; })) return plan;
  Plan result = Expander(context).expand(plan);
  for (const auto pass : {drop_empty_inputs, pull_up_projections, simplify_expressions, push_filters, unwrap_casts}) {
    result = pass(result, context);
  }
  return result;
}

}  // namespace sluice
