#include "pushdown/expressions/comparisons.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>

#include "core/array.h"
#include "functions/function.h"
#include "pushdown/expressions/local_times.h"
#include "pushdown/expressions/ordinals.h"

namespace sluice::pushdown {
namespace {

// A list this short is repeated for a column without an index too, since it informs the source's estimates.
constexpr std::size_t kShortList = 16;

bool is_ordering(CompareOp op) {
  return op != CompareOp::Equal && op != CompareOp::NotEqual && op != CompareOp::NotDistinct;
}
bool bounds_below(CompareOp op) {
  return op == CompareOp::Equal || op == CompareOp::Greater || op == CompareOp::GreaterEqual;
}
bool bounds_above(CompareOp op) { return bounds_below(commuted(op)); }

std::string infix(const std::string& left, CompareOp op, const std::string& right) {
  return absl::StrCat("(", left, " ", symbol_of(op), " ", right, ")");
}

// Adds the conditions on the bare column that follow from `column op other`.
void add_index_terms(const Operand& column, CompareOp op, const std::string& other, Comparand comparand,
                     std::vector<std::string>& terms) {
  const ColumnRule* rule = column.rule();
  if (rule == nullptr) return;
  const StoredColumn& stored = *column.stored;
  if (op == CompareOp::Equal && rule->lookup) {
    terms.push_back(infix(stored.sql, op, stored.lookup_form(other, comparand)));
    return;
  }
  if (bounds_below(op) && rule->lower) {
    terms.push_back(infix(stored.sql, CompareOp::GreaterEqual, stored.fill(rule->lower, {other})));
  }
  if (bounds_above(op) && rule->upper) {
    terms.push_back(infix(stored.sql, CompareOp::LessEqual, stored.fill(rule->upper, {other})));
  }
}

bool are_stored_alike(const Operand& left, const Operand& right) {
  return left.rule() != nullptr && left.rule() == right.rule() &&
         left.stored->column->collation == right.stored->column->collation;
}

std::string compare_operands(const Operand& left, CompareOp op, const Operand& right, Use use) {
  if (use == Use::Value) return infix(left.compared(), op, right.compared());
  std::vector<std::string> terms;
  if (op == CompareOp::Equal && are_stored_alike(left, right) && left.rule()->lookup) {
    terms.push_back(infix(left.stored->sql, op, right.stored->sql));
  } else {
    add_index_terms(left, op, right.sql, Comparand::Expression, terms);
    add_index_terms(right, commuted(op), left.sql, Comparand::Expression, terms);
  }
  terms.push_back(infix(form_in_condition(left), op, form_in_condition(right)));
  if (left.has_null_stand_in()) terms.push_back(left.stored_value_test());
  if (right.has_null_stand_in()) terms.push_back(right.stored_value_test());
  return connect(terms, " AND ");
}

// A comparison that has one outcome for every value of the subject.
std::string known_outcome(const Operand& subject, bool outcome, Use use) {
  if (use == Use::Condition) return outcome ? "(NOT " + subject.null_test() + ')' : std::string(kAlwaysFalse);
  return infix(subject.sql, outcome ? CompareOp::Equal : CompareOp::NotEqual, subject.sql);
}

Operand compared_operand(Scope& scope, const Expr& expr, CompareOp op, Use use) {
  return op == CompareOp::Equal && use == Use::Condition ? translate_equated(scope, expr)
                                                         : translate_operand(scope, expr);
}

std::string value_comparison(Scope& scope, const Expr& subject_expr, CompareOp op, const Expr& value, Use use) {
  if (const Expr direct = without_zone_cast(scope, subject_expr, op, value))
    return translate_predicate(scope, direct, use);
  const Capabilities& capabilities = scope.capabilities;
  Operand subject = compared_operand(scope, subject_expr, op, use);
  scope.require_type(value->type);
  if (is_ordering(op)) subject = ordered_form(capabilities, std::move(subject));
  if (is_ordering(op) && value->type.is(TypeId::Numeric) && capabilities.limits.digits != 0) {
    const ValueWriter writer(capabilities);
    if (!scope.assume(value, [writer](const Value& bound) { return writer.fit(bound) != Fit::Unequal; })) {
      refuse("a numeric with this many digits");
    }
  }
  std::string sketch = infix(subject.sql, op, "?");
  const auto write = [subject, op, value, use](Renderer& renderer, std::span<const Value> values) {
    std::optional<std::string> sql = compare_with_value(renderer, subject, op, values[0], value, use);
    if (!sql) throw_value_not_pushed();
    return std::move(*sql);
  };
  return scope.add_hole({std::move(sketch), {value}, write});
}

std::string not_distinct(Scope& scope, const Operand& left, const Operand& right, Use use) {
  if (use == Use::Condition && !(left.nullable && right.nullable)) {
    return compare_operands(left, CompareOp::Equal, right, use);
  }
  const Syntax& syntax = scope.capabilities.syntax;
  const bool joins = !left.constant && !right.constant && left.type.same_base(right.type) && !left.type.is_array;
  const SqlTemplate& form = joins && syntax.not_distinct_join ? syntax.not_distinct_join : syntax.not_distinct;
  if (!form) refuse("IS NOT DISTINCT FROM");
  return form.term({left.compared(), right.compared()});
}

std::string in_lists(const std::string& subject, const std::vector<std::string>& items, std::size_t limit) {
  const std::size_t step = limit == 0 ? items.size() : limit;
  std::vector<std::string> lists;
  for (std::size_t first = 0; first < items.size(); first += step) {
    const auto part = std::span(items).subspan(first, std::min(step, items.size() - first));
    lists.push_back(absl::StrCat("(", subject, " IN (", absl::StrJoin(part, ", "), "))"));
  }
  return connect(lists, " OR ");
}

// `origins` has the expression behind each value, or one for them all.
std::vector<std::string> held_items(Renderer& renderer, std::span<const Value> values, const std::vector<Expr>& origins,
                                    Use use) {
  std::vector<std::string> items;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (renderer.fit(values[i]) != Fit::Held || (values[i].is_null() && use == Use::Condition)) continue;
    items.push_back(renderer.value(origins[std::min(i, origins.size() - 1)], values[i]));
  }
  return items;
}

std::string array_membership(Scope& scope, const Expr& expr, Use use) {
  const Operand subject = compared_operand(scope, expr->arguments[0], CompareOp::Equal, use);
  const Expr array = expr->arguments[1];
  scope.require_type(array->type.element());
  const auto write = [subject, array, use](Renderer& renderer, std::span<const Value> values) {
    if (values[0].is_null()) return infix(subject.sql, CompareOp::Equal, "NULL");
    const Vector elements = array_elements(values[0]);
    if (elements.size() == 0) return std::string(kAlwaysFalse);
    std::vector<Value> members;
    for (std::size_t row = 0; row < elements.size(); ++row) members.push_back(elements.value(row));
    return list_test(renderer.capabilities(), subject, held_items(renderer, members, {array}, use), use);
  };
  return scope.add_hole({absl::StrCat("(", subject.sql, " IN (?))"), {array}, write});
}

}  // namespace

