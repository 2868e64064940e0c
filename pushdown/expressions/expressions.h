#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pushdown/scope.h"

namespace sluice::pushdown {

// Where a boolean stands. A condition only selects rows, so it may be false in place of NULL, which leaves room for
// forms that an index serves.
enum class Use : std::uint8_t { Value, Condition };

// Each throws a Refusal when the source has no exact form.

Operand translate_operand(Scope& scope, const Expr& expr);
// Also takes a column that the source searches by equality only.
Operand translate_equated(Scope& scope, const Expr& expr);
// Also takes a column that the source can only hand over.
Operand translate_output(Scope& scope, const Expr& expr);
std::string translate_predicate(Scope& scope, const Expr& expr, Use use);

// A condition that holds wherever `expr` does, and is exact unless scope.weakened_because says otherwise. Nothing when
// only TRUE would do.
std::optional<std::string> translate_superset(Scope& scope, const Expr& expr);

// The terms joined by " AND " or " OR ", as one operand.
std::string connect(const std::vector<std::string>& terms, std::string_view connective);

inline constexpr std::string_view kAlwaysTrue = "(1 = 1)";
inline constexpr std::string_view kAlwaysFalse = "(1 = 0)";

}  // namespace sluice::pushdown
