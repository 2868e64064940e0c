#pragma once

#include <optional>

#include "planner/rewrites/rewrites.h"

namespace sluice {

// A correlated plan, as Filter[predicates](plan) with a `plan` that is not correlated.
struct Unnested {
  Plan plan;
  std::vector<Expr> predicates = {};
  // From each outer column to its copy in `plan`, once that has been joined to the domain.
  Substitution domain = {};
};

// Lifts the references to one outer input out of a plan. Where a predicate cannot be lifted over an operator, the
// operator's input is joined to the *domain*: the distinct values of the outer columns.
class Unnester {
 public:
  Unnester(Plan outer, std::vector<Column> correlated, RewriteContext& context);

  std::optional<Unnested> unnest(const Plan& plan);

  // Joins the outer input to an aggregate without keys, which gives a row for every outer row.
  std::optional<Plan> join_total(const Plan& aggregate);

  // What must be joined in place of the outer input, and the wrapping of the finished join that goes with it.
  Plan outer() const;
  Plan finish(const Plan& join) const;

 private:
  bool is_correlated(const Expr& expr) const;
  bool is_correlated(const Plan& plan) const;

  Unnested domain();
  void bind_to_domain(Unnested& input);
  std::vector<Column> partition(Unnested& input);
  Plan join_groups(const Plan& rows, const Substitution& outer_columns, const Aggregate& total, Unnested groups);

  std::optional<Unnested> unnest_unary(const Plan& plan);
  std::optional<Unnested> unnest_join(const Plan& plan, Join join);
  std::optional<Unnested> unnest_set(const Plan& plan, SetOp set);
  std::optional<Unnested> unnest_limit(const Plan& plan, const Limit& limit);
  std::optional<Unnested> unnest_distinct(const Plan& plan, DistinctOn distinct);
  std::optional<Unnested> group(const Plan& plan);

  Plan outer_;
  std::vector<Column> correlated_;
  ColumnSet correlated_ids_;
  RewriteContext& context_;
  std::optional<std::uint32_t> handle_;  // under which the outer input is shared with the domain
  std::unordered_map<ColumnId, Column> shared_columns_;
  Plan shared_;
};

}  // namespace sluice
