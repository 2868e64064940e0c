#include "gateway/query/plan_report.h"

#include <absl/strings/str_join.h>

#include "algebra/evaluator.h"
#include "gateway/session/session.h"

namespace sluice {
namespace {

void add_operator_notes(const PhysicalNode& node, std::vector<std::string>& cells) {
  for (const std::string& note : notes_on(node)) cells.insert(cells.end(), {"operator", note});
  for (const Step& input : node.inputs) add_operator_notes(*input, cells);
}

std::vector<std::string> annotation_cells(const PlanReport& report) {
  const PhysicalPlan& plan = *report.plan;
  std::vector<std::string> cells;
  for (const HintOutcome& hint : hint_outcomes(plan, report.refused_hints)) {
    cells.insert(cells.end(),
                 {"hint", hint.text + (hint.problem.empty() ? " was used" : " was not used: " + hint.problem)});
  }
  if (report.secrecy == Secrecy::Tables) return cells;
  for (const std::string& warning : plan.warnings) {
    if (report.secrecy == Secrecy::None) cells.insert(cells.end(), {"statistics", warning});
  }
  for (const std::string& note : plan.notes) cells.insert(cells.end(), {"plan", note});
  if (report.from_result_cache) cells.insert(cells.end(), {"cache", "the rows came from the result cache"});
  add_operator_notes(*plan.root, cells);
  return cells;
}

}  // namespace

void PlanReport::planned(std::shared_ptr<const PhysicalPlan> made, std::span<const HintOutcome> refused) {
  plan = std::move(made);
  profile.clear();
  refused_hints.assign(refused.begin(), refused.end());
}

std::string PlanReport::describe(ExplainFormat format, const EvalContext& context, Secrecy hidden) const {
  if (!plan) return {};
  const Bindings bindings = {context, parameters};
  ExplainRequest request = {bindings, format};
  if (!profile.empty()) request.profile = &profile;
  request.timing = timed;
  request.secrecy = hidden;
  request.refused_hints = refused_hints;
  try {
    return absl::StrJoin(explain(*plan, request), "\n");
  } catch (const SqlError& error) {
    // The values in a source's SQL are computed for the occasion, and may be what the query failed on.
    return fmt::format("The plan cannot be shown: {}", error.what());
  }
}

ResultColumns plan_report_columns(std::string_view name) {
  if (name == "plan") return named_columns({"plan_text", "plan_xml", "debug_log"});
  return name == "annotations" ? named_columns({"category", "annotation"}) : nullptr;
}

Outcome show_plan_report(std::string_view name, Request& request) {
  const std::shared_ptr<const PlanReport> report = request.session().plan_report();
  std::vector<std::string> cells;
  if (report && name == "plan") {
    request.scope();  // a plan may print the names of tables and types
    cells = {report->describe(ExplainFormat::Text, request.evaluation(), report->secrecy),
             report->describe(ExplainFormat::Xml, request.evaluation(), report->secrecy),
             report->secrecy == Secrecy::None ? absl::StrJoin(report->debug_log, "\n") : ""};
  } else if (report && report->plan) {
    cells = annotation_cells(*report);
  }
  return text_outcome("SHOW", plan_report_columns(name), cells);
}

}  // namespace sluice
