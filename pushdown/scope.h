#pragma once

#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "pushdown/expressions/operand.h"
#include "pushdown/rendering/renderer.h"

namespace sluice::pushdown {

inline constexpr std::string_view kTooManyTerms = "the condition has more than its max_terms";

// The state of one translation.
class Scope {
 public:
  explicit Scope(const TranslationContext& translation_context);

  // Whether the gateway computes the expression and sends its value.
  bool is_value(const Expr& expr) const;
  std::optional<Value> present_value(const Expr& expr) const;
  // Whether `expr` is a value that passes the test. If so, the translation is valid only while it does.
  bool assume(const Expr& expr, const std::function<bool(const Value&)>& test);
  // The same for the session's settings.
  bool assume(bool (*test)(const EvalContext&));

  // The present value, for which alone the translation is then valid. Refuses anything but a value.
  Value assume_unchanged(const Expr& expr);

  // An expression that translates as the operand.
  Expr stand_in(Operand operand);
  // Returns its marker.
  std::string add_hole(Hole hole);

  // Refuses a type that the source cannot compute with.
  void require_type(Type type) const;
  void require(Feature feature, std::string_view construct) const;
  void require_size(std::string_view sql) const;
  void require_terms(std::size_t count) const;  // of one AND or OR

  void count_table();  // refuses one too many
  std::string next_alias() { return 't' + std::to_string(++aliases_); }

  const TranslationContext& context;
  const Capabilities& capabilities;
  Statement statement;
  std::unordered_map<ColumnId, Operand> columns;
  // While a CASE is translated: pairs that its conditions have shown to differ.
  std::vector<std::pair<Expr, Expr>> unequal;
  std::size_t tables = 0;
  // Of the whole fragment:
  bool reads_one_table = false;
  bool has_subqueries = false;  // in expressions
  // Why a filter passes more rows than it should; empty while all are exact.
  std::string weakened_because;

 private:
  int aliases_ = 0;
  ColumnId next_stand_in_ = ColumnId{1} << 31U;  // far above a query's own ids
};

}  // namespace sluice::pushdown
