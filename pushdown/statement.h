#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pushdown/translator.h"
#include "pushdown/value_writer.h"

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

  // Returns its marker.
  std::string add_hole(Hole hole);
};

// The size of SQL with its holes filled in, and how deeply a parser must nest to read it.
struct Extent {
  double bytes = 0;
  std::size_t depth = 0;
};
Extent extent_of(std::string_view sql, const std::vector<Hole>& holes);

// The value of an expression that reads no column of the fragment.
Value value_of(const Expr& expr, const Bindings& bindings);
// The same, unless it needs a parameter or an outer column that `bindings` lacks.
std::optional<Value> known_value(const Expr& expr, const Bindings& bindings);

// Fills the holes of a statement, once.
class Renderer {
 public:
  enum class Purpose : std::uint8_t { Run, Describe };

  Renderer(const Capabilities& capabilities, const Statement& statement, const RenderArguments& arguments,
           Purpose purpose);

  SourceQuery render();

  const Capabilities& capabilities() const { return capabilities_; }
  const RenderArguments& arguments() const { return arguments_; }
  Fit fit(const Value& value) const { return writer_.fit(value); }
  // Each gives the SQL for a value that the source holds, in the other's form where the dialect has only that.
  std::string parameter(const Value& value);
  std::string literal(const Value& value);
  // A literal for a constant of the plan, and otherwise a parameter, so that the text is the same in each run.
  std::string value(const Expr& origin, const Value& value);
  void start_with(std::string_view prefix) { prefix_ = prefix; }

 private:
  void append(std::string_view sql);
  void append_parameter(std::size_t index);
  const std::string& filling(std::size_t index);
  std::string bind(const Value& value);

  const Capabilities& capabilities_;
  const Statement& statement_;
  const RenderArguments& arguments_;
  Purpose purpose_;
  ValueWriter writer_;
  std::vector<std::optional<std::string>> fillings_;
  struct Binding {
    Value value;
    std::size_t number = 0;  // of its $n, once it has one
  };
  std::vector<Binding> bindings_;
  std::string_view prefix_;
  SourceQuery query_;
};

// Has the statement planned again, for a value that this translation cannot send.
[[noreturn]] void throw_value_not_pushed();

// `fragment` keeps alive the tables that the holes refer to.
std::shared_ptr<const Translation> make_translation(const Capabilities& capabilities, Statement statement,
                                                    Plan fragment);

}  // namespace sluice::pushdown
