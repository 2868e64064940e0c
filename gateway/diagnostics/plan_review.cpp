#include "gateway/diagnostics/plan_review.h"

#include <algorithm>
#include <utility>

#include "core/text/utf8.h"
#include "planner/explain/explain.h"

namespace sluice {
namespace {

// An estimate that is off by less, or that is about fewer rows, seldom changes a plan.
constexpr double kFarOff = 10;
constexpr double kManyRows = 1000;
constexpr std::size_t kMostNotes = 10;
constexpr std::size_t kMostOperators = 200;
constexpr std::size_t kKeptTextBytes = 1024;

void add_operators(const PhysicalPlan& plan, const PhysicalNode& node, std::optional<std::uint32_t> parent,
                   const RunProfile& profile, std::vector<OperatorFacts>& operators) {
  if (operators.size() == kMostOperators) return;
  const auto* scan = node.as<SourceScan>();
  NodeOutline outline = outline_of(plan, node);
  NodeProfile ran = profile[node.id];
  ran.first_sql = std::string(clip_to_bytes(ran.first_sql, kKeptTextBytes));
  operators.push_back({node.id, parent, std::move(outline.title),
                       std::string(clip_to_bytes(outline.details, kKeptTextBytes)),
                       scan != nullptr ? scan->source->name : "", node.rows, std::move(ran)});
  for (const Step& input : node.inputs) add_operators(plan, *input, node.id, profile, operators);
}

class Reviewer {
 public:
  Reviewer(const PhysicalPlan& plan, const RunProfile& profile, PlanReview& review)
      : plan_(plan), profile_(profile), review_(review) {}

  // Says whether an estimate at or below `node` is far off. The errors above such a node follow from its own.
  bool review(const PhysicalNode& node, bool ran_to_end) {
    const NodeProfile& ran = profile_[node.id];
    bool inherited = false;
    std::uint64_t rows_in = 0;
    for (const Step& input : node.inputs) {
      inherited = review(*input, ran_to_end && node.as<Limit>() == nullptr) || inherited;
      rows_in += profile_[input->id].rows;
    }
    review_.has_join = review_.has_join || node.as<JoinStep>() != nullptr;
    review_.spilled_bytes += ran.spilled_bytes;
    if (const auto* scan = node.as<SourceScan>()) {
      review_.rows_fetched += ran.rows;
      review_.source_wait_ms[scan->source->name] += ran.wait_ms / std::max(ran.workers, 1U);
      for (const IndexAdvice& advice : index_advice(scan->fragment)) {
        review_.index_advice[scan->source->name].push_back(advice);
      }
    }
    const std::string title = node.not_pushed.empty() ? "" : outline_of(plan_, node).title;
    for (const NotPushed& work : node.not_pushed) {
      review_.not_pushed.push_back(
          {title, std::string(clip_to_bytes(work.text(), kKeptTextBytes)), work.obstacle.empty(), rows_in, ran.rows});
    }
    return inherited || judge_estimate(node, ran, ran_to_end);
  }

 private:
  bool judge_estimate(const PhysicalNode& node, const NodeProfile& ran, bool ran_to_end) {
    if (ran.loops == 0) return false;
    const auto* scan = node.as<SourceScan>();
    PlanReview::Misestimate miss = {"", scan != nullptr ? scan->source->name : "", node.rows,
                                    static_cast<double>(ran.rows) / static_cast<double>(ran.loops), node.guessed};
    if (miss.factor() < kFarOff || std::max(miss.actual, miss.estimated) < kManyRows) return false;
    if (miss.actual < miss.estimated && !ran_to_end) return false;
    miss.node = outline_of(plan_, node).title;
    if (!review_.worst_estimate || miss.factor() > review_.worst_estimate->factor()) review_.worst_estimate = miss;
    return true;
  }

  const PhysicalPlan& plan_;
  const RunProfile& profile_;
  PlanReview& review_;
};

}  // namespace

double PlanReview::Misestimate::factor() const {
  return std::max(actual, estimated) / std::max(std::min(actual, estimated), 1.0);
}

PlanReview review_plan(const PhysicalPlan& plan, const RunProfile& profile, bool complete) {
  PlanReview review;
  Reviewer(plan, profile, review).review(*plan.root, complete);
  std::stable_sort(review.not_pushed.begin(), review.not_pushed.end(),
                   [](const auto& one, const auto& other) { return one.rows_in > other.rows_in; });
  review.not_pushed.resize(std::min(review.not_pushed.size(), kMostNotes));
  review.warnings = plan.warnings;
  review.warnings.resize(std::min(review.warnings.size(), kMostNotes));
  review.operators = operators_of(plan, profile);
  return review;
}

std::vector<OperatorFacts> operators_of(const PhysicalPlan& plan, const RunProfile& profile) {
  std::vector<OperatorFacts> operators;
  add_operators(plan, *plan.root, std::nullopt, profile, operators);
  return operators;
}

}  // namespace sluice