const std::string& form_in_condition(const Operand& subject) {
  return subject.has_null_stand_in() ? subject.stored->sql : subject.compared();
}

std::optional<std::string> compare_with_value(Renderer& renderer, const Operand& subject, CompareOp op,
                                              const Value& value, const Expr& origin, Use use) {
  switch (renderer.fit(value)) {
    case Fit::Below: return known_outcome(subject, !bounds_above(op), use);
    case Fit::Above: return known_outcome(subject, !bounds_below(op), use);
    case Fit::Unequal:
      if (is_ordering(op)) return std::nullopt;
      return known_outcome(subject, op == CompareOp::NotEqual, use);
    case Fit::Held: break;
  }
  const std::string sql = origin ? renderer.value(origin, value) : renderer.parameter(value);
  if (use == Use::Value || value.is_null()) return infix(subject.compared(), op, sql);
  std::vector<std::string> terms;
  add_index_terms(subject, op, sql, Comparand::Value, terms);
  terms.push_back(infix(form_in_condition(subject), op, sql));
  if (subject.has_null_stand_in() && !bounds_below(op)) terms.push_back(subject.stored_value_test());
  return connect(terms, " AND ");
}

std::optional<std::string> list_lookup(const Capabilities& capabilities, const Operand& subject,
                                       const std::vector<std::string>& items) {
  if (subject.rule() == nullptr || !subject.rule()->lookup) return std::nullopt;
  if (items.size() > kShortList && !subject.stored->may_be_indexed()) return std::nullopt;
  std::vector<std::string> forms;
  forms.reserve(items.size());
  for (const std::string& item : items) forms.push_back(subject.stored->lookup_form(item, Comparand::Value));
  return in_lists(subject.stored->sql, forms, capabilities.limits.in_list);
}

std::string list_test(const Capabilities& capabilities, const Operand& subject, const std::vector<std::string>& items,
                      Use use) {
  if (items.empty()) return known_outcome(subject, false, use);
  if (use == Use::Value) return in_lists(subject.compared(), items, capabilities.limits.in_list);
  const std::string exact = in_lists(form_in_condition(subject), items, capabilities.limits.in_list);
  const std::optional<std::string> lookup = list_lookup(capabilities, subject, items);
  return lookup ? connect({*lookup, exact}, " AND ") : exact;
}

