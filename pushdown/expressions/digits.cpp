#include "pushdown/expressions/digits.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

namespace sluice::pushdown {
namespace {

// A sum of 10^12 rows.
constexpr int kSumGrowth = 12;
// A source with fewer digits to spare still adds a million rows of the greatest value, and then reports the overflow.
constexpr int kLeastSumGrowth = 6;

int whole_digits_of(Type type) {
  if (type.is(TypeId::Int2)) return 5;
  return type.is(TypeId::Int4) ? 10 : 19;
}

NumericTraits traits_of(const Operand& operand) {
  return operand.type.is(TypeId::Numeric) ? operand.numeric : NumericTraits{{whole_digits_of(operand.type), 0}, {}};
}

NumericTraits sum_or_remainder(const Capabilities& capabilities, std::span<const Operand> arguments) {
  NumericTraits result = widest(capabilities, arguments);
  const bool is_always_shown = std::ranges::any_of(arguments, [&](const Operand& argument) {
    return argument.numeric.shown_scale.empty() && argument.numeric.digits.scale == result.digits.scale;
  });
  if (!is_always_shown) {
    result.shown_scale = absl::StrCat("GREATEST(", arguments.front().numeric.scale_sql(), ", ",
                                      arguments.back().numeric.scale_sql(), ")");
  }
  return result;
}

NumericTraits product(const Capabilities& capabilities, const NumericTraits& left, const NumericTraits& right) {
  NumericTraits result{{left.digits.whole + right.digits.whole, left.digits.scale + right.digits.scale},
                       {},
                       left.scale_known && right.scale_known};
  const std::size_t limit = capabilities.limits.product_digits;
  if (limit != 0 && result.digits.whole + result.digits.scale > static_cast<int>(limit)) {
    refuse("a product with this many digits");
  }
  if (!left.shown_scale.empty() || !right.shown_scale.empty()) {
    result.shown_scale = absl::StrCat("(", left.scale_sql(), " + ", right.scale_sql(), ")");
  }
  return result;
}

// PostgreSQL rounds a quotient to 16 digits or a few more, by groups of four, and shows them all.
NumericTraits shifted(Digits dividend, int places) {
  constexpr int kSignificantDigits = 16;
  const Digits quotient{std::max(dividend.whole - places, 0), dividend.scale + places};
  if (quotient.scale > kSignificantDigits - (quotient.whole - 1) / 4 * 4) refuse("a quotient with this many digits");
  return {quotient, {}, false};
}

NumericTraits rounded(const NumericTraits& argument, int places) {
  return {{argument.digits.whole + (argument.digits.scale > places ? 1 : 0), std::max(places, 0)}, {}};
}

NumericTraits fitted(const NumericTraits& argument, std::int32_t typmod) {
  NumericTraits result = rounded(argument, typmod_scale(typmod));
  if (typmod_scale(typmod) < 0 || result.digits.whole + result.digits.scale > typmod_precision(typmod)) {
    refuse("a cast that may overflow");
  }
  return result;
}

NumericTraits total(const Capabilities& capabilities, const Operand& argument) {
  NumericTraits result = traits_of(argument);
  const int spare = static_cast<int>(capabilities.limits.digits) - result.digits.whole - result.digits.scale;
  result.digits.whole += std::clamp(spare, kLeastSumGrowth, kSumGrowth);
  if (!result.shown_scale.empty()) {
    result.shown_scale =
        absl::StrCat("MAX(CASE WHEN ", argument.sql, " IS NOT NULL THEN ", result.shown_scale, " END)");
  }
  return result;
}

NumericTraits picked(const Capabilities& capabilities, std::span<const Operand> arguments) {
  NumericTraits result = widest(capabilities, arguments);
  result.scale_known = result.scale_known && !scales_differ(arguments);
  return result;
}

NumericTraits unchecked_digits(const Capabilities& capabilities, const FunctionRule& rule,
                               std::span<const Operand> arguments, Type result, int places) {
  switch (rule.digits) {
    case DigitsRule::Fixed: return {{whole_digits_of(types::Int8), rule.scale}, {}};
    case DigitsRule::Same: return traits_of(arguments.front());
    case DigitsRule::Picked: return picked(capabilities, arguments);
    case DigitsRule::Remainder: return sum_or_remainder(capabilities, arguments);
    case DigitsRule::Multiply: return product(capabilities, traits_of(arguments.front()), traits_of(arguments.back()));
    case DigitsRule::Shifted: return shifted(traits_of(arguments.front()).digits, places);
    case DigitsRule::Rounded: return rounded(traits_of(arguments.front()), places);
    case DigitsRule::Typmod: return fitted(traits_of(arguments.front()), result.typmod);
    case DigitsRule::Total: return total(capabilities, arguments.front());
    case DigitsRule::Add: break;
  }
  NumericTraits sum = sum_or_remainder(capabilities, arguments);
  ++sum.digits.whole;
  return sum;
}

}  // namespace

void require_digits(const Capabilities& capabilities, Digits digits) {
  const Limits& limits = capabilities.limits;
  if (limits.digits == 0) return;
  if (digits.whole + digits.scale > static_cast<int>(limits.digits) || digits.scale > static_cast<int>(limits.scale)) {
    refuse("a numeric with this many digits");
  }
}

bool scales_differ(std::span<const Operand> operands) {
  return std::ranges::any_of(operands, [&](const Operand& operand) {
    return operand.type.is(TypeId::Numeric) &&
           (!operand.numeric.shown_scale.empty() || operand.numeric.digits.scale != operands[0].numeric.digits.scale);
  });
}

NumericTraits widest(const Capabilities& capabilities, std::span<const Operand> operands) {
  NumericTraits result;
  for (const Operand& operand : operands) {
    result.digits.whole = std::max(result.digits.whole, operand.numeric.digits.whole);
    result.digits.scale = std::max(result.digits.scale, operand.numeric.digits.scale);
    result.scale_known = result.scale_known && operand.numeric.scale_known;
  }
  require_digits(capabilities, result.digits);
  return result;
}

NumericTraits result_digits(const Capabilities& capabilities, const FunctionRule& rule,
                            std::span<const Operand> arguments, Type result, int places) {
  if (arguments.empty()) refuse("a numeric function without arguments");
  NumericTraits traits = unchecked_digits(capabilities, rule, arguments, result, places);
  require_digits(capabilities, traits.digits);
  return traits;
}

std::string with_shown_scale(const Capabilities& capabilities, const Operand& operand) {
  const NumericTraits& traits = operand.numeric;
  if (traits.scale_known && traits.shown_scale.empty()) return operand.sql;
  if (!traits.scale_known || !capabilities.syntax.rescale) refuse("a numeric whose scale varies from row to row");
  return capabilities.syntax.rescale.term({operand.sql, traits.shown_scale});
}

}  // namespace sluice::pushdown
