#pragma once

#include "pushdown/scope.h"

namespace sluice::pushdown {

// `subject op bound` as a condition on what `subject` casts between local time and an instant, with the bound converted
// in its place. That needs no time zones at the source, and its index serves it. Null unless `subject` is such a cast,
// and `bound` a value that no change of the clocks makes ambiguous.
Expr without_zone_cast(Scope& scope, const Expr& subject, CompareOp op, const Expr& bound);

}  // namespace sluice::pushdown
