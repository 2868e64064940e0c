#include "planner/estimates/index_path.h"

#include <algorithm>

#include "planner/inspection.h"

namespace sluice {
namespace {

// Goes through an index's columns, and works out how often it is entered and what share of the table it gives.
class IndexSearch {
 public:
  IndexSearch(const Estimate& table, const EstimationContext& context) : table_(table), context_(context) {}

  bool use_equality(ColumnId id, const std::vector<Expr>& terms) {
    for (const Expr& term : terms) {
      if (!lists_values(term) || !compares_with_given(term, id)) continue;
      entries_ *= static_cast<double>(term->arguments.size() - 1);
      share_ *= selectivity(term, table_, context_);
      return true;
    }
    return false;
  }

  bool use_probe(ColumnId id, const std::vector<Probe>& probes) {
    for (const Probe& probe : probes) {
      if (probe_ != nullptr && probe_ != &probe) continue;
      if (std::ranges::none_of(probe.keys, [&](const Expr& key) { return is_column(key, id); })) continue;
      probe_ = &probe;
      share_per_key_ /= table_.columns.at(id).domain;
      ++probed_columns_;
      return true;
    }
    return false;
  }

  bool use_range(ColumnId id, std::vector<Expr> terms) {
    std::erase_if(terms, [&](const Expr& term) {
      return term->kind != ExprKind::Compare || term->op == CompareOp::NotEqual || !compares_with_given(term, id);
    });
    share_ *= selectivity(conjunction(terms), table_, context_);
    return !terms.empty();
  }

  double entries() const { return probe_ != nullptr ? entries_ * probe_->size.keys : entries_; }

  double share() const {
    if (probe_ == nullptr) return share_;
    const bool uses_whole_keys = probed_columns_ == probe_->keys.size();
    return share_ * (uses_whole_keys ? probe_->size.selectivity : std::min(probe_->size.keys * share_per_key_, 1.0));
  }

 private:
  bool compares_with_given(const Expr& term, ColumnId id) const {
    return is_column(term->arguments[0], id) && !table_.is_read_by(term->arguments[1]);
  }

  const Estimate& table_;
  const EstimationContext& context_;
  double entries_ = 1;
  double share_ = 1;
  const Probe* probe_ = nullptr;
  double share_per_key_ = 1;
  std::size_t probed_columns_ = 0;
};

}  // namespace

double IndexPath::search_cost(const std::vector<Expr>& terms, const std::vector<Probe>& probes, double row_cost,
                              const EstimationContext& context) const {
  IndexSearch search(table_, context);
  bool is_used = false;
  for (const int position : index_.columns) {
    const auto id = column_at(scan_, position);
    if (id && (search.use_equality(*id, terms) || search.use_probe(*id, probes))) {
      is_used = true;
      continue;
    }
    is_used = (id && index_.ordered && search.use_range(*id, terms)) || is_used;
    break;
  }
  if (!is_used) return kInfiniteCost;
  return search.entries() * costs_.index_probe + table_.rows * search.share() * (row_cost + fetch_cost());
}

double IndexPath::fetch_cost() const {
  const auto holds = [&](int position) {
    return std::ranges::any_of(scan_.table->indexes, [&](const Index& other) {
      return (&other == &index_ || other.clustered) && std::ranges::count(other.columns, position) > 0;
    });
  };
  if (index_.clustered || std::ranges::all_of(scan_.positions, holds)) return costs_.scan_row;
  const ColumnStatistics* leading = table_.columns.at(*column_at(scan_, index_.columns[0])).statistics;
  const double correlation = leading != nullptr ? leading->correlation.value_or(0) : 0;
  return costs_.index_row + (costs_.scan_row - costs_.index_row) * correlation * correlation;
}

}  // namespace sluice
