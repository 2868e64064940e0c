#include "pushdown/translator.h"

#include <algorithm>

#include "pushdown/expressions/digits.h"
#include "pushdown/expressions/expressions.h"
#include "pushdown/expressions/keys.h"
#include "pushdown/native_translation.h"
#include "pushdown/operators/operators.h"

namespace sluice::pushdown {
namespace {

std::size_t count_row_sources(const Plan& plan) {
  std::size_t count = plan->inputs.empty() ? 1 : 0;
  for (const Plan& input : plan->inputs) count += count_row_sources(input);
  return count;
}

// Whether the value is a column that the connector decodes, scale and all, as it does in a plain scan.
bool is_read_as_stored(const Operand& operand) {
  if (!operand.stored) return false;
  const Type stored = operand.stored->column->type;
  if (operand.sql.empty() || (is_string(operand.type) && is_string(stored))) return true;
  return operand.type.is(TypeId::Numeric) ? operand.type == stored : operand.type.same_base(stored);
}

std::string returned_form(Scope& scope, const Operand& operand, SourceColumn& column) {
  if (operand.is_encoded) return decoded_text(scope, operand);
  if (is_read_as_stored(operand)) {
    const StoredColumn& stored = *operand.stored;
    column.origin = stored.origin();
    column.retyped = stored.column->retyped;
    // A folded conditional has no typmod, and SQLite's decimals get their scale from it.
    if (column.type == types::Numeric && stored.column->type.is(TypeId::Numeric)) column.type = stored.column->type;
    return stored.output_form();
  }
  const SqlTemplate& signed_zero = scope.capabilities.syntax.signed_zero;
  if (signed_zero && !operand.zero_sign.is_negative.empty())
    return signed_zero.term({operand.sql, operand.zero_sign.is_negative});
  if (!operand.returned.value_or(scope.capabilities.rule_for(operand.type)->returned)) {
    refuse("returning this " + type_name(operand.type));
  }
  return with_shown_scale(scope.capabilities, operand);
}

std::shared_ptr<const Translation> translate_statement(Scope& scope, const Plan& fragment) {
  scope.reads_one_table = count_row_sources(fragment) == 1;
  scope.has_subqueries = contains_node(fragment, is_subquery_join);
  const Block block = translate_plan(scope, fragment, Rows::Rechecked);
  Statement& statement = scope.statement;
  std::vector<std::string> items;
  for (const Column& column : fragment->output) {
    statement.columns.push_back({column.type, {}});
    items.push_back(returned_form(scope, scope.columns.at(column.id), statement.columns.back()));
  }
  statement.sql = write_select(scope, block, items, SelectRole::Plain);
  scope.require_size(statement.sql);
  return make_translation(scope.capabilities, std::move(statement), fragment);
}

}  // namespace

}  // namespace sluice::pushdown

namespace sluice {

TranslationResult translate(const Plan& fragment, const TranslationContext& context) {
  if (auto native = pushdown::translate_native(fragment)) return {std::move(native), {}};
  pushdown::Scope scope(context);
  try {
    return {pushdown::translate_statement(scope, fragment), {}};
  } catch (const pushdown::Refusal& refusal) {
    return {nullptr, refusal.reason};
  }
}

Verdict check_predicate(const Expr& predicate, std::span<const Plan> inputs, const TranslationContext& context) {
  pushdown::Scope scope(context);
  try {
    scope.require(pushdown::Feature::Filter, "WHERE");
    for (const Plan& input : inputs) translate_rows(scope, input, pushdown::Rows::Rechecked);
  } catch (const pushdown::Refusal& refusal) {
    return {Fidelity::Refused, refusal.reason};
  }
  scope.weakened_because.clear();
  if (!translate_superset(scope, predicate)) return {Fidelity::Refused, scope.weakened_because};
  return {scope.weakened_because.empty() ? Fidelity::Exact : Fidelity::Superset, scope.weakened_because};
}

}  // namespace sluice
