#include "sql/binding/types/function_resolution.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <utility>

#include "core/array.h"
#include "core/embedded_file.h"
#include "functions/registry.h"
#include "sql/binding/types/coercion.h"
#include "sql/binding/types/collations.h"
#include "sql/binding/types/records.h"
#include "sql/binding/types/type_names.h"
#include "sql/carried_operations.h"

namespace sluice {
// The names of the functions that PostgreSQL has for its users.
std::span<const EmbeddedFile> postgresql_function_lists();
}  // namespace sluice

namespace sluice::binding {
namespace {

constexpr std::size_t kMaxArguments = 100;

struct NamedParameter {
  std::string_view name;
  std::optional<std::string_view> default_text;
};

// Reads "target, path, create_if_missing=true".
std::vector<NamedParameter> named_parameters(const Function& function) {
  std::vector<NamedParameter> parameters;
  for (std::string_view rest = function.parameter_names; !rest.empty();) {
    const std::size_t end = rest.find(", ");
    const std::string_view entry = rest.substr(0, end);
    const std::size_t equals = entry.find('=');
    parameters.push_back({entry.substr(0, equals), std::nullopt});
    if (equals != std::string_view::npos) parameters.back().default_text = entry.substr(equals + 1);
    rest = end == std::string_view::npos ? std::string_view() : rest.substr(end + 2);
  }
  return parameters;
}

// The parameter that each argument of the call goes to, if they fit the function in number and by name.
std::optional<std::vector<std::size_t>> place_arguments(const Function& function, const CallSite& site) {
  const std::size_t count = site.arguments.size();
  const std::size_t declared = function.parameters.size();
  if (count > declared && !function.has(Variadic)) return std::nullopt;
  std::vector<std::size_t> places;
  while (places.size() < count - site.argument_names.size()) places.push_back(std::min(places.size(), declared - 1));
  if (places.size() == count && count >= declared) return places;

  const std::vector<NamedParameter> parameters = named_parameters(function);
  if (parameters.size() != declared) return std::nullopt;
  const auto is_given = [&](std::size_t place) { return std::ranges::find(places, place) != places.end(); };
  for (const std::string& name : site.argument_names) {
    const auto found =
        std::ranges::find_if(parameters, [&](const NamedParameter& parameter) { return parameter.name == name; });
    const auto place = static_cast<std::size_t>(found - parameters.begin());
    if (place == declared || is_given(place)) return std::nullopt;
    places.push_back(place);
  }
  for (std::size_t place = 0; place < declared; ++place) {
    if (!is_given(place) && !parameters[place].default_text) return std::nullopt;
  }
  return places;
}

// The arguments in the function's order, with its defaults.
Operands arrange(const Function& function, const CallSite& site, const std::vector<std::size_t>& places) {
  if (site.argument_names.empty() && site.arguments.size() >= function.parameters.size()) return site.arguments;
  Operands arranged;
  for (const NamedParameter& parameter : named_parameters(function)) {
    arranged.push_back({constant(Value::text(parameter.default_text.value_or(""), types::Unknown))});
  }
  for (std::size_t index = 0; index < places.size(); ++index) arranged[places[index]] = site.arguments[index];
  return arranged;
}

Operand pass_argument(Binding& binding, const Operand& argument, Type declared, const Polymorphism& polymorphism) {
  if (declared.id == TypeId::Any) {
    return argument.expr->kind == ExprKind::Parameter ? argument : resolve_unknown(binding, argument);
  }
  const Type type = polymorphism.resolve(declared);
  // int2vector and oidvector are arrays as they are.
  const bool vector = !argument.type().is_array && type.is_array && element_type_of(argument.type()) == type.element();
  if (vector && declared.id == TypeId::AnyArray) return argument;
  return declared.id > TypeId::Any ? coerce(binding, argument, type) : coerce_argument(binding, argument, type);
}

// The direct arguments of a hypothetical-set aggregate get their types from its sort keys.
bool takes_untyped_arguments(const Function& function) {
  return function.has(Hypothetical) || function.name == "pg_typeof";
}

ResolvedCall apply(Binding& binding, const Function& function, Operands arguments) {
  Signature signature;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    signature.push_back(function.parameters[std::min(index, function.parameters.size() - 1)]);
  }
  const Polymorphism polymorphism = Polymorphism::match(types_of(arguments), signature).value_or(Polymorphism());
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (!takes_untyped_arguments(function))
      arguments[index] = pass_argument(binding, arguments[index], signature[index], polymorphism);
  }
  const DerivedCollation collation = share_collation(arguments);
  const auto result_type = [&](Type declared) { return collation.applied_to(polymorphism.resolve(declared)); };

