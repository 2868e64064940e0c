#include "pushdown/expressions/calls.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>

#include "core/carried.h"
#include "core/codec.h"
#include "core/time/time_zone.h"
#include "functions/registry.h"
#include "functions/source_function.h"
#include "pushdown/expressions/comparisons.h"
#include "pushdown/expressions/conditionals.h"
#include "pushdown/expressions/digits.h"
#include "pushdown/expressions/ordinals.h"
#include "pushdown/expressions/prefixes.h"
#include "pushdown/expressions/units.h"
#include "sql/carried_operations.h"

namespace sluice::pushdown {
namespace {

constexpr std::string_view kCast = "cast";

struct CallSite {
  std::string_view name;
  std::string signature;
  Volatility volatility;
  std::span<const Expr> arguments;
  Type result;
  const Function* function = nullptr;  // unless it is a cast
  bool superset = false;
  const CallClauses* clauses = nullptr;  // of an aggregate or window function
  bool ignores_nulls = true;
};

CallSite site_of(const Function& function, std::span<const Expr> arguments, Type result) {
  return {function.name, signature_of(function), function.volatility, arguments, result, &function};
}

// A name without a region may also be an abbreviation, which a source would take first.
bool has_regional_zone(const EvalContext& session) {
  const std::string& name = TimeZone::of(session).name();
  return name.find('/') != std::string::npos && name.find(',') == std::string::npos;
}

bool has_default_styles(const EvalContext& session) {
  return session.date_style == DateStyle::Iso && session.interval_style == IntervalStyle::Postgres &&
         !session.bytea_as_escapes && session.extra_float_digits > 0;
}

bool has_types(const FunctionRule& rule, const CallSite& site) {
  if (rule.only.empty()) return true;
  if (!rule.only.contains(site.result.id)) return false;
  return std::ranges::all_of(site.arguments,
                             [&](const Expr& argument) { return rule.only.contains(argument->type.id); });
}

bool suits_typmod(const FunctionRule& rule, const CallSite& site) {
  if (site.name != kCast || rule.sql.uses("type")) return true;
  return (rule.sql.uses("length") || rule.digits == DigitsRule::Typmod) == (site.result.typmod >= 0);
}

bool has_shape(const Scope& scope, const FunctionRule& rule, const CallSite& site) {
  return rule.superset == site.superset && rule.sql.arity() <= site.arguments.size() && has_types(rule, site) &&
         suits_typmod(rule, site) && version_of(scope.context.source.version) >= rule.since;
}

bool involves_time_zone(const CallSite& site) {
  return site.result.id == TypeId::TimestampTz || std::ranges::any_of(site.arguments, [](const Expr& argument) {
           return argument->type.id == TypeId::TimestampTz;
         });
}

bool assume_conditions(Scope& scope, const FunctionRule& rule, const CallSite& site) {
  for (const auto& condition : rule.when) {
    const auto matches = [&pattern = condition.second](const Value& value) {
      return !value.is_null() && pattern(to_text(value));
    };
    if (condition.first >= site.arguments.size() || !scope.assume(site.arguments[condition.first], matches))
      return false;
  }
  if (rule.nonzero &&
      (*rule.nonzero >= site.arguments.size() || !is_never_zero(scope, site.arguments[*rule.nonzero]))) {
    return false;
  }
  return (!rule.needs_utc || !involves_time_zone(site) || scope.assume(is_utc)) &&
         (!rule.sql.uses("zone") || scope.assume(has_regional_zone)) &&
         (!rule.needs_default_styles || scope.assume(has_default_styles));
}

const FunctionRule& choose_rule(Scope& scope, const CallSite& site) {
  if (site.function != nullptr && is_source_function(*site.function)) {
    const auto own = scope.capabilities.source_functions.find(site.signature);
    if (own == scope.capabilities.source_functions.end() || &own->second->function != site.function || site.superset) {
      refuse("another source's " + site.signature);
    }
    return own->second->rule;
  }
  const std::vector<FunctionRule>* rules = scope.capabilities.rules_for(site.signature, site.name);
  const bool by_name = !scope.capabilities.functions.contains(site.signature);
  if (rules == nullptr || site.volatility == Volatile) refuse(site.signature);

  const std::size_t guards = scope.statement.guards.size();
  for (const FunctionRule& rule : *rules) {
    // A rule for every overload covers one that depends on the session only if it says on what terms.
    if (by_name && site.volatility == Stable && rule.only.empty()) continue;
    if (by_name && !rule.sql.uses("args") && rule.sql.arity() != site.arguments.size()) continue;
    if (has_shape(scope, rule, site) && assume_conditions(scope, rule, site)) return rule;
    scope.statement.guards.resize(guards);
  }
  refuse(site.signature + (by_name || rules->empty() ? "" : " with these arguments"));
}

std::vector<Operand> translate_arguments(Scope& scope, const FunctionRule& rule, const CallSite& site) {
  std::vector<Operand> operands;
  operands.reserve(site.arguments.size());
  for (const Expr& argument : site.arguments) {
    Operand operand = site.superset ? translate_output(scope, argument) : translate_operand(scope, argument);
    if (operand.stored && (operand.rule() == nullptr || operand.searchability() != Searchability::All)) {
      refuse("an operation on " + operand.stored->origin());
    }
    if (operand.sql.empty()) operand.sql = operand.stored->sql;
    operands.push_back(std::move(operand));
  }
  unify_collations(scope.capabilities, operands);
  if (rule.orders_text) order_alike(scope.capabilities, operands);
  if (rule.maps_case) map_case(scope.capabilities, operands);
  return operands;
}

// What follows an aggregate's parentheses. A FILTER that the source lacks goes into the first operand instead.
std::string apply_clauses(Scope& scope, const CallSite& site, std::vector<Operand>& operands) {
  const CallClauses& clauses = *site.clauses;
  std::string suffix;
  if (clauses.within_group != 0) absl::StrAppend(&suffix, " WITHIN GROUP (ORDER BY ", clauses.order, ")");
  if (clauses.filter) {
    const std::string condition = translate_predicate(scope, clauses.filter, Use::Value);
    if (scope.capabilities.has(Feature::AggregateFilter)) {
      absl::StrAppend(&suffix, " FILTER (WHERE ", condition, ")");
    } else if (site.ignores_nulls && !operands.empty()) {
      operands[0].sql = absl::StrCat("(CASE WHEN ", condition, " THEN ", operands[0].sql, " END)");
    } else {
      refuse(site.signature + " with FILTER");
    }
  }
  return clauses.over.empty() ? suffix : absl::StrCat(suffix, " OVER (", clauses.over, ")");
}

std::vector<std::string> sql_of(const std::vector<Operand>& operands) {
  std::vector<std::string> texts;
  texts.reserve(operands.size());
  for (const Operand& operand : operands) texts.push_back(operand.sql);
  return texts;
}

std::vector<std::string> argument_texts(const FunctionRule& rule, const CallSite& site,
                                        const std::vector<Operand>& operands) {
  std::vector<std::string> texts = sql_of(operands);
  if (site.clauses == nullptr || texts.empty()) return texts;
  if (site.clauses->distinct && !rule.sql.uses("distinct")) texts.front().insert(0, "DISTINCT ");
  if (site.clauses->within_group != 0) {
    texts.resize(texts.size() - site.clauses->within_group);
  } else if (!site.clauses->order.empty()) {
    absl::StrAppend(&texts.back(), " ORDER BY ", site.clauses->order);
  }
  return texts;
}

int assume_places(Scope& scope, const FunctionRule& rule, const CallSite& site) {
  constexpr std::int64_t kMaxPlaces = 100;
  if ((rule.digits != DigitsRule::Rounded && rule.digits != DigitsRule::Shifted) || site.arguments.size() < 2) return 0;
  const Value given = scope.assume_unchanged(site.arguments[1]);
  if (given.is_null()) refuse(site.signature + " with these arguments");
  const std::int64_t places = is_integer(given.type()) ? given.as<std::int64_t>() : digits_of(given).whole - 1;
  return static_cast<int>(std::clamp(places, -kMaxPlaces, kMaxPlaces));
}

Operand result_without_sql(Scope& scope, const FunctionRule& rule, const CallSite& site,
                           const std::vector<Operand>& operands) {
  Operand result = derived_operand({}, site.result, operands);
  if (rule.returned) result.returned = rule.returned;
  if (rule.grows) result.text.max_length = kUnboundedLength;
  if (has_fixed_scale(scope.capabilities, site.result)) {
    result.numeric = result_digits(scope.capabilities, rule, operands, site.result, assume_places(scope, rule, site));
    if (site.clauses != nullptr && !site.clauses->over.empty() && !result.numeric.shown_scale.empty()) {
      result.numeric = {result.numeric.digits, {}, false};
    }
  }
  return result;
}

Operand apply_rule(Scope& scope, const FunctionRule& rule, const CallSite& site, std::vector<Operand> operands) {
  const std::string suffix = site.clauses != nullptr ? apply_clauses(scope, site, operands) : "";
  const std::vector<std::string> texts = argument_texts(rule, site, operands);
  if (texts.size() < rule.sql.arity()) refuse(site.signature);
  Operand result = result_without_sql(scope, rule, site, operands);
  const Digits digits = result.numeric.digits;

  const auto lookup = [&](std::string_view name) -> std::string {
    if (name == "name") return std::string(site.name);
    if (name == "distinct") return site.clauses != nullptr && site.clauses->distinct ? "DISTINCT " : "";
    if (name == "args") return absl::StrJoin(texts, ", ");
    if (name == "type") return ValueWriter(scope.capabilities).type_name(site.result, digits);
    if (name == "precision") return std::to_string(std::max(digits.whole + digits.scale, 1));
    if (name == "scale") return std::to_string(digits.scale);
    if (name == "length") return std::to_string(typmod_length(site.result.typmod));
    if (name == "zone")
      return ValueWriter(scope.capabilities).string_literal(TimeZone::of(scope.context.session).name());
    return std::string(suffix);
  };
  if (rule.negative_zero && result.returned == false && !result.zero_sign.lost) {
    result.zero_sign = {.is_negative = rule.negative_zero.term(sql_of(operands), lookup), .lost = true};
  }
  const bool appends_suffix = !suffix.empty() && !rule.sql.uses("suffix");
  result.sql =
      appends_suffix ? absl::StrCat("(", rule.sql.fill(texts, lookup), suffix, ")") : rule.sql.term(texts, lookup);
  return result;
}

// Whether the least or greatest value is that of the bare column, which the source finds at the end of an index.
bool has_stored_extreme(const Function& function, const Operand& argument) {
  const ColumnRule* rule = argument.rule();
  if (rule == nullptr || (function.name != "min" && function.name != "max")) return false;
  return rule->stored != ColumnRule::Stored::Nothing || (function.name == "max" && !rule->null_as.empty());
}

Operand retyped(Operand operand, Type type) {
  operand.type = type;
  return operand;
}

// Only PostgreSQL has carried types, so this is its syntax.
Operand translate_carried_operation(Scope& scope, const Expr& expr) {
  scope.require_type(expr->type);
  const std::string name(expr->function->name);
  std::vector<Operand> operands;
  std::vector<std::string> texts;
  for (const Expr& argument : expr->arguments) {
    const Operand& operand = operands.emplace_back(translate_operand(scope, argument));
    // The source must choose the same overload, whatever type it would take a bare number or a sum to have.
    texts.push_back(absl::StrCat("CAST(", operand.sql, " AS ", cast_name(argument->type.with_typmod(-1)), ")"));
  }
  std::string sql;
  if (name == kCarriedCast) {
    sql = absl::StrCat("CAST(", texts[0], " AS ", cast_name(expr->type), ")");
  } else if (absl::ascii_isalpha(name[0])) {
    sql = absl::StrCat("pg_catalog.", name, "(", absl::StrJoin(texts, ", "), ")");
  } else {
    sql = absl::StrCat("(", texts.size() == 2 ? texts[0] : "", " ", name, " ", texts.back(), ")");
  }
  Operand result = derived_operand(std::move(sql), expr->type, operands);
  result.nullable = true;
  return result;
}

}  // namespace

bool is_utc(const EvalContext& session) {
  const TimeZone& zone = TimeZone::of(session);
  return zone.is_fixed() && zone.offset_at(0) == 0;
}

bool has_rule(Scope& scope, const Expr& expr) {
  try {
    choose_rule(scope, site_of(*expr->function, expr->arguments, expr->type));
    return true;
  } catch (const Refusal&) {
    return false;
  }
}

Operand translate_call(Scope& scope, const Expr& expr, Use use) {
  if (is_carried_operation(*expr->function)) return translate_carried_operation(scope, expr);
  if (is_rounded_quotient(scope, expr)) return translate_rounded_quotient(scope, expr);
  if (is_field(expr) && needs_ordinal(scope, expr->arguments[1])) return translate_ordinal_field(scope, expr);
  const CallSite site = site_of(*expr->function, expr->arguments, expr->type);
  const FunctionRule& rule = choose_rule(scope, site);
  const std::vector<Operand> operands = translate_arguments(scope, rule, site);
  Operand result = apply_rule(scope, rule, site, operands);
  if (use == Use::Condition && rule.prefix != PrefixKind::None && operands.size() > 1) {
    const std::optional<std::string> lookup = prefix_lookup(scope, operands[0], expr->arguments[1], rule.prefix);
    if (lookup) result.sql = connect({*lookup, result.sql}, " AND ");
  }
  return result;
}

std::string translate_superset_call(Scope& scope, const Expr& expr) {
  CallSite site = site_of(*expr->function, expr->arguments, expr->type);
  site.superset = true;
  const FunctionRule& rule = choose_rule(scope, site);
  return apply_rule(scope, rule, site, translate_arguments(scope, rule, site)).sql;
}

Operand translate_cast(Scope& scope, const Expr& expr) {
  const Expr& argument = expr->arguments[0];
  const Type from = argument->type;
  const Type to = expr->type;
  if (from.same_base(to) && (to.typmod < 0 || to.typmod == from.typmod)) {
    return retyped(translate_output(scope, argument), to);
  }
  if (has_moment_bounds(from.element()) || has_moment_bounds(to.element())) {
    // The source reads and prints their bounds in UTC and the ISO style.
    if (!scope.assume(is_utc) || !scope.assume(has_default_styles)) refuse("the text of a range in this session");
  }
  const CallSite site{kCast, cast_signature(from, to), Immutable, expr->arguments, to};
  if ((from.is_array || to.is_array) && scope.capabilities.functions.contains(site.signature)) {
    refuse("a cast from " + type_name(from) + " to " + type_name(to));
  }
  const FunctionRule& rule = choose_rule(scope, site);
  if (rule.sql.is_identity() && from.physical() == to.physical()) {
    return retyped(is_string(from) ? translate_output(scope, argument) : translate_equated(scope, argument), to);
  }
  std::vector<Operand> operands = translate_arguments(scope, rule, site);
  const bool nullable = operands[0].nullable || from.is(TypeId::Jsonb);
  Operand result = apply_rule(scope, rule, site, std::move(operands));
  result.nullable = nullable;
  if (is_string(to) && to.typmod >= 0) result.text.max_length = typmod_length(to.typmod);
  return result;
}

Operand translate_aggregate(Scope& scope, const Function& function, std::span<const Expr> arguments, Type result,
                            const CallClauses& clauses) {
  scope.require_type(result);
  if (function.name == "count" && arguments.empty() && clauses.filter &&
      !scope.capabilities.has(Feature::AggregateFilter)) {
    const std::array one = {constant(Value::integer(1, types::Int4))};
    return translate_aggregate(scope, *find_function("count", {types::Any}), one, result, clauses);
  }
  CallSite site = site_of(function, arguments, result);
  site.clauses = &clauses;
  site.ignores_nulls = !function.has(SeesNulls) || function.name == "count";
  const FunctionRule& rule = choose_rule(scope, site);
  std::vector<Operand> operands = translate_arguments(scope, rule, site);
  std::optional<StoredColumn> stored;
  if (!clauses.filter && clauses.over.empty() && operands.size() == 1 && has_stored_extreme(function, operands[0])) {
    stored = operands[0].stored;
    operands[0].sql = stored->sql;
  }
  Operand operand = apply_rule(scope, rule, site, std::move(operands));
  if (stored) operand.sql = stored->fill(stored->rule->value, {operand.sql});
  operand.nullable = function.name != "count";
  return operand;
}

}  // namespace sluice::pushdown