std::string translate_comparison(Scope& scope, CompareOp op, const Expr& left, const Expr& right, Use use) {
  if (op != CompareOp::NotDistinct) {
    if (needs_ordinal(scope, left) || needs_ordinal(scope, right)) {
      const std::string first = translate_ordinal(scope, left);
      return infix(first, op, translate_ordinal(scope, right));
    }
    if (scope.is_value(right)) return value_comparison(scope, left, op, right, use);
    if (scope.is_value(left)) return value_comparison(scope, right, commuted(op), left, use);
  }
  std::array sides = {compared_operand(scope, left, op, use), compared_operand(scope, right, op, use)};
  unify_collations(scope.capabilities, sides);
  if (op == CompareOp::NotDistinct) return not_distinct(scope, sides[0], sides[1], use);
  if (is_ordering(op)) order_alike(scope.capabilities, sides);
  return compare_operands(sides[0], op, sides[1], use);
}

std::string translate_in_list(Scope& scope, const Expr& expr, Use use) {
  std::vector<Expr> values;
  std::vector<std::string> terms;
  for (const Expr& item : std::span(expr->arguments).subspan(1)) {
    scope.require_type(item->type);
    if (scope.is_value(item) && !scope.is_value(expr->arguments[0])) {
      values.push_back(item);
    } else {
      terms.push_back(translate_comparison(scope, CompareOp::Equal, expr->arguments[0], item, use));
    }
  }
  scope.require_terms(terms.size());
  if (!values.empty()) {
    const Operand subject = compared_operand(scope, expr->arguments[0], CompareOp::Equal, use);
    const auto write = [subject, values, use](Renderer& renderer, std::span<const Value> members) {
      return list_test(renderer.capabilities(), subject, held_items(renderer, members, values, use), use);
    };
    terms.push_back(scope.add_hole({absl::StrCat("(", subject.sql, " IN (?))"), values, write}));
  }
  return connect(terms, " OR ");
}

std::string translate_quantified(Scope& scope, const Expr& expr, Use use) {
  const bool is_any = expr->kind == ExprKind::AnyOf;
  const Capabilities& capabilities = scope.capabilities;
  if (!expr->arguments[1]->type.is_array) refuse("ANY or ALL over " + type_name(expr->arguments[1]->type));
  if (!capabilities.has(Feature::Arrays)) {
    const bool is_membership =
        expr->function == nullptr && expr->op == (is_any ? CompareOp::Equal : CompareOp::NotEqual);
    if (!is_membership || !scope.is_value(expr->arguments[1])) refuse("ANY or ALL over an array");
    return is_any ? array_membership(scope, expr, use) : "(NOT " + array_membership(scope, expr, Use::Value) + ')';
  }
  std::array sides = {translate_operand(scope, expr->arguments[0]), translate_operand(scope, expr->arguments[1])};
  unify_collations(capabilities, sides);
  std::string symbol = symbol_of(expr->op);
  if (expr->function != nullptr) {
    symbol = expr->function->name;
    const bool maps_case = symbol == "~~*" || symbol == "!~~*";
    const std::vector<FunctionRule>* rules = capabilities.rules_for(signature_of(*expr->function), symbol);
    if (rules == nullptr || rules->empty() || (!maps_case && symbol != "~~" && symbol != "!~~")) {
      refuse(signature_of(*expr->function) + " with ANY or ALL");
    }
    if (maps_case) map_case(capabilities, sides);
  } else if (is_ordering(expr->op)) {
    order_alike(capabilities, sides);
  }
  // The cast keeps a scalar subquery from being read as the rows to compare with.
  return absl::StrCat("(", sides[0].sql, " ", symbol, is_any ? " ANY (" : " ALL (", sides[1].sql,
                      sides[1].constant ? "" : "::" + cast_name(sides[1].type.with_typmod(-1)), "))");
}

std::optional<std::string> translate_superset_comparison(Scope& scope, const Expr& expr) {
  const bool is_equality = expr->kind == ExprKind::Compare && expr->op == CompareOp::Equal;
  if (!is_equality && expr->kind != ExprKind::InList) return std::nullopt;
  std::vector<Expr> arguments = expr->arguments;
  if (is_equality && scope.is_value(arguments[0])) std::swap(arguments[0], arguments[1]);
  const Operand subject = translate_output(scope, arguments[0]);
  if (subject.rule() == nullptr || !subject.rule()->lookup) return std::nullopt;
  std::vector<std::string> items;
  for (const Expr& item : std::span(arguments).subspan(1)) {
    if (!scope.is_value(item)) return std::nullopt;
    items.push_back(translate_operand(scope, item).sql);
  }
  return list_lookup(scope.capabilities, subject, items);
}

}  // namespace sluice::pushdown
