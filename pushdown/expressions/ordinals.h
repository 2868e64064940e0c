#pragma once

#include <string>

#include "pushdown/scope.h"

namespace sluice::pushdown {

// A source whose calendar ends in 9999 cannot add days to a date, but it can to the date's ordinal: its days, or a
// timestamp's microseconds, from 2000-01-01. Ordinals compare as the values do.

// Whether the expression adds to a date or timestamp, in a dialect that has ordinals for it.
bool needs_ordinal(const Scope& scope, const Expr& expr);
std::string translate_ordinal(Scope& scope, const Expr& expr);

}  // namespace sluice::pushdown
