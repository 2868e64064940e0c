#pragma once

#include <functional>
#include <limits>
#include <map>
#include <set>

#include "planner/estimates/estimator.h"
#include "planner/estimates/source_work.h"
#include "planner/inspection.h"
#include "planner/placement/steering.h"
#include "planner/rewrites/rewrites.h"

namespace sluice {

// One way to have a plan's rows in the gateway. Only the winner is built.
struct Option {
  double cost = std::numeric_limits<double>::infinity();  // microseconds
  std::function<Step()> build = nullptr;

  bool exists() const { return build != nullptr; }
};

// A way to have a plan's rows at a source, where the operators above it may run too.
struct Remote {
  std::shared_ptr<const Source> source;
  Plan fragment;
  std::vector<Expr> residual = {};  // filters that the gateway must still apply
  std::vector<NotPushed> reasons = {};
  std::vector<Option> shipped = {};
};

// Where a plan runs is a property, like its order: the best option in the gateway is kept, and each at a source.
struct Placement {
  Option local;
  std::vector<Remote> remotes = {};
};

// Turns a rewritten logical plan into the cheapest physical one.
class Placer {
 public:
  Placer(RewriteContext& context, Steering steering);

  // The steps give at least those of `needed` that the plan has.
  const Placement& place(const Plan& plan, const ColumnSet& needed);

  // fetch.cpp
  // Does not exist if the source refuses the fragment; `refusal` then says why.
  Option fetch(const Remote& remote, const ColumnSet& needed, std::string* refusal = nullptr);
  double query_cost(const Source& source) const;
  static double transfer_cost(const Source& source, double rows, double columns, double bytes);
  double keys_per_query(const Source& source) const;
  // Moves the terms that the source can apply into its fragment, and the others into its residual.
  Remote with_filter(Remote remote, const std::vector<Expr>& terms);
  Verdict check(const Expr& predicate, std::span<const Plan> inputs, const Source& source) const;
  TranslationResult translate_for(const Plan& fragment, const Source& source) const;

  // steps.cpp
  // `cost` is that of the step with its inputs.
  Step make_step(PhysicalOperator op, std::vector<Step> inputs, std::vector<Column> output, const Estimate& estimate,
                 double cost, std::vector<NotPushed> reasons = {});
  Step filter_step(Step input, const std::vector<Expr>& terms, const Estimate& estimate,
                   std::vector<NotPushed> reasons = {});

  // join_steps.cpp
  struct JoinInputs {
    double left_rows;
    double right_rows;
    double result_rows;
    bool has_keys;
    bool is_dependent;
  };
  // Whether a join had better stream two inputs that arrive in order than hold one of them.
  bool prefers_merging(double smaller_bytes) const;
  JoinMethod join_method(const JoinInputs& inputs) const;
  double join_cost(const JoinInputs& inputs) const;
  // For the caller to amend, and then to make a step of with finished().
  PhysicalNode join_node(const Join& join, Step left, Step right, const ColumnSet& needed, const Estimate& estimate,
                         double cost, bool is_dependent = false);

  // Source scans that are read through SharedScans, by handle, and the step with their definitions on top.
  using Hoisted = std::vector<std::pair<std::uint32_t, Step>>;
  Step under_hoisted(Step step, const Hoisted& scans);

  // The whole physical plan.
  Step build(const Plan& plan);

  RewriteContext& context() { return context_; }
  const Steering& steering() const { return steering_; }
  Estimator& estimator() { return estimator_; }
  SourceWork& work() { return work_; }
  std::uint32_t step_count() const { return step_count_; }
  bool is_feed_used(std::uint32_t handle) const { return used_feeds_.contains(handle); }

 private:
  Placement compute(const Plan& plan, const ColumnSet& needed);
  void consider(const Plan& alternative, const ColumnSet& needed, Placement& placement);
  Placement place_scan(const Plan& plan, const ColumnSet& needed);
  Placement place_filter(const Plan& plan, const Filter& filter, const ColumnSet& needed);
  Placement place_aggregate(const Plan& plan, const ColumnSet& needed);
  Placement place_limit(const Plan& plan, const ColumnSet& needed);
  Placement place_region(const Plan& plan, const ColumnSet& needed);
  Placement place_operator(const Plan& plan, const ColumnSet& needed);
  std::vector<Remote> remote_operators(const Plan& plan, const std::vector<const Placement*>& inputs);
  Option local_operator(const Plan& plan, const std::vector<const Placement*>& inputs, const ColumnSet& needed,
                        std::vector<NotPushed> reasons);
  double operator_cost(const Plan& plan, const std::vector<const Placement*>& inputs);
  std::vector<Step> build_inputs(const Plan& plan, const std::vector<const Placement*>& inputs, Hoisted& scans);
  Step operator_step(const Plan& plan, const std::vector<const Placement*>& inputs, double cost,
                     std::vector<NotPushed> reasons);
  Option local_join(const Plan& plan, const Option& left, const Option& right, const ColumnSet& needed,
                    std::vector<NotPushed> reasons);
  SourceScan make_scan(const Remote& remote, std::shared_ptr<const Translation> translation, double cost);
  void prefer_source(Option& local, const Option& fetched) const;
  KeyUse plan_key_use(const Remote& remote, const Expr& filter, double source_cost);
  // A source scan that is the same on each run of a repeated input is made once, above the step that repeats it.
  Step build_repeated(const Option& option, Hoisted& scans);
  Step hoisted(Step scan);

  Step row_by_row_step(const Plan& plan, const Option& left, const Option& right, const ColumnSet& needed, double cost);

  RewriteContext& context_;
  Steering steering_;
  Estimator estimator_;
  SourceWork work_;
  std::map<std::pair<Plan, ColumnSet>, Placement> placed_;
  std::set<Plan> alternatives_;  // aggregates and limits that were made as alternatives, and get none themselves
  std::vector<Step> comparable_scans_;
  std::set<std::uint32_t> used_feeds_;
  Hoisted* hoisted_ = nullptr;
  bool stops_early_ = false;  // the steps being built are below a limit, with nothing between that reads all rows
  std::uint32_t step_count_ = 0;
};

// The Sort of a Limit that needs only its first rows, or null.
const Sort* top_n_order(const Plan& plan);

inline Step finished(PhysicalNode node) { return std::make_shared<const PhysicalNode>(std::move(node)); }

}  // namespace sluice
