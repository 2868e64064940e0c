#include "pushdown/probe.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <map>
#include <nlohmann/json.hpp>

#include "core/codec.h"
#include "core/error.h"
#include "functions/accumulator.h"
#include "pushdown/capabilities.h"
#include "pushdown/probe_samples.h"
#include "pushdown/translator.h"

namespace sluice {
namespace {

using pushdown::Capabilities;
using pushdown::FunctionRule;
using pushdown::probe::Constants;
using pushdown::probe::Row;
using pushdown::probe::Subject;

std::string shown(const Value& value) { return value.is_null() ? "NULL" : '\'' + to_text(value) + '\''; }

std::string shown(const Row& row) {
  return '(' + absl::StrJoin(row, ", ", [](std::string* out, const Value& value) { *out += shown(value); }) + ')';
}

Value aggregate_here(const Subject& subject, const std::vector<Row>& rows, const EvalContext& session) {
  const auto accumulator =
      std::get<AccumulatorFactory>(subject.function->body)(subject.parameters, subject.result, session);
  accumulator->resize(1);
  const std::vector<RowIndex> group = {0};
  for (const Row& row : rows) {
    std::vector<Vector> arguments;
    for (const Value& value : row) arguments.push_back(Vector::constant(value, 1));
    accumulator->update(arguments, group);
  }
  return accumulator->finish(0, 1).value(0);
}

class Prober {
 public:
  Prober(const Source& source, const QueryRunner& run) : source_(source), run_(run) {}

  // Nothing when no query could be written; an empty text when the source agrees.
  std::optional<std::string> difference(const Subject& subject, const Constants& constants) {
    const std::vector<Row> samples = sample_rows(subject, constants);
    if (samples.empty() || subject.parameters.empty()) return std::nullopt;
    if (subject.is_aggregate())
      return compare(subject, constants, samples, {aggregate_here(subject, samples, session_)});

    std::vector<Row> rows;
    Row wanted;
    std::map<SqlState, Row> failing;
    for (const Row& row : samples) {
      std::vector<Expr> arguments;
      for (const Value& value : row) arguments.push_back(constant(value));
      try {
        wanted.push_back(evaluate_once(subject.apply(std::move(arguments)), {session_}));
        rows.push_back(row);
      } catch (const SqlError& error) {
        failing.emplace(error.state(), row);
      }
    }
    std::optional<std::string> found = rows.empty() ? std::nullopt : compare(subject, constants, rows, wanted);
    for (const auto& failure : failing) {
      if (found && found->empty()) found = compare(subject, constants, {failure.second}, {}).value_or("");
    }
    return found;
  }

 private:
  // Gives each row's number and result, or an aggregate's one result.
  static Plan plan_for(const Subject& subject, const Constants& constants, const std::vector<Row>& rows) {
    ColumnFactory factory;
    Values values{{factory.make(types::Int4, "row")}, {}};
    for (std::size_t row = 0; row < rows.size(); ++row) {
      values.rows.push_back({constant(Value::integer(static_cast<std::int64_t>(row), types::Int4))});
    }
    std::vector<Expr> arguments = constants;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (arguments[i]) continue;
      arguments[i] = column_ref(values.columns.emplace_back(factory.make(subject.parameters[i], "argument")));
      for (std::size_t row = 0; row < rows.size(); ++row) values.rows[row].push_back(constant(rows[row][i]));
    }
    const Column number = values.columns[0];
    const Column result = factory.make(subject.result, "result");
    const Plan input = make_plan(std::move(values));
    if (subject.is_aggregate()) return make_plan(Aggregate{{}, {{result, subject.function, arguments}}}, {input});
    return make_plan(Project{{{number, column_ref(number)}, {result, subject.apply(arguments)}}}, {input});
  }

  // With nothing `wanted`, the source should fail.
  std::optional<std::string> compare(const Subject& subject, const Constants& constants, const std::vector<Row>& rows,
                                     const Row& wanted) {
    const TranslationResult translated = translate(plan_for(subject, constants, rows), {source_, session_});
    if (!translated.translation) return std::nullopt;
    std::vector<Batch> batches;
    try {
      batches = run_(translated.translation->render({{session_}}));
    } catch (const SqlError& error) {
      if (error.state() == SqlState::QueryCanceled || is_connection_error(error.state())) throw;
      return wanted.empty() ? "" : absl::StrCat("fails: ", error.what());
    }
    for (const Batch& batch : batches) {
      for (std::size_t i = 0; i < batch.rows; ++i) {
        const auto row = subject.is_aggregate() ? 0 : static_cast<std::size_t>(batch.columns[0].get<std::int64_t>(i));
        const std::string got = shown(batch.columns.back().value(i));
        const std::string want = wanted.empty() ? "an error" : shown(wanted.at(row));
        if (got == want) continue;
        return absl::StrCat(subject.is_aggregate() ? "" : "for " + shown(rows.at(row)) + ' ', "gives ", got,
                            ", where PostgreSQL gives ", want);
      }
    }
    return "";
  }

  static bool is_connection_error(SqlState state) { return code_of(state).starts_with("08"); }

  const Source& source_;
  const QueryRunner& run_;
  EvalContext session_;
};

std::string corrected_file(const Source& source, const std::vector<ProbeDifference>& differences) {
  if (differences.empty()) return "";
  nlohmann::ordered_json file = {
      {"extends", source.capabilities_file.empty() ? source.dialect : source.capabilities_file}};
  for (const ProbeDifference& difference : differences) file["functions"][difference.signature] = false;
  return file.dump(2);
}

}  // namespace

ProbeReport probe_capabilities(const Source& source, const QueryRunner& run) {
  const Capabilities& capabilities = pushdown::capabilities_of(source);
  Prober prober(source, run);
  std::map<std::string, std::optional<std::string>> outcomes;
  for (const Subject& subject : pushdown::probe::all_subjects(capabilities)) {
    const std::string_view name = subject.function != nullptr ? subject.function->name : "cast";
    const std::vector<FunctionRule>* rules = capabilities.rules_for(subject.signature, name);
    if (rules == nullptr) continue;
    for (const FunctionRule& rule : *rules) {
      std::optional<std::string>& outcome = outcomes[subject.signature];
      for (const Constants& constants : constants_for(rule, subject)) {
        if (outcome && !outcome->empty()) break;
        if (auto found = prober.difference(subject, constants)) outcome = std::move(found);
      }
    }
  }
  ProbeReport report;
  for (const auto& [signature, outcome] : outcomes) {
    if (!outcome) {
      report.untried.push_back(signature);
    } else if (outcome->empty()) {
      ++report.agreed;
    } else {
      report.differences.push_back({signature, *outcome});
    }
  }
  report.corrected_file = corrected_file(source, report.differences);
  return report;
}

}  // namespace sluice
