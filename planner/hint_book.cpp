#include "planner/hint_book.h"

#include "planner/inspection.h"

namespace sluice {
namespace {

const char* reason_unused(HintKind kind) {
  switch (kind) {
    case HintKind::JoinOrder:
    case HintKind::Preserve: return "its tables cannot be joined in that order, or are not joined with each other";
    case HintKind::Replicated:
    case HintKind::Partitioned: return "the plan has no such join in the gateway";
    case HintKind::MakeDependent: return "no equality joins the item to keys that its source can take";
    case HintKind::MakeIndependent:
    case HintKind::DependentJoin: return "no equality joins it to a table whose source can take its keys";
    case HintKind::Optional: return "a column of the item is needed";
    case HintKind::NoUnnest: return "the subquery is not correlated";
    case HintKind::MergeJoin: return "no equality joins the subquery to its query";
    default: return "the item is not joined";
  }
}

}  // namespace

Tables tables_of(const Plan& plan) {
  Tables tables;
  for (const Scan* scan : scans_of(plan)) tables.insert(scan->item);
  return tables;
}

HintBook::HintBook(const std::vector<Hint>& hints) : hints_(hints) {
  for (const Hint& hint : hints) {
    if (hint.problem.empty() && !hint.targets.empty()) applicable_.push_back(&hint);
  }
}

const Hint* HintBook::find(HintKind kind, const Plan& plan) const {
  for (const Hint* hint : applicable_) {
    const auto& tables = hint->targets[0].tables;
    if (hint->kind == kind && Tables(tables.begin(), tables.end()) == tables_of(plan)) return hint;
  }
  return nullptr;
}

std::vector<HintOutcome> HintBook::outcomes() const {
  std::vector<HintOutcome> outcomes;
  for (const Hint& hint : hints_) {
    if (hint.text.empty()) continue;  // it is from the definition of a view
    const bool is_used = used_.contains(&hint) || hint.kind == HintKind::Set || hint.kind == HintKind::Cache ||
                         hint.kind == HintKind::NoCache;
    outcomes.push_back({hint.text, !hint.problem.empty() || is_used ? hint.problem : reason_unused(hint.kind)});
  }
  return outcomes;
}

}  // namespace sluice
