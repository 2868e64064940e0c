#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sluice::jsonpath {

// clang-format off
enum class Operation : std::uint8_t {
  // What starts a chain.
  Root, Current, Last, Variable, Literal, Add, Subtract, Multiply, Divide, Modulo, Plus, Minus,
  // What follows.
  Member, AnyMember, AnyElement, Subscripts, Descendants, Filter, Type, Size, Abs, Floor, Ceiling, Double,
  DateTime, KeyValue,
  // Predicates, which also start chains.
  And, Or, Not, IsUnknown, Exists, StartsWith, LikeRegex, Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual,
};
// clang-format on

constexpr bool is_predicate(Operation operation) { return operation >= Operation::And; }

inline constexpr std::int64_t kLastLevel = std::numeric_limits<std::int64_t>::max();

using Spelling = std::pair<std::string_view, Operation>;

inline constexpr Spelling kComparisons[] = {{"==", Operation::Equal},    {"!=", Operation::NotEqual},
                                            {"<>", Operation::NotEqual}, {"<=", Operation::LessOrEqual},
                                            {"<", Operation::Less},      {">=", Operation::GreaterOrEqual},
                                            {">", Operation::Greater}};
inline constexpr Spelling kSums[] = {{"+", Operation::Add}, {"-", Operation::Subtract}};
inline constexpr Spelling kProducts[] = {
    {"*", Operation::Multiply}, {"/", Operation::Divide}, {"%", Operation::Modulo}};
inline constexpr Spelling kSigns[] = {{"+", Operation::Plus}, {"-", Operation::Minus}};
inline constexpr Spelling kMethods[] = {{"type", Operation::Type},         {"size", Operation::Size},
                                        {"abs", Operation::Abs},           {"floor", Operation::Floor},
                                        {"ceiling", Operation::Ceiling},   {"double", Operation::Double},
                                        {"datetime", Operation::DateTime}, {"keyvalue", Operation::KeyValue}};

struct Step;
using Chain = std::vector<Step>;

struct Step {
  Operation operation;
  std::vector<Chain> operands{};  // of Subscripts: each one's start, and its end or nothing; of DateTime: its picture
  std::string text{};             // a name, a pattern, or a Literal's jsonb
  std::int64_t first_level = 0;   // of Descendants
  std::int64_t last_level = kLastLevel;
  std::string flags{};  // of LikeRegex, in the order ismxq
};

struct Path {
  bool lax;
  Chain chain;
};

// Parses the SQL/JSON path language. Throws 42601.
Path parse(std::string_view text);

// As PostgreSQL prints it, which does not always read back. So a value of the type is the text as it was written.
void append_path(const Path& path, std::string& out);

}  // namespace sluice::jsonpath
