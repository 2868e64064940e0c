#include "gateway/diagnostics/plan_review.h"

#include <algorithm>
#include <string_view>

namespace sluice {
namespace {

// An estimate that is off by less, or that is about fewer rows, seldom changes a plan.
constexpr double kFarOff = 10;
constexpr double kManyRows = 1000;
constexpr std::size_t kMostNotes = 10;

void visit_from(const PhysicalNode& node, const PhysicalNode* parent, const NodeVisitor& visit) {
  visit(node, parent);
  for (const Step& input : node.inputs) visit_from(*input, &node, visit);
}

class Reviewer {
 public:
  Reviewer(const RunProfile& profile, PlanReview& review) : profile_(profile), review_(review) {}

  // Says whether an estimate at or below `node` is far off. The errors above such a node follow from its own.
  bool review(const PhysicalNode& node, bool ran_to_end) {
    const NodeProfile& ran = profile_[node.id];
    bool inherited = false;
    std::uint64_t rows_in = 0;
    for (const Step& input : node.inputs) {
      inherited = review(*input, ran_to_end && node.as<Limit>() == nullptr) || inherited;
      rows_in += profile_[input->id].rows;
    }
    review_.spilled_bytes += ran.spilled_bytes;
    if (const auto* scan = node.as<SourceScan>()) {
      review_.rows_fetched += ran.rows;
      review_.source_wait_ms[scan->source->name] += ran.wait_ms / std::max(ran.workers, 1U);
    }
    for (const std::string& note : node.notes) {
      const bool says_why_local =
          note.starts_with("Not pushed to ") || note.find(" was not pushed to ") != std::string::npos;
      if (says_why_local) review_.not_pushed.push_back({node_title(node), note, rows_in, ran.rows});
    }
    return inherited || judge_estimate(node, ran, ran_to_end);
  }

 private:
  bool judge_estimate(const PhysicalNode& node, const NodeProfile& ran, bool ran_to_end) {
    if (ran.loops == 0) return false;
    const auto* scan = node.as<SourceScan>();
    const PlanReview::Misestimate miss = {node_title(node), scan != nullptr ? scan->source->name : "", node.rows,
                                          static_cast<double>(ran.rows) / static_cast<double>(ran.loops), node.guessed};
    if (miss.factor() < kFarOff || std::max(miss.actual, miss.estimated) < kManyRows) return false;
    if (miss.actual < miss.estimated && !ran_to_end) return false;
    if (!review_.worst_estimate || miss.factor() > review_.worst_estimate->factor()) review_.worst_estimate = miss;
    return true;
  }

  const RunProfile& profile_;
  PlanReview& review_;
};

}  // namespace

double PlanReview::Misestimate::factor() const {
  return std::max(actual, estimated) / std::max(std::min(actual, estimated), 1.0);
}

PlanReview review_plan(const PhysicalPlan& plan, const RunProfile& profile, bool complete) {
  PlanReview review;
  Reviewer(profile, review).review(*plan.root, complete);
  std::stable_sort(review.not_pushed.begin(), review.not_pushed.end(),
                   [](const auto& one, const auto& other) { return one.rows_in > other.rows_in; });
  review.not_pushed.resize(std::min(review.not_pushed.size(), kMostNotes));
  review.warnings = plan.warnings;
  review.warnings.resize(std::min(review.warnings.size(), kMostNotes));
  return review;
}

std::string node_title(const PhysicalNode& node) {
  static constexpr std::string_view kTitles[] = {
      "Source Scan", "Seq Scan", "Values", "Filter", "Project",    "Join", "Aggregate",   "WindowAgg",      "Sort",
      "Top-N",       "Limit",    "Unique", "SetOp",  "ProjectSet", "With", "Shared Scan", "Recursive Union"};
  static_assert(std::size(kTitles) == std::variant_size_v<PhysicalOperator>);
  const std::string title(kTitles[node.op.index()]);
  const auto* scan = node.as<SourceScan>();
  return scan != nullptr ? title + " on " + scan->source->name : title;
}

void for_each_node(const PhysicalPlan& plan, const NodeVisitor& visit) { visit_from(*plan.root, nullptr, visit); }

}  // namespace sluice
