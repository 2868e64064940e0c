#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pushdown/rendering/statement.h"
#include "pushdown/rendering/value_writer.h"

namespace sluice::pushdown {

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
