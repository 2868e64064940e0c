#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "functions/function.h"

namespace sluice {

// A row of pg_proc or of pg_operator.
struct Routine {
  Oid oid;
  std::string name;
  std::vector<Type> parameters;
  Type result;
  const Function* function = nullptr;  // null for a type's I/O function, and for a comparison
};

std::span<const Routine> builtin_functions();
std::span<const Routine> builtin_operators();
const Routine* routine_by_oid(std::span<const Routine> routines, Oid oid);

// The name of each parameter, or none; with the default after an equals sign.
std::vector<std::string_view> parameter_declarations(const Routine& routine);
bool returns_set(const Routine& routine);

enum class IoFunction : std::uint8_t { In, Out, Receive, Send };
Oid io_function_oid(Type type, IoFunction which);  // 0 when there is none

struct CollationEntry {
  Oid oid;
  std::string name;
  Collation collation;
};

std::span<const CollationEntry> builtin_collations();
Oid collation_oid(Type type);  // 0 for a type without collations

// The default btree operator class; 0 for a type without an order.
Oid operator_class_oid(Type type);

}  // namespace sluice
