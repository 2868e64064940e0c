#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "catalog/name_resolver.h"
#include "functions/function.h"

namespace sluice {

// The operators, functions and casts that PostgreSQL has for money, network addresses, ranges and bit strings. The
// gateway knows their signatures, and only the source of the carried type runs them.

inline constexpr std::string_view kCarriedCast = "cast";

struct CarriedOperation {
  const Function* function;
  std::vector<Type> parameters;
  Type result;
};

// By an operator's symbol or a function's name.
std::optional<CarriedOperation> find_carried_operation(std::string_view name, std::span<const Type> arguments,
                                                       const NameResolver& names);
// A function named kCarriedCast, or null when PostgreSQL has no such cast.
const Function* find_carried_cast(Type from, Type to);

// The type in which an untyped value is read to be compared with this one. A cidr has only the comparisons of inet.
Type untyped_operand_type(Type compared);

bool is_carried_operation(const Function& function);

}  // namespace sluice
