#include "pushdown/expressions/integer_steps.h"

#include <fmt/format.h>

namespace sluice::pushdown {

bool has_step(const Scope& scope, std::string_view step) {
  const auto found = scope.capabilities.functions.find(std::string(step));
  return found != scope.capabilities.functions.end() && !found->second.empty();
}

std::string write_step(const Scope& scope, std::string_view step, std::initializer_list<std::string> arguments) {
  if (!has_step(scope, step)) refuse(step);
  const SqlTemplate& form = scope.capabilities.functions.at(std::string(step)).front().sql;
  if (form.arity() > arguments.size() || !form.names().empty()) refuse(step);
  std::string sql = form.term(arguments);
  scope.require_size(sql);  // a step may repeat its arguments
  return sql;
}

std::string enclosed(const Sum& sum) { return '(' + sum + ')'; }

Sum plus(const Sum& sum, Int128 number) {
  if (number == 0) return sum;
  return fmt::format("{} {} {}", sum, number < 0 ? '-' : '+', number < 0 ? -number : number);
}

Sum floor_quotient(const Scope& scope, const Sum& dividend, Int128 divisor, Int128 most) {
  const std::string never_negative = enclosed(plus(dividend, most * divisor));
  return plus(write_step(scope, kQuotientStep, {never_negative, fmt::to_string(divisor)}), -most);
}

}  // namespace sluice::pushdown
