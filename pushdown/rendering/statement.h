#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pushdown/translator.h"

namespace sluice::pushdown {

class Renderer;

// A part of a statement that is written when it runs. The statement's text holds a marker in its place.
struct Hole {
  using Writer = std::function<std::string(Renderer& renderer, std::span<const Value> values)>;

  std::string sketch;        // what EXPLAIN shows when the values, keys or rows are not known
  std::vector<Expr> values;  // computed by the gateway, and given to `write`
  Writer write;
  bool takes_rows = false;  // it is for keys or shipped rows
};

// What the translation took for granted, checked each time that it is rendered.
using Guard = std::function<bool(const Bindings&)>;

struct Statement {
  std::string sql;
  std::vector<SourceColumn> columns;
  std::vector<Hole> holes;
  std::vector<Guard> guards;
  bool has_page_range = false;
};

// The size of SQL with its holes filled in, and how deeply a parser must nest to read it.
struct Extent {
  double bytes = 0;
  std::size_t depth = 0;
};
Extent extent_of(std::string_view sql, const std::vector<Hole>& holes);

// The value of an expression that reads no column of the fragment. If that fails, the statement is planned again: the
// error is due only if a row reaches the expression.
Value value_of(const Expr& expr, const Bindings& bindings);
// Whether `bindings` has the parameters and outer columns that it needs.
bool is_computable(const Expr& expr, const Bindings& bindings);
// Nothing if it is not computable, or fails.
std::optional<Value> known_value(const Expr& expr, const Bindings& bindings);

}  // namespace sluice::pushdown
