#pragma once

#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "pushdown/operand.h"
#include "pushdown/statement.h"

namespace sluice::pushdown {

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

  // Refuses a type that the source cannot compute with.
  void require_type(Type type) const;
  void require(Feature feature, std::string_view construct) const;
  void require_size(std::string_view sql) const;

  std::string next_alias() { return 't' + std::to_string(++aliases_); }

  const TranslationContext& context;
  const Capabilities& capabilities;
  Statement statement;
  std::unordered_map<ColumnId, Operand> columns;
  // While a CASE is translated: pairs that its conditions have shown to differ.
  std::vector<std::pair<Expr, Expr>> unequal;
  std::size_t tables = 0;
  bool reads_one_table = false;  // in the whole fragment
  // Why a filter passes more rows than it should; empty while all are exact.
  std::string weakened_because;

 private:
  int aliases_ = 0;
};

}  // namespace sluice::pushdown
