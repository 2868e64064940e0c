#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "functions/text/regex/syntax.h"

namespace sluice::jsonpath {

// clang-format off
enum class Operation : std::uint8_t {
  // What starts a chain.
  Root, Current, Last, Variable, Literal, Add, Subtract, Multiply, Divide, Modulo, Plus, Minus,
  // What follows.
  Member, AnyMember, AnyElement, Subscripts, Descendants, Filter, Type, Size, Abs, Floor, Ceiling, Double,
  // Predicates, which also start chains.
  And, Or, Not, IsUnknown, Exists, StartsWith, LikeRegex, Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual,
};
// clang-format on

constexpr bool is_predicate(Operation operation) { return operation >= Operation::And; }

inline constexpr std::int64_t kLastLevel = std::numeric_limits<std::int64_t>::max();

struct Step;
using Chain = std::vector<Step>;

struct Step {
  Operation operation;
  std::vector<Chain> operands{};  // of Subscripts: each one's start, and its end or nothing
  std::string text{};             // a name, a pattern, or a Literal's jsonb
  std::int64_t first_level = 0;   // of Descendants
  std::int64_t last_level = kLastLevel;
  regex::Options regex_options{};
};

struct Path {
  bool lax;
  Chain chain;
};

// Parses the SQL/JSON path language. Throws 42601.
Path parse(std::string_view text);

}  // namespace sluice::jsonpath
