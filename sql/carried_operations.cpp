#include "sql/carried_operations.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "core/carried.h"
#include "functions/casts.h"
#include "functions/registry.h"
#include "functions/source_function.h"

namespace sluice {
namespace {

// A type in a signature is named as in pg_type, or is one of these, which follow from the call's subject: its first
// argument of a carried type.
constexpr std::string_view kSame = "same";
constexpr std::string_view kBound = "bound";

enum class TypeFamily : std::uint8_t { None, Money, Network, Range, Bits };

struct Overloads {
  TypeFamily family;
  std::vector<std::string_view> names;
  std::vector<std::string_view> parameters;
  std::string_view result;
};

// The first that fits is taken.
const std::vector<Overloads>& all_overloads() {
  using enum TypeFamily;
  static const std::vector<Overloads> table = {
      {Money, {"+", "-"}, {kSame, kSame}, kSame},
      {Money, {"/"}, {kSame, kSame}, "float8"},
      {Money, {"*", "/"}, {kSame, "int8"}, kSame},
      {Money, {"*", "/"}, {kSame, "float8"}, kSame},
      {Money, {"*"}, {"int8", kSame}, kSame},
      {Money, {"*"}, {"float8", kSame}, kSame},

      {Network, {"<<", "<<=", ">>", ">>=", "&&", "inet_same_family"}, {"inet", "inet"}, "bool"},
      {Network, {"-"}, {"inet", "inet"}, "int8"},
      {Network, {"+", "-"}, {"inet", "int8"}, "inet"},
      {Network, {"&", "|"}, {"inet", "inet"}, "inet"},
      {Network, {"host", "text"}, {"inet"}, "text"},
      {Network, {"abbrev"}, {kSame}, "text"},
      {Network, {"family", "masklen"}, {"inet"}, "int4"},
      {Network, {"broadcast", "netmask", "hostmask", "~"}, {"inet"}, "inet"},
      {Network, {"network"}, {"inet"}, "cidr"},
      {Network, {"set_masklen"}, {kSame, "int4"}, kSame},

      {Range, {"@>", "<@", "&&", "<<", ">>", "&<", "&>", "-|-"}, {kSame, kSame}, "bool"},
      {Range, {"@>"}, {kSame, kBound}, "bool"},
      {Range, {"<@"}, {kBound, kSame}, "bool"},
      {Range, {"+", "*", "-"}, {kSame, kSame}, kSame},
      {Range, {"lower", "upper"}, {kSame}, kBound},
      {Range, {"isempty", "lower_inc", "upper_inc", "lower_inf", "upper_inf"}, {kSame}, "bool"},

      {Bits, {"length", "bit_length", "octet_length"}, {kSame}, "int4"},
      {Bits, {"bit_count"}, {kSame}, "int8"},
      {Bits, {"get_bit"}, {kSame, "int4"}, "int4"},
  };
  return table;
}

constexpr std::string_view kRangeConstructors[] = {"int4range", "int8range", "numrange",
                                                   "daterange", "tsrange",   "tstzrange"};

// One function for each name, whatever its types: those are in the expression.
const std::map<std::string_view, Function>& functions_by_name() {
  static const auto functions = [] {
    std::map<std::string_view, Function> all;
    const auto add = [&](std::string_view name, unsigned flags) {
      all.emplace(name, Function{name, {types::Any}, types::Any, Immutable, &run_source_function, flags | Variadic});
    };
    add(kCarriedCast, 0);
    for (const std::string_view name : kRangeConstructors) add(name, SeesNulls);
    for (const Overloads& overloads : all_overloads()) {
      for (const std::string_view name : overloads.names) add(name, 0);
    }
    return all;
  }();
  return functions;
}

TypeFamily family_of(Type type) {
  const std::string_view name = builtin_carried_name(type);
  if (name == "money") return TypeFamily::Money;
  if (name == "inet" || name == "cidr") return TypeFamily::Network;
  if (name == "bit" || name == "varbit") return TypeFamily::Bits;
  return bound_type_of(type) ? TypeFamily::Range : TypeFamily::None;
}

// A source's types are known only where one of its columns has them.
std::optional<Type> named_type(std::string_view name, Type subject, const NameResolver& names) {
  if (name == kSame || name == subject.detail->name) return subject.with_typmod(-1);
  if (name == kBound) return bound_type_of(subject);
  if (const std::optional<Type> builtin = builtin_type(name)) return builtin;
  const std::optional<Type> found = names.find_type(subject.detail->schema, name);
  return found && builtin_carried_name(*found) == name ? found : std::nullopt;
}

// No client sees this type, so it needs no oid of its own where the source has no such column.
Type inet_beside(Type network) {
  TypeDetail inet = *network.detail;
  inet.name = "inet";
  inet.source_name = "pg_catalog.inet";
  return {.id = TypeId::Carried, .detail = intern(std::move(inet))};
}

// The type in which an argument is passed for a parameter, if it can be.
std::optional<Type> passed_type(Type argument, std::string_view parameter, Type subject, const NameResolver& names) {
  if (parameter == "inet") {
    if (family_of(argument) == TypeFamily::Network) return argument;  // the source turns a cidr into an inet
    return argument.is(TypeId::Unknown) ? std::optional(inet_beside(subject)) : std::nullopt;
  }
  const std::optional<Type> wanted = named_type(parameter, subject, names);
  if (!wanted || argument.same_base(*wanted)) return wanted;
  // PostgreSQL would read an untyped factor of money as a float8, and not as the integer that comes first here.
  if (argument.is(TypeId::Unknown)) return wanted->is(TypeId::Int8) ? std::nullopt : wanted;
  const std::optional<Cast> cast = find_cast(argument.with_typmod(-1), *wanted);
  return cast && cast->context == CastContext::Implicit ? wanted : std::nullopt;
}

// daterange(a, b) and daterange(a, b, '[]').
std::optional<CarriedOperation> range_constructor(std::string_view name, std::span<const Type> arguments,
                                                  const NameResolver& names) {
  const std::optional<Type> range = names.find_type("", name);
  if (!range || !bound_type_of(*range) || arguments.size() < 2 || arguments.size() > 3) return std::nullopt;
  CarriedOperation operation{&functions_by_name().at(name), {}, *range};
  for (const Type argument : arguments) {
    const std::string_view parameter = operation.parameters.size() < 2 ? kBound : "text";
    const std::optional<Type> passed = argument.is(TypeId::Unknown) ? named_type(parameter, *range, names)
                                                                    : passed_type(argument, parameter, *range, names);
    if (!passed) return std::nullopt;
    operation.parameters.push_back(*passed);
  }
  return operation;
}

}  // namespace

std::optional<CarriedOperation> find_carried_operation(std::string_view name, std::span<const Type> arguments,
                                                       const NameResolver& names) {
  if (std::ranges::count(kRangeConstructors, name) != 0) return range_constructor(name, arguments, names);
  const auto subject = std::ranges::find(arguments, TypeId::Carried, &Type::id);
  if (subject == arguments.end()) return std::nullopt;
  if ((name == "min" || name == "max") && arguments.size() == 1 && family_of(*subject) == TypeFamily::Network) {
    // Any overload stands for it, since the planner leaves the extremes of a carried type to its source.
    const std::optional<Type> inet = named_type("inet", *subject, names);
    if (inet) return CarriedOperation{find_function(name, {types::AnyEnum}), {*subject}, *inet};
  }
  for (const Overloads& overloads : all_overloads()) {
    if (overloads.family != family_of(*subject) || overloads.parameters.size() != arguments.size() ||
        std::ranges::count(overloads.names, name) == 0) {
      continue;
    }
    std::vector<Type> parameters;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      const std::optional<Type> passed = passed_type(arguments[index], overloads.parameters[index], *subject, names);
      if (passed) parameters.push_back(*passed);
    }
    if (parameters.size() != arguments.size()) continue;
    const std::optional<Type> result = named_type(overloads.result, *subject, names);
    if (result) return CarriedOperation{&functions_by_name().at(name), std::move(parameters), *result};
  }
  return std::nullopt;
}

const Function* find_carried_cast(Type from, Type to) {
  const auto is_long_integer = [](Type type) { return type.is(TypeId::Int4) || type.is(TypeId::Int8); };
  const bool exists = (family_of(from) == TypeFamily::Money && to.is(TypeId::Numeric)) ||
                      (family_of(to) == TypeFamily::Money && (from.is(TypeId::Numeric) || is_long_integer(from))) ||
                      (family_of(from) == TypeFamily::Network && family_of(to) == TypeFamily::Network) ||
                      (builtin_carried_name(from) == "bit" && is_long_integer(to));
  return exists ? &functions_by_name().at(kCarriedCast) : nullptr;
}

Type untyped_operand_type(Type compared) {
  return builtin_carried_name(compared) == "cidr" ? inet_beside(compared) : compared;
}

bool is_carried_operation(const Function& function) {
  if (!is_source_function(function)) return false;
  const auto found = functions_by_name().find(function.name);
  return found != functions_by_name().end() && &found->second == &function;
}

}  // namespace sluice
