#include "pushdown/expressions/operand.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

namespace sluice::pushdown {
namespace {

constexpr std::string_view kBinaryCollation = "C";
// No value that is neither text nor bytes prints longer at a source that limits the length of sort keys.
constexpr std::size_t kMaxPrintedLength = 80;

Operand in_binary_collation(const Capabilities& capabilities, Operand operand) {
  if (operand.text.collation == kBinaryCollation) return operand;
  operand.sql = capabilities.syntax.binary_order.term({operand.sql});
  operand.stored.reset();
  operand.text.collation = kBinaryCollation;
  operand.text.binary_order = true;
  return operand;
}

Operand case_mapped_form(const Capabilities& capabilities, Operand operand, bool ascii_only) {
  const Syntax& syntax = capabilities.syntax;
  if (ascii_only && syntax.binary_order) return in_binary_collation(capabilities, std::move(operand));
  if (!ascii_only && syntax.unicode_collations && syntax.unicode_collations(operand.text.collation)) return operand;
  if (ascii_only || syntax.unicode_collation.empty()) {
    refuse("case mapping in the collation \"" + std::string(operand.text.collation) + '"');
  }
  operand.sql = absl::StrCat("(", operand.sql, " COLLATE ", capabilities.identifier(syntax.unicode_collation), ")");
  operand.stored.reset();
  operand.text.collation = syntax.unicode_collation;
  operand.text.binary_order = false;
  return operand;
}

// A text value takes the collation of the column beside it.
bool follows_column(const Operand& operand, std::span<const Operand> operands) {
  return operand.constant && std::ranges::any_of(operands, [](const Operand& other) {
           return is_collatable(other.type) && !other.constant;
         });
}

bool has_value_form(const Capabilities& capabilities, const StoredColumn& stored) {
  const Type type = stored.column->type;
  if (stored.searchability == Searchability::None || stored.rule == nullptr || !stored.rule->value ||
      capabilities.rule_for(type) == nullptr)
    return false;
  if (!type.is(TypeId::Numeric) || capabilities.limits.digits == 0) return true;
  return type.typmod >= 0 && typmod_precision(type.typmod) <= static_cast<int>(capabilities.limits.digits) &&
         typmod_scale(type.typmod) >= 0 && typmod_scale(type.typmod) <= static_cast<int>(capabilities.limits.scale);
}

}  // namespace

void refuse(std::string_view what) { throw Refusal{std::string(what) + " has no exact form in its capabilities"}; }

bool StoredColumn::may_be_indexed() const {
  const auto position = static_cast<int>(column - table->columns.data());
  return table->kind == TableKind::View || std::ranges::any_of(table->indexes, [&](const Index& index) {
           return std::ranges::find(index.columns, position) != index.columns.end();
         });
}

std::string StoredColumn::fill(const SqlTemplate& form, std::initializer_list<std::string> arguments) const {
  return form.term(arguments, [&](std::string_view name) {
    if (name == "oid") return std::to_string(oid_of(column->type));
    if (name == "typmod") return std::to_string(column->type.typmod);
    if (name == "precision") return std::to_string(typmod_precision(column->type.typmod));
    if (name == "scale") return std::to_string(typmod_scale(column->type.typmod));
    if (name == "origin") return '\'' + absl::StrReplaceAll(origin(), {{"'", "''"}, {"\\", "/"}}) + '\'';
    return name == "collation" ? column->collation : column->character_set;
  });
}

std::string StoredColumn::output_form() const {
  return rule != nullptr && rule->output ? fill(rule->output, {sql}) : sql;
}

std::string StoredColumn::lookup_form(const std::string& other, Comparand comparand) const {
  const SqlTemplate& form = comparand == Comparand::Value && rule->lookup_value ? rule->lookup_value : rule->lookup;
  return form ? fill(form, {other}) : other;
}

const std::string& Operand::compared() const {
  return rule() != nullptr && rule()->stored == ColumnRule::Stored::Compares ? stored->sql : sql;
}

std::string Operand::null_test() const {
  if (rule() == nullptr) return absl::StrCat("(", sql, " IS NULL)");
  if (rule()->null_as.empty()) return absl::StrCat("(", stored->sql, " IS NULL)");
  return absl::StrCat("(", stored->sql, " IS NULL OR ", stored->sql, " = ", rule()->null_as, ")");
}

std::string Operand::stored_value_test() const {
  return absl::StrCat("(", stored->sql, rule()->null_as.empty() ? " IS NOT NULL" : " > ", rule()->null_as, ")");
}

Operand column_operand(const Capabilities& capabilities, StoredColumn stored, bool nullable) {
  const TableColumn& column = *stored.column;
  const Type type = column.type;
  Operand operand{.sql = {}, .type = type, .nullable = nullable, .is_column = true};
  if (has_value_form(capabilities, stored)) operand.sql = stored.fill(stored.rule->value, {stored.sql});
  if (type.physical() == Physical::Bytes) {
    // A value form that differs from the column puts it in the binary collation.
    const bool as_stored = operand.sql == stored.sql;
    operand.text = {as_stored ? std::string_view(column.collation) : kBinaryCollation,
                    !as_stored || column.binary_order,
                    type.typmod >= 0 ? static_cast<std::size_t>(typmod_length(type.typmod)) : kUnboundedLength};
  }
  if (type.is(TypeId::Numeric) && type.typmod >= 0) {
    operand.numeric.digits = {typmod_precision(type.typmod) - typmod_scale(type.typmod), typmod_scale(type.typmod)};
  }
  operand.stored = std::move(stored);
  return operand;
}

Operand derived_operand(std::string sql, Type type, std::span<const Operand> inputs) {
  Operand result{std::move(sql), type};
  for (const Operand& input : inputs) {
    if ((is_float(type) || is_string(type)) && input.returned == false) result.returned = false;
    result.zero_sign.lost = result.zero_sign.lost || input.zero_sign.lost;
    if (type.physical() != Physical::Bytes) continue;
    const std::size_t length = input.type.physical() == Physical::Bytes ? input.text.max_length : kMaxPrintedLength;
    result.text.max_length = std::min(result.text.max_length + length, kUnboundedLength);
    if (is_collatable(input.type) && !input.text.collation.empty()) {
      result.text.collation = input.text.collation;
      result.text.binary_order = input.text.binary_order;
    }
  }
  if (type.id == TypeId::Name && result.text.collation.empty()) result.text.collation = kBinaryCollation;
  return result;
}

void unify_collations(const Capabilities& capabilities, std::span<Operand> operands) {
  if (!capabilities.syntax.binary_order) return;
  const auto has_own = [](const Operand& operand) {
    return is_collatable(operand.type) && !operand.text.collation.empty();
  };
  const auto first = std::ranges::find_if(operands, has_own);
  const bool agree = std::all_of(first, operands.end(), [&](const Operand& operand) {
    return !has_own(operand) || operand.text.collation == first->text.collation;
  });
  if (agree) return;
  for (Operand& operand : operands) {
    if (has_own(operand)) operand = in_binary_collation(capabilities, std::move(operand));
  }
}

Operand ordered_form(const Capabilities& capabilities, Operand operand) {
  if (!capabilities.rule_for(operand.type)->ordered) refuse("the order of " + type_name(operand.type));
  if (!is_collatable(operand.type) || operand.text.binary_order || !capabilities.syntax.binary_order) return operand;
  return in_binary_collation(capabilities, std::move(operand));
}

void order_alike(const Capabilities& capabilities, std::span<Operand> operands) {
  for (Operand& operand : operands) {
    if (!follows_column(operand, operands)) operand = ordered_form(capabilities, operand);
  }
}

void map_case(const Capabilities& capabilities, std::span<Operand> operands) {
  const bool ascii_only =
      std::ranges::any_of(operands, [](const Operand& operand) { return operand.type.collation == Collation::C; });
  for (Operand& operand : operands) {
    if (is_collatable(operand.type) && !follows_column(operand, operands)) {
      operand = case_mapped_form(capabilities, operand, ascii_only);
    }
  }
}

}  // namespace sluice::pushdown
