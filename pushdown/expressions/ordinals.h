#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "pushdown/expressions/integer_steps.h"

namespace sluice::pushdown {

// A source whose calendar ends in 9999 cannot add days to a date, but it can to the date's ordinal: its days, or a
// timestamp's microseconds, from 2000-01-01. Ordinals compare as the values do.

inline bool is_moment(Type type) {
  return type.is(TypeId::Date) || type.is(TypeId::Timestamp) || type.is(TypeId::TimestampTz);
}

// Whether the source can compute this date or timestamp only as an ordinal, in a dialect that has them.
bool needs_ordinal(Scope& scope, const Expr& expr);
// For a comparison.
std::string translate_ordinal(Scope& scope, const Expr& expr);

// Refuses what might leave PostgreSQL's range, or be more than this many days from 1970.
inline constexpr std::int64_t kMostNearDays = 4'500'000;
Sum translate_near_ordinal(Scope& scope, const Expr& expr);
// Such an ordinal as text that reads as the date or timestamp.
std::string ordinal_text(const Scope& scope, const Operand& ordinal);

// Whether it calls extract() or date_part() on a date or timestamp.
bool is_field(const Expr& expr);
// The present first argument of such a call or of date_trunc(), in lower case; empty if there is none.
std::string unit_of(const Scope& scope, const Expr& expr);
bool is_year_field(std::string_view unit);
bool is_field_within_year(std::string_view unit);  // and a whole number
// For a field of something that needs an ordinal.
Operand translate_ordinal_field(Scope& scope, const Expr& expr);

}  // namespace sluice::pushdown
