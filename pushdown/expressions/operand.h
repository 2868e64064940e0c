#pragma once

#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "pushdown/capabilities.h"
#include "pushdown/rendering/value_writer.h"

namespace sluice::pushdown {

// Ends a translation: the source has no exact form for something.
struct Refusal {
  std::string reason;
};

// "<what> has no exact form in its capabilities"
[[noreturn]] void refuse(std::string_view what);

inline constexpr std::size_t kUnboundedLength = std::numeric_limits<std::uint32_t>::max();

// What a column is compared with. A value is a literal or a parameter.
enum class Comparand : std::uint8_t { Expression, Value };

// A table's column as the source holds and indexes it.
struct StoredColumn {
  std::string sql;
  const Table* table;
  const TableColumn* column;
  const ColumnRule* rule;  // null when it can only be read
  bool leads_index;
  Searchability searchability;

  std::string origin() const { return table->name + '.' + column->name; }
  bool may_be_indexed() const;
  std::string output_form() const;  // in a select list
  // What the bare column is equal to when its value is `other`.
  std::string lookup_form(const std::string& other, Comparand comparand) const;
  // Fills a template of its rule.
  std::string fill(const SqlTemplate& form, std::initializer_list<std::string> arguments) const;
};

struct TextTraits {
  std::string_view collation;  // the source's; empty for its default, which yields to any other
  bool binary_order = false;
  std::size_t max_length = 0;  // in characters
};

// For a source whose decimals have one scale per expression, where PostgreSQL's have one per value.
struct NumericTraits {
  Digits digits;            // at the source
  std::string shown_scale;  // SQL for PostgreSQL's scale, when that may be less
  bool scale_known = true;

  std::string scale_sql() const { return shown_scale.empty() ? std::to_string(digits.scale) : shown_scale; }
};

// For a float that is not `returned`, at a source that drops the sign of a zero whenever it stores or sends one.
struct ZeroSign {
  std::string is_negative;  // SQL that tells -0 from 0, and so lets the value be returned after all
  bool lost = false;        // it comes from a value that the source may have stored
};

// A translated expression. Its SQL needs no further parentheses, is NULL where Sluice's value is, and is equal to
// another operand exactly where Sluice's values are.
struct Operand {
  std::string sql;  // empty for a column that can only be read
  Type type;
  std::optional<StoredColumn> stored = std::nullopt;
  bool nullable = true;
  bool constant = false;  // within one run
  // Whether it also comes back as it should, where that differs from its type: not so a zero that has lost its sign.
  std::optional<bool> returned = std::nullopt;
  bool is_column = false;  // so an outer join makes it NULL
  // Its SQL is an ordinal or a count of units, which can only be grouped by, sorted by and returned.
  bool is_encoded = false;
  TextTraits text = {};
  NumericTraits numeric = {};
  ZeroSign zero_sign = {};

  Searchability searchability() const { return stored ? stored->searchability : Searchability::All; }
  const ColumnRule* rule() const { return stored && searchability() != Searchability::None ? stored->rule : nullptr; }
  bool has_null_stand_in() const { return rule() != nullptr && !rule()->null_as.empty(); }
  // The form to compare or group by, which the source's index serves if any does.
  const std::string& compared() const;
  std::string null_test() const;
  // For a column with a rule: the condition that it is neither NULL nor what stands for NULL.
  std::string stored_value_test() const;
};

Operand column_operand(const Capabilities& capabilities, StoredColumn stored, bool nullable);
// The result of an operation on `inputs`, whose collations agree.
Operand derived_operand(std::string sql, Type type, std::span<const Operand> inputs);

// Gives all text among the operands one collation.
void unify_collations(const Capabilities& capabilities, std::span<Operand> operands);
// The operand in a form that the source orders as Sluice does.
Operand ordered_form(const Capabilities& capabilities, Operand operand);
// The same for the operands of one operation, whose collations agree.
void order_alike(const Capabilities& capabilities, std::span<Operand> operands);
// Puts them in a form whose letters the source classifies and maps as Sluice does.
void map_case(const Capabilities& capabilities, std::span<Operand> operands);

}  // namespace sluice::pushdown