  ResolvedCall resolved{&function, std::move(arguments), result_type(function.result), {}};
  for (const OutputColumn& column : function.columns) {
    resolved.columns.push_back({std::string(column.name), result_type(column.type)});
  }
  return resolved;
}

std::string describe(const CallSite& site) {
  std::string text = site.name + '(';
  const std::size_t positional = site.arguments.size() - site.argument_names.size();
  for (std::size_t index = 0; index < site.arguments.size(); ++index) {
    if (index > 0) text += ", ";
    if (index >= positional) text += site.argument_names[index - positional] + " => ";
    text += type_name(site.arguments[index].type());
  }
  return text + ')';
}

// Calling such a function is no mistake of the user's.
bool only_postgresql_has(const std::string& name) {
  if (!functions_named(name).empty()) return false;
  if (is_missing_type(name)) return true;  // a cast
  const std::vector<std::string> names =
      absl::StrSplit(std::string(postgresql_function_lists().front().text), absl::ByAnyChar(" \n"));
  return std::ranges::find(names, name) != names.end();
}

// PostgreSQL reads f(t) as t.f when there is such a field and no such function.
bool names_field(const CallSite& site) {
  if (site.arguments.size() != 1 || !has_fields(site.arguments.front().type())) return false;
  return std::ranges::count(site.arguments.front().type().detail->fields, site.name, &Field::name) != 0;
}

bool any_carried(std::span<const Type> types) {
  return std::ranges::any_of(types, [](Type type) { return type.id == TypeId::Carried; });
}

// PostgreSQL's operators between types that Sluice has, where Sluice lacks the operator.
std::optional<Signature> missing_operator(std::string_view symbol) {
  constexpr std::string_view kOfRecordImages[] = {"*=", "*<>", "*<", "*<=", "*>", "*>="};
  if (symbol == "@@") return Signature{types::Text, types::Text};
  if (symbol == "@>") return Signature{array_of(types::AclItem), types::AclItem};
  if (std::ranges::count(kOfRecordImages, symbol) != 0) return Signature{types::Record, types::Record};
  return std::nullopt;
}

std::string describe_operator(std::string_view symbol, std::span<const Type> operands) {
  const std::string left = operands.size() == 2 ? type_name(operands.front()) + ' ' : "";
  return fmt::format("{}{} {}", left, symbol, type_name(operands.back()));
}

std::optional<ResolvedCall> find_carried_call(Binding& binding, std::string_view name, Operands arguments) {
  const std::optional<CarriedOperation> found =
      find_carried_operation(name, types_of(arguments), binding.context.names);
  if (!found) return std::nullopt;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    arguments[index] = coerce(binding, arguments[index], found->parameters[index]);
  }
  return ResolvedCall{found->function, std::move(arguments), found->result, {}};
}

}  // namespace

Operand ResolvedCall::as_operand(int offset) const {
  return {call(*function, expressions_of(arguments), result), offset, any_explicit_collation(arguments)};
}

