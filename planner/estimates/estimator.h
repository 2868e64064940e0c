#pragma once

#include <memory>
#include <unordered_map>

#include "planner/estimates/estimate.h"
#include "planner/misestimate.h"

namespace sluice {

class JoinGraph;

// Estimates the rows and columns of logical plans, each once.
class Estimator {
 public:
  Estimator(const Bindings& bindings, bool uses_samples, std::span<const RowsSeen> rows_seen);
  ~Estimator();

  const Estimate& of(const Plan& plan);
  // For a plan that is_join_region().
  const JoinGraph& graph_of(const Plan& plan);

  // Gives the estimate of what a plan cannot tell: a Shipped node, a dependent join's keys.
  void declare(const Plan& plan, Estimate estimate) { estimates_.insert_or_assign(plan, std::move(estimate)); }

  void declare_feed(std::uint32_t handle, FeedEstimate feed) { context_.feeds[handle] = feed; }

  const EstimationContext& context() const { return context_; }

 private:
  Estimate compute(const Plan& plan);
  const RowsSeen* seen_of(const Scan* scan) const;
  Estimate of_scan(const Scan& scan) const;
  Estimate of_filtered(const Plan& input, const Expr& predicate);
  Estimate of_filter(const Estimate& input, const Expr& predicate) const;
  Estimate of_join(const Plan& plan, const Join& join);
  Estimate of_aggregate(const Estimate& input, const Aggregate& aggregate) const;
  Estimate of_set(const Plan& plan, const SetOp& set);
  static Estimate of_values(const Values& values);
  Estimate of_project(const Estimate& input, const Project& project) const;
  Estimate of_with(const Plan& plan, const With& with);
  Estimate of_recursion(const Plan& plan, const Recursion& recursion);
  Estimate of_shared_scan(const SharedScan& scan);

  EstimationContext context_;
  std::span<const RowsSeen> rows_seen_;
  std::unordered_map<Plan, Estimate> estimates_;
  std::unordered_map<Plan, std::unique_ptr<JoinGraph>> graphs_;
  std::unordered_map<std::uint32_t, Estimate> shared_;
};

Estimate estimate_scan(const Scan& scan);

}  // namespace sluice
