#include "planner/explain/document.h"

#include <algorithm>
#include <cmath>

#include "algebra/describe.h"
#include "functions/function.h"
#include "planner/estimates/sizes.h"
#include "planner/explain/index_advice.h"

namespace sluice {
namespace {

using Json = nlohmann::ordered_json;

double rounded(double value, double unit) { return std::round(value / unit) / (1 / unit); }

Json source_scan_head(const SourceScan& scan) { return {{"Node Type", "Source Scan"}, {"Source", scan.source->name}}; }

class Describer {
 public:
  Describer(const PhysicalPlan& plan, const ExplainRequest& request) : columns_(plan.columns), request_(request) {}

  Json node(const Step& step) const {
    Json head = {{"Node Type", ""}};
    Json details = Json::object();
    std::visit([&](const auto& op) { add(op, head, details); }, step->op);
    const bool shows_figures = request_.secrecy == Secrecy::None;
    if (request_.costs && shows_figures) add_estimates(*step, head);
    if (request_.profile != nullptr && shows_figures) add_actuals((*request_.profile)[step->id], head, details);
    if (request_.verbose) head["Output"] = list(step->output);
    head.update(details);
    if (const std::vector<std::string> notes = notes_on(*step); !notes.empty()) head["Notes"] = notes;
    for (const Step& input : step->inputs) head["Plans"].push_back(node(input));
    return head;
  }

  Json outline(const PhysicalNode& step) const {
    Json head = Json::object();
    Json details = Json::object();
    std::visit([&](const auto& op) { add(op, head, details); }, step.op);
    head.update(details);
    return head;
  }

 private:
  std::string text(const Expr& expr) const { return describe(expr, columns_); }
  std::string text(const SortKey& key) const { return describe(key, columns_); }
  std::string text(const AggregateCall& call) const { return describe(call, columns_); }
  std::string text(Column column) const { return columns_.name_of(column.id); }
  std::string text(const Assignment& item) const { return text(item.value); }
  std::string text(const WindowCall& call) const { return describe(*call.function, call.arguments, columns_); }
  std::string text(const SetCall& call) const { return describe(*call.function, call.arguments, columns_); }
  template <class Item>
  Json list(const std::vector<Item>& items) const {
    Json texts = Json::array();
    for (const Item& item : items) texts.push_back(text(item));
    return texts;
  }

  static void add_estimates(const PhysicalNode& step, Json& head) {
    head.update({{"Startup Cost", 0.0},
                 {"Total Cost", rounded(step.cost / 1000, 0.01)},
                 {"Plan Rows", std::llround(std::min(step.rows, 1e18))},
                 {"Plan Width", std::llround(default_width(step.output))}});
    if (step.guessed) head["Guessed"] = true;
  }

  void add_actuals(const NodeProfile& run, Json& head, Json& details) const {
    const auto loops = static_cast<double>(std::max<std::uint64_t>(run.loops, 1));
    if (request_.timing) {
      head.update({{"Actual Startup Time", rounded(run.first_row_ms / loops, 0.001)},
                   {"Actual Total Time", rounded(run.total_ms / loops, 0.001)}});
    }
    head.update({{"Actual Rows", std::llround(static_cast<double>(run.rows) / loops)}, {"Actual Loops", run.loops}});
    if (!run.strategy.empty()) details["Strategy Used"] = run.strategy;
    if (run.queries != 0) details.update({{"Source Queries", run.queries}, {"Source Bytes", run.bytes}});
    if (run.keys_sent != 0) details["Keys Sent"] = run.keys_sent;
    if (request_.verbose && !run.first_sql.empty()) details["First SQL Sent"] = run.first_sql;
    if (run.workers > 1) details["Workers"] = run.workers;
    if (run.worker_rows.size() > 1) details["Rows Per Worker"] = run.worker_rows;
    if (run.loops != 0) details["Batches"] = run.batches;
    if (request_.timing && run.loops != 0) details["Own Time"] = rounded(run.own_ms, 0.001);
    if (request_.timing && run.wait_ms > 0) details["Wait Time"] = rounded(run.wait_ms, 0.001);
    if (run.peak_memory != 0) details["Peak Memory Usage"] = (run.peak_memory + 1023) / 1024;
    if (run.spilled_bytes != 0) details["Disk Usage"] = (run.spilled_bytes + 1023) / 1024;
  }

