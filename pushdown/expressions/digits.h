#pragma once

#include <span>
#include <string>

#include "pushdown/expressions/operand.h"

namespace sluice::pushdown {

// Follows the digits of decimals through a source that gives each expression one precision and scale, and rounds or
// saturates past its limits.

inline bool has_fixed_scale(const Capabilities& capabilities, Type type) {
  return type.is(TypeId::Numeric) && capabilities.has(Feature::FixedScale);
}

void require_digits(const Capabilities& capabilities, Digits digits);
// Whether PostgreSQL may show these with different scales.
bool scales_differ(std::span<const Operand> operands);
// Holds any of the operands. The caller says which scale is shown, if they differ.
NumericTraits widest(const Capabilities& capabilities, std::span<const Operand> operands);

// `places` is the scale that the call rounds to, or the power of ten that it divides by.
NumericTraits result_digits(const Capabilities& capabilities, const FunctionRule& rule,
                            std::span<const Operand> arguments, Type result, int places);

// SQL that returns a decimal with the scale that PostgreSQL would show.
std::string with_shown_scale(const Capabilities& capabilities, const Operand& operand);

}  // namespace sluice::pushdown
