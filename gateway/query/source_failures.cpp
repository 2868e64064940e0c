#include "gateway/query/source_failures.h"

#include <algorithm>
#include <string_view>

namespace sluice {
namespace {

// Of SQLSTATEs: connection, login, database, resources, state, intervention, system, foreign data, internal.
constexpr std::string_view kFailureClasses[] = {"08", "28", "3D", "53", "55", "57", "58", "HV", "XX"};

std::optional<std::string> source_named_in(const SqlError& error, const PhysicalPlan& plan) {
  // Every error of a source names it before anything that the source itself said.
  constexpr std::string_view kLabel = "source ";
  const std::string_view message = error.what();
  const std::size_t label = message.find(kLabel);
  if (label == std::string_view::npos) return std::nullopt;
  for (const SourceUse& use : plan.sources) {
    if (message.substr(label + kLabel.size()).starts_with(quoted(use.source->name))) return use.source->name;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> failed_source(const SqlError& error, const PhysicalPlan& plan) {
  const std::string error_class = code_of(error.state()).substr(0, 2);
  if (std::find(std::begin(kFailureClasses), std::end(kFailureClasses), error_class) == std::end(kFailureClasses)) {
    return std::nullopt;
  }
  return source_named_in(error, plan);
}

bool gives_away(const SqlError& error, const PhysicalPlan& plan, Secrecy secrecy) {
  if (secrecy == Secrecy::None || !source_named_in(error, plan)) return false;
  const bool quotes_no_value = error.state() == SqlState::DivisionByZero || failed_source(error, plan).has_value();
  return secrecy == Secrecy::Tables || !quotes_no_value;
}

SqlError partial_result_warning(const std::string& source, const SqlError& cause, Secrecy secrecy) {
  if (secrecy == Secrecy::Tables)
    return {SqlState::Warning, "the result is partial: a source failed, and gave no rows"};
  return SqlError(SqlState::Warning, "the result is partial: source {} failed, and its tables gave no rows",
                  quoted(source))
      .with_detail(cause.what());
}

}  // namespace sluice