std::optional<ResolvedCall> find_call(Binding& binding, const CallSite& site) {
  if (site.arguments.size() > kMaxArguments) {
    throw SqlError(SqlState::TooManyArguments, "cannot pass more than {} arguments to a function", kMaxArguments)
        .at(site.offset);
  }
  std::vector<std::pair<const Function*, std::vector<std::size_t>>> candidates;
  std::vector<Signature> signatures;
  for (const Function* function :
       site.source_functions.empty() ? functions_named(site.name) : std::span(site.source_functions)) {
    const auto places = function->has(Internal) ? std::nullopt : place_arguments(*function, site);
    if (!places) continue;
    candidates.emplace_back(function, *places);
    Signature& signature = signatures.emplace_back();
    for (const std::size_t place : *places) signature.push_back(function->parameters[place]);
  }
  std::vector<std::size_t> best = best_overloads(types_of(site.arguments), signatures);
  if (best.empty())
    return site.argument_names.empty() ? find_carried_call(binding, site.name, site.arguments) : std::nullopt;
  // A variadic function yields to a plain one with the same signature.
  const std::vector<std::size_t> tied = best;
  std::erase_if(best, [&](std::size_t index) {
    return candidates[index].first->has(Variadic) && std::ranges::any_of(tied, [&](std::size_t other) {
             return !candidates[other].first->has(Variadic) && signatures[other] == signatures[index];
           });
  });
  if (best.size() > 1) {
    throw SqlError(SqlState::AmbiguousFunction, "function {} is not unique", describe(site))
        .with_hint("Could not choose a best candidate function. You might need to add explicit type casts.")
        .at(site.offset);
  }
  const auto& [function, places] = candidates[best.front()];
  return apply(binding, *function, arrange(*function, site, places));
}

SqlError undefined_function(const CallSite& site) {
  if (names_field(site)) return unsupported(fmt::format("the notation {0}(t) for t.{0}", site.name)).at(site.offset);
  if (any_carried(types_of(site.arguments)) || only_postgresql_has(site.name))
    return unsupported("function " + describe(site)).at(site.offset);
  return SqlError(SqlState::UndefinedFunction, "function {} does not exist", describe(site))
      .with_hint("No function matches the given name and argument types. You might need to add explicit type casts.")
      .at(site.offset);
}

ResolvedCall resolve_call(Binding& binding, const CallSite& site) {
  std::optional<ResolvedCall> resolved = find_call(binding, site);
  if (!resolved) throw undefined_function(site);
  return std::move(*resolved);
}

std::size_t choose_operator(std::string_view symbol, std::span<const Type> operands,
                            std::span<const Signature> candidates, int offset) {
  const std::vector<std::size_t> best = best_operators(operands, candidates);
  if (best.size() == 1) return best.front();
  const std::string text = describe_operator(symbol, operands);
  if (!best.empty()) {
    throw SqlError(SqlState::AmbiguousFunction, "operator is not unique: {}", text)
        .with_hint("Could not choose a best candidate operator. You might need to add explicit type casts.")
        .at(offset);
  }
  if (any_carried(operands)) throw unsupported("operator " + text).at(offset);
  throw SqlError(SqlState::UndefinedFunction, "operator does not exist: {}", text)
      .with_hint("No operator matches the given name and argument types. You might need to add explicit type casts.")
      .at(offset);
}

ResolvedCall resolve_operator(Binding& binding, std::string_view symbol, const Operands& operands, int offset) {
  if (any_carried(types_of(operands))) {
    if (std::optional<ResolvedCall> carried = find_carried_call(binding, symbol, operands)) return std::move(*carried);
  }
  std::vector<const Function*> functions;
  std::vector<Signature> signatures;
  for (const Function* function : functions_named(symbol)) {
    if (function->parameters.size() != operands.size() || function->has(Internal)) continue;
    functions.push_back(function);
    signatures.emplace_back(function->parameters.begin(), function->parameters.end());
  }
  // It takes part in the choice, or untyped operands would go to another operator than in PostgreSQL.
  if (const std::optional<Signature> missing = missing_operator(symbol); missing && operands.size() == 2)
    signatures.push_back(*missing);
  const std::size_t chosen = choose_operator(symbol, types_of(operands), signatures, offset);
  if (chosen == functions.size())
    throw unsupported("operator " + describe_operator(symbol, signatures[chosen])).at(offset);
  return apply(binding, *functions[chosen], operands);
}

}  // namespace sluice::binding
