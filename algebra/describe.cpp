#include "algebra/describe.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "algebra/traversal.h"
#include "core/codec.h"
#include "core/text/identifier.h"
#include "functions/function.h"

namespace sluice {
namespace {

std::string describe_list(std::span<const Expr> items, std::string_view separator, const ColumnFactory& columns) {
  constexpr std::size_t kMostShown = 50;
  std::string text;
  for (const Expr& item : items.first(std::min(items.size(), kMostShown))) {
    if (!text.empty()) text += separator;
    text += describe(item, columns);
  }
  if (items.size() > kMostShown) text += fmt::format("{}... {} more", separator, items.size() - kMostShown);
  return text;
}

std::string describe_constant(const Value& value) {
  const Type type = value.type();
  if (value.is_null()) return "NULL";
  if (type.is(TypeId::Bool)) return value.as<bool>() ? "true" : "false";
  if (is_object_name(type.element())) return type.is_array ? "'{...}'" : std::to_string(value.as<std::int64_t>());
  std::string text = to_text(value);
  if (is_integer(type) || type.is(TypeId::Numeric)) return text;
  return is_string(type) ? quote_literal(text) : fmt::format("{}::{}", quote_literal(text), type_name(type));
}

std::string describe_case(const std::vector<Expr>& arguments, const ColumnFactory& columns) {
  std::string text = "CASE";
  for (std::size_t arm = 0; arm + 1 < arguments.size(); arm += 2) {
    text += fmt::format(" WHEN {} THEN {}", describe(arguments[arm], columns), describe(arguments[arm + 1], columns));
  }
  return fmt::format("{} ELSE {} END", text, describe(arguments.back(), columns));
}

}  // namespace

std::string describe(const Function& function, const std::vector<Expr>& arguments, const ColumnFactory& columns) {
  const bool is_operator = !absl::ascii_isalpha(function.name.front()) && function.name.front() != '_';
  if (!is_operator) return fmt::format("{}({})", function.name, describe_list(arguments, ", ", columns));
  if (arguments.size() == 1) return fmt::format("({} {})", function.name, describe(arguments[0], columns));
  return fmt::format("({})", describe_list(arguments, fmt::format(" {} ", function.name), columns));
}

std::string describe(const Expr& expr, const ColumnFactory& columns) {
  const std::span<const Expr> arguments = expr->arguments;
  const auto argument = [&](std::size_t index) { return describe(arguments[index], columns); };
  switch (expr->kind) {
    case ExprKind::Column: return columns.name_of(expr->index);
    case ExprKind::Constant: return describe_constant(expr->value);
    case ExprKind::Parameter: return fmt::format("${}", expr->index + 1);
    case ExprKind::Call: return describe(*expr->function, expr->arguments, columns);
    case ExprKind::Cast: return fmt::format("{}::{}", argument(0), type_name_with_typmod(expr->type));
    case ExprKind::Compare: return fmt::format("({} {} {})", argument(0), symbol_of(expr->op), argument(1));
    case ExprKind::And: return fmt::format("({})", describe_list(arguments, " AND ", columns));
    case ExprKind::Or: return fmt::format("({})", describe_list(arguments, " OR ", columns));
    case ExprKind::Not: return fmt::format("(NOT {})", argument(0));
    case ExprKind::IsNull: return fmt::format("({} IS NULL)", argument(0));
    case ExprKind::Case: return describe_case(expr->arguments, columns);
    case ExprKind::Coalesce: return fmt::format("COALESCE({})", describe_list(arguments, ", ", columns));
    case ExprKind::InList:
      return fmt::format("({} IN ({}))", argument(0), describe_list(arguments.subspan(1), ", ", columns));
    case ExprKind::AnyOf:
    case ExprKind::AllOf:
      return fmt::format("({} {} {} ({}))", argument(0),
                         expr->function != nullptr ? expr->function->name : symbol_of(expr->op),
                         expr->kind == ExprKind::AnyOf ? "ANY" : "ALL", argument(1));
    case ExprKind::KeyFilter:
      return fmt::format("(({}) IN keys {})", describe_list(arguments, ", ", columns), expr->index);
    case ExprKind::Scalar:
    case ExprKind::Exists:
    case ExprKind::AnyRow: break;
  }
  return "(subquery)";
}

std::string describe(const SortKey& key, const ColumnFactory& columns) {
  std::string text = columns.name_of(key.column.id);
  if (key.descending) text += " DESC";
  if (key.nulls_first != key.descending) text += key.nulls_first ? " NULLS FIRST" : " NULLS LAST";
  return text;
}

std::string describe(const AggregateCall& call, const ColumnFactory& columns) {
  std::string text = fmt::format("{}({}{})", call.function->name, call.distinct ? "DISTINCT " : "",
                                 call.arguments.empty() ? "*" : describe_list(call.arguments, ", ", columns));
  if (call.filter) text += fmt::format(" FILTER (WHERE {})", describe(call.filter, columns));
  return text;
}

std::string describe(const Plan& plan, const ColumnFactory& columns, std::size_t depth) {
  constexpr const char* kNames[] = {"Scan",   "Values",     "Filter",    "Project",    "Join",  "Aggregate",
                                    "Window", "Sort",       "Limit",     "DistinctOn", "SetOp", "Expand",
                                    "With",   "SharedScan", "Recursion", "Shipped"};
  static_assert(std::size(kNames) == std::variant_size_v<Operator>);
  std::string text = std::string(2 * depth + 2, ' ') + kNames[plan->op.index()];
  if (const auto* join = plan->as<Join>())
    text += fmt::format(" {}{}", name_of(join->kind), join->lateral ? " lateral" : "");
  if (const auto* scan = plan->as<Scan>()) text += fmt::format(" {}.{}", scan->table->schema, scan->table->name);
  std::vector<Expr> parts;
  for_each_expression(plan->op, [&](const Expr& expr) { parts.push_back(expr); });
  if (plan->inputs.empty()) {
    for (const Column column : plan->output) parts.push_back(column_ref(column));
  }
  text += fmt::format(" [{}]", describe_list(parts, ", ", columns));
  for (const Plan& input : plan->inputs) text += '\n' + describe(input, columns, depth + 1);
  return text;
}

const char* name_of(JoinKind kind) {
  constexpr const char* kNames[] = {"Inner", "Left", "Full", "Semi", "Anti", "Single", "Mark"};
  return kNames[static_cast<std::size_t>(kind)];
}

}  // namespace sluice
