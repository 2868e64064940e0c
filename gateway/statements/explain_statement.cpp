#include "algebra/evaluator.h"
#include "gateway/session/session.h"
#include "gateway/statements/inner_query.h"
#include "gateway/statements/statements.h"
#include "gateway/writes/write_run.h"
#include "planner/explain/explain.h"

namespace sluice {
namespace {

struct ExplainOptions {
  ExplainFormat format = ExplainFormat::Text;
  bool analyze = false;
  bool verbose = false;
  bool costs = true;
  std::optional<bool> timing;
  std::optional<bool> summary;
};

ExplainFormat format_of(const StatementOption& option) {
  const std::string name = option.value.value_or("");
  if (name == "text") return ExplainFormat::Text;
  if (name == "json") return ExplainFormat::Json;
  if (name == "yaml") return ExplainFormat::Yaml;
  if (name == "xml") return ExplainFormat::Xml;
  throw SqlError(SqlState::InvalidParameterValue, "unrecognized value for EXPLAIN option \"format\": {}", quoted(name))
      .at(option.offset);
}

ExplainOptions options_of(const ExplainStatement& statement) {
  ExplainOptions options;
  for (const StatementOption& option : statement.options) {
    if (option.name == "format") {
      options.format = format_of(option);
    } else if (option.name == "analyze") {
      options.analyze = option.as_flag();
    } else if (option.name == "verbose") {
      options.verbose = option.as_flag();
    } else if (option.name == "costs") {
      options.costs = option.as_flag();
    } else if (option.name == "timing") {
      options.timing = option.as_flag();
    } else if (option.name == "summary") {
      options.summary = option.as_flag();
    } else if (option.name == "buffers" || option.name == "wal" || option.name == "settings") {
      option.as_flag();  // plan viewers ask for these, and there is nothing to show
    } else {
      throw SqlError(SqlState::SyntaxError, "unrecognized EXPLAIN option {}", quoted(option.name)).at(option.offset);
    }
  }
  if (options.timing.value_or(false) && !options.analyze) {
    throw SqlError(SqlState::InvalidParameterValue, "EXPLAIN option TIMING requires ANALYZE");
  }
  return options;
}

std::unique_ptr<QueryRun> start_explained(const Statement& statement, Portal& portal, QueryRun::Options options) {
  if (const auto* refused = statement.as<RefusedStatement>()) throw SqlError(refused->error);
  if (const auto* execute = statement.as<ExecuteStatement>()) {
    const std::vector<Value> arguments = arguments_of(*execute, portal);
    if (const auto target = portal.request->session().statements().named(execute->name); target->is_query()) {
      return std::make_unique<QueryRun>(portal.request, binder_of(*target, arguments, *portal.request), options);
    }
  }
  const auto* declare = statement.as<DeclareStatement>();
  const QueryStatement* query = declare != nullptr ? &declare->query : statement.as<QueryStatement>();
  if (query == nullptr) throw unsupported("EXPLAIN of a statement that is neither a query nor a write");
  return std::make_unique<QueryRun>(portal.request, binder_of(*query, portal), options);
}

ExplainRequest request_for(const ExplainOptions& options, const Bindings& bindings, const QueryRun* query,
                           Request& command, Instant began) {
  const Clock::duration planning = command.record().figures().planning;
  ExplainRequest request = {bindings, options.format, options.verbose, options.costs, options.timing.value_or(true)};
  request.refused_hints = command.refused_hints().all();
  if (options.analyze && query != nullptr) request.profile = &query->profile();
  if (options.summary.value_or(options.analyze)) {
    request.planning_ms = in_milliseconds(planning);
    if (options.analyze) request.execution_ms = in_milliseconds(Clock::now() - began - planning);
  }
  return request;
}

std::vector<std::string> explain_write(const WriteStatement& statement, Portal& portal, const ExplainOptions& options,
                                       Instant began) {
  if (options.analyze && portal.request->digest().plans_only) throw unsupported("changing a table under NOEXEC");
  WriteRun write(portal, statement);
  if (options.analyze) write.run(/*timed=*/true);
  const QueryRun* query = write.query();
  const Bindings bindings = {portal.request->evaluation(), portal.parameters};
  const ExplainedWrite described = write.describe();
  ExplainRequest request = request_for(options, bindings, query, *portal.request, began);
  request.secrecy = write.write().rows.secrecy;
  request.write = &described;
  const PhysicalPlan none;
  return explain(query != nullptr ? query->plan() : none, request);
}

}  // namespace

ResultColumns columns_of(const ExplainStatement& statement) {
  const ExplainFormat format = options_of(statement).format;
  if (format == ExplainFormat::Json) return named_columns({"QUERY PLAN"}, types::Json);
  return named_columns({"QUERY PLAN"}, format == ExplainFormat::Xml ? types::Xml : types::Text);
}

Outcome run(const ExplainStatement& statement, Portal& portal) {
  const ExplainOptions options = options_of(statement);
  const Instant began = Clock::now();
  if (const auto* write = statement.statement->as<WriteStatement>())
    return text_outcome("EXPLAIN", columns_of(statement), explain_write(*write, portal, options, began));
  if (const auto* execute = statement.statement->as<ExecuteStatement>()) {
    const auto target = portal.request->session().statements().named(execute->name);
    if (const auto* write = target->as<WriteStatement>()) {
      Portal inner = {portal.request, target, arguments_of(*execute, portal)};
      return text_outcome("EXPLAIN", columns_of(statement), explain_write(*write, inner, options, began));
    }
  }
  const auto query = start_explained(*statement.statement, portal,
                                     {.as_text = true, .timed = options.analyze, .plan_only = !options.analyze});
  while (query->next()) {
  }
  const Bindings bindings = {portal.request->evaluation(), query->bound().parameters};
  ExplainRequest request = request_for(options, bindings, query.get(), *portal.request, began);
  request.secrecy = query->bound().query->bound().secrecy;
  return text_outcome("EXPLAIN", columns_of(statement), explain(query->plan(), request));
}

}  // namespace sluice
