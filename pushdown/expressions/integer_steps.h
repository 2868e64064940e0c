#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "core/numeric/numeric.h"
#include "pushdown/scope.h"

namespace sluice::pushdown {

// The steps by which a source computes on ordinals and units. A capability file has them among its functions, though no
// query can name them.

inline constexpr std::string_view kQuotientStep = "integer_quotient(int8,int8)";
inline constexpr std::string_view kTimestampStep = "timestamp_of_ordinal(int8)";
inline constexpr std::string_view kMonthsStep = "plus_months(timestamp,int4)";
inline constexpr std::string_view kJulianTextStep = "julian_text(int8,int8)";
inline constexpr std::string_view kUnitsStep = "units_of(numeric,int8)";
inline constexpr std::string_view kUnitsTextStep = "units_text(int8,int4)";

bool has_step(const Scope& scope, std::string_view step);
std::string write_step(const Scope& scope, std::string_view step, std::initializer_list<std::string> arguments);

// SQL terms added up, which need parentheses to stand as an operand. Some sources allow few of those.
using Sum = std::string;

std::string enclosed(const Sum& sum);
Sum plus(const Sum& sum, Int128 number);
// Rounds down, where the sources round towards zero. The result is known to be at least `-most`.
Sum floor_quotient(const Scope& scope, const Sum& dividend, Int128 divisor, Int128 most);

}  // namespace sluice::pushdown