  void add(const SourceScan& scan, Json& head, Json& details) const {
    head.update(source_scan_head(scan));
    details["Source SQL"] = scan.translation->describe(request_.bindings);
    if (scan.pages != 0 && request_.secrecy == Secrecy::None) details["Parallel Pages"] = scan.pages;
  }
  static void add(const Scan& scan, Json& head, Json& /*details*/) {
    head.update({{"Node Type", "Seq Scan"}, {"Relation Name", scan.table->name}});
  }
  static void add(const Values& values, Json& head, Json& /*details*/) {
    head["Node Type"] = values.rows.size() > 1 ? "Values Scan" : "Result";
  }
  void add(const Filter& filter, Json& head, Json& details) const {
    head["Node Type"] = "Filter";
    details["Filter"] = text(filter.predicate);
  }
  void add(const Project& project, Json& head, Json& details) const {
    head["Node Type"] = "Project";
    details["Columns"] = list(project.columns);
  }
  void add(const JoinStep& join, Json& head, Json& details) const {
    constexpr const char* kMethods[] = {"Hash Join", "Sort Join", "Nested Loop", "Row By Row Join"};
    head.update({{"Node Type", join.feeds.empty() ? kMethods[static_cast<int>(join.method)] : "Dependent Join"},
                 {"Join Type", name_of(join.kind)}});
    std::vector<Expr> equalities;
    for (const JoinKey& key : join.keys)
      equalities.push_back(
          comparison(key.nulls_match ? CompareOp::NotDistinct : CompareOp::Equal, key.left, key.right));
    if (!equalities.empty())
      details[join.method == JoinMethod::Sort ? "Merge Cond" : "Hash Cond"] = text(conjunction(equalities));
    if (join.residual) details["Join Filter"] = text(join.residual);
    if (join.mark_test) details["Mark Test"] = text(join.mark_test);
    for (const KeyFeed& feed : join.feeds) details[fmt::format("Keys {}", feed.handle)] = list(feed.keys);
    if (join.distribution != JoinStep::Distribution::Any) {
      details["Distribution"] = join.distribution == JoinStep::Distribution::Replicated ? "replicated" : "partitioned";
    }
    if (join.method == JoinMethod::Hash) details["Build Side"] = join.build_left ? "left" : "right";
  }
  void add(const Aggregate& aggregate, Json& head, Json& details) const {
    head["Node Type"] = "Aggregate";
    if (!aggregate.keys.empty()) details["Group Key"] = list(aggregate.keys);
    if (!aggregate.grouping_sets.empty()) details["Grouping Sets"] = aggregate.grouping_sets.size();
    if (!aggregate.calls.empty()) details["Aggregates"] = list(aggregate.calls);
  }
  void add(const Window& window, Json& head, Json& details) const {
    head["Node Type"] = "WindowAgg";
    if (!window.partition.empty()) details["Partition Key"] = list(window.partition);
    if (!window.order.empty()) details["Sort Key"] = list(window.order);
    details["Functions"] = list(window.calls);
  }
  void add(const Sort& sort, Json& head, Json& details) const {
    head["Node Type"] = "Sort";
    details["Sort Key"] = list(sort.keys);
  }
  void add(const TopN& top, Json& head, Json& details) const {
    head["Node Type"] = "Top-N";
    details.update({{"Sort Key", list(top.keys)}, {"Count", top.count}});
  }
  void add(const Limit& limit, Json& head, Json& details) const {
    head["Node Type"] = "Limit";
    if (limit.count) details["Count"] = text(limit.count);
    if (limit.offset) details["Offset"] = text(limit.offset);
  }
  void add(const DistinctOn& distinct, Json& head, Json& details) const {
    head["Node Type"] = "Unique";
    details["Group Key"] = list(distinct.keys);
  }
  static void add(const SetOp& set, Json& head, Json& details) {
    head["Node Type"] = set.kind == SetOpKind::Union ? "Append" : "SetOp";
    if (set.kind != SetOpKind::Union)
      details["Command"] =
          fmt::format("{}{}", set.kind == SetOpKind::Except ? "Except" : "Intersect", set.all ? " All" : "");
  }
  void add(const Expand& expand, Json& head, Json& details) const {
    head["Node Type"] = "ProjectSet";
    details["Functions"] = list(expand.calls);
    for (const SetCall& call : expand.calls) {
      if (call.function->name != "xmltable") continue;
      const Value& obstacle = call.arguments.front()->value;
      details["Streaming"] = obstacle.is_null() ? "yes" : fmt::format("no, since {}", obstacle.as<std::string_view>());
    }
  }
  static void add(const With& with, Json& head, Json& details) {
    head["Node Type"] = with.blocks ? "In Blocks" : "With";
    details["Shared Result"] = fmt::format("{} ({})", with.handle, with.name);
  }
  static void add(const SharedScan& scan, Json& head, Json& details) {
    head["Node Type"] = "Shared Scan";
    details["Shared Result"] = std::to_string(scan.handle);
  }
  static void add(const Recursion& recursion, Json& head, Json& details) {
    head["Node Type"] = "Recursive Union";
    details["Shared Result"] = std::to_string(recursion.handle);
  }

