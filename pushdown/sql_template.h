#pragma once

#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::pushdown {

// SQL with placeholders, from a capability file: {0} and {1} for arguments, {type} and the like for other values.
class SqlTemplate {
 public:
  using Lookup = std::function<std::string(std::string_view name)>;

  SqlTemplate() = default;
  explicit SqlTemplate(std::string_view text);

  explicit operator bool() const { return !pieces_.empty(); }
  bool is_identity() const;   // it is "{0}"
  std::size_t arity() const;  // one more than its highest argument
  std::vector<std::string_view> names() const;
  bool uses(std::string_view name) const;

  std::string fill(std::span<const std::string> arguments, const Lookup& lookup = {}) const;
  std::string fill(std::initializer_list<std::string> arguments, const Lookup& lookup = {}) const {
    return fill(std::span(arguments), lookup);
  }
  // In parentheses, unless it can stand as an operand without them.
  std::string term(std::span<const std::string> arguments, const Lookup& lookup = {}) const;
  std::string term(std::initializer_list<std::string> arguments, const Lookup& lookup = {}) const {
    return term(std::span(arguments), lookup);
  }

 private:
  struct Piece {
    enum class Kind { Text, Argument, Name };
    Kind kind;
    std::string text;
    std::size_t argument = 0;
  };

  std::vector<Piece> pieces_;
  bool self_contained_ = false;
};

}  // namespace sluice::pushdown
