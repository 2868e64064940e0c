#include "gateway/session/plan_report.h"

#include <absl/strings/str_join.h>

#include "algebra/evaluator.h"
#include "gateway/session/session.h"
#include "gateway/session/statements.h"

namespace sluice {
namespace {

void add_operator_notes(const PhysicalNode& node, std::vector<std::string>& cells) {
  for (const std::string& note : node.notes) cells.insert(cells.end(), {"operator", note});
  for (const Step& input : node.inputs) add_operator_notes(*input, cells);
}

std::vector<std::string> annotation_cells(const PhysicalPlan& plan) {
  std::vector<std::string> cells;
  for (const HintOutcome& hint : plan.hints) {
    cells.insert(cells.end(),
                 {"hint", hint.text + (hint.problem.empty() ? " was used" : " was not used: " + hint.problem)});
  }
  for (const std::string& warning : plan.warnings) cells.insert(cells.end(), {"statistics", warning});
  for (const std::string& note : plan.notes) cells.insert(cells.end(), {"plan", note});
  add_operator_notes(*plan.root, cells);
  return cells;
}

}  // namespace

std::string PlanReport::describe(ExplainFormat format, const EvalContext& context) const {
  if (!plan) return {};
  const Bindings bindings = {context, parameters};
  ExplainRequest request = {bindings, format};
  if (!profile.empty()) request.profile = &profile;
  return absl::StrJoin(explain(*plan, request), "\n");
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
    cells = {report->describe(ExplainFormat::Text, request.evaluation()),
             report->describe(ExplainFormat::Xml, request.evaluation()), absl::StrJoin(report->debug_log, "\n")};
  } else if (report && report->plan) {
    cells = annotation_cells(*report->plan);
  }
  return text_outcome("SHOW", plan_report_columns(name), cells);
}

}  // namespace sluice