  const ColumnFactory& columns_;
  const ExplainRequest& request_;
};

Json top_node(const PhysicalPlan& plan, const ExplainRequest& request) {
  if (request.write == nullptr) return Describer(plan, request).node(plan.root);
  Json node = {{"Node Type", request.write->operation}, {"Relation Name", request.write->relation}};
  for (const auto& [key, text] : request.write->details) node[key] = text;
  if (request.write->rows) node["Rows Written"] = *request.write->rows;
  if (plan.root) node["Plans"].push_back(Describer(plan, request).node(plan.root));
  return node;
}

}  // namespace

std::vector<HintOutcome> hint_outcomes(const PhysicalPlan& plan, std::span<const HintOutcome> refused) {
  std::vector<HintOutcome> outcomes = plan.hints;
  for (const HintOutcome& hint : refused) {
    std::erase_if(outcomes, [&](const HintOutcome& planned) { return planned.text == hint.text; });
    outcomes.push_back(hint);
  }
  return outcomes;
}

std::vector<std::string> notes_on(const PhysicalNode& node) {
  std::vector<std::string> notes = node.notes;
  for (const NotPushed& work : node.not_pushed) notes.push_back(work.text());
  if (const auto* scan = node.as<SourceScan>()) {
    for (const IndexAdvice& advice : index_advice(scan->fragment)) {
      if (advice.kind != IndexAdvice::Kind::Missing) notes.push_back(advice.text());
    }
  }
  return notes;
}

nlohmann::ordered_json outline_document(const PhysicalPlan& plan, const PhysicalNode& node) {
  if (const auto* scan = node.as<SourceScan>()) return source_scan_head(*scan);
  const EvalContext formats;
  const Bindings none = {formats, {}};
  return Describer(plan, {none}).outline(node);
}

nlohmann::ordered_json explain_document(const PhysicalPlan& plan, const ExplainRequest& request) {
  const Json hidden = {{"Node Type", "Plan hidden: the query reads tables that you have no grant on"}};
  Json document = {{"Plan", request.secrecy == Secrecy::Tables ? hidden : top_node(plan, request)}};
  for (const HintOutcome& hint : hint_outcomes(plan, request.refused_hints)) {
    document["Hints"].push_back(hint.text + (hint.problem.empty() ? ": used" : ": not used, since " + hint.problem));
  }
  if (!plan.warnings.empty() && request.secrecy == Secrecy::None) document["Warnings"] = plan.warnings;
  if (!plan.notes.empty() && request.secrecy != Secrecy::Tables) document["Notes"] = plan.notes;
  if (request.secrecy == Secrecy::Rows) {
    document["Notes"].push_back(
        "Figures are left out, since they would tell of rows or values that are hidden from you");
  }
  if (request.verbose) document["Execution"] = plan.serial ? "serial" : "parallel";
  if (request.planning_ms) document["Planning Time"] = rounded(*request.planning_ms, 0.001);
  if (request.execution_ms) document["Execution Time"] = rounded(*request.execution_ms, 0.001);
  return document;
}

}  // namespace sluice
