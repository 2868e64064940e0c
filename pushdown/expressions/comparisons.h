#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pushdown/expressions/expressions.h"

namespace sluice::pushdown {

std::string translate_comparison(Scope& scope, CompareOp op, const Expr& left, const Expr& right, Use use);
std::string translate_in_list(Scope& scope, const Expr& expr, Use use);
std::string translate_quantified(Scope& scope, const Expr& expr, Use use);
// For an equality or IN on a column that the source compares more loosely than Sluice.
std::optional<std::string> translate_superset_comparison(Scope& scope, const Expr& expr);

// These write SQL when the values are known.

// `value` need not be one that the source holds. Nothing when the comparison has no exact form.
std::optional<std::string> compare_with_value(Renderer& renderer, const Operand& subject, CompareOp op,
                                              const Value& value, const Expr& origin, Use use);
// The items are SQL for values that the source holds.
std::string list_test(const Capabilities& capabilities, const Operand& subject, const std::vector<std::string>& items,
                      Use use);
// The part of a list_test() that is only there for an index; nothing if none would be served.
std::optional<std::string> list_lookup(const Capabilities& capabilities, const Operand& subject,
                                       const std::vector<std::string>& items);
// The subject as a condition compares it with values, none of which stands for NULL.
const std::string& form_in_condition(const Operand& subject);

}  // namespace sluice::pushdown
