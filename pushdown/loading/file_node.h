#pragma once

#include <functional>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "pushdown/capabilities.h"

namespace sluice::pushdown {

using Names = std::vector<std::string_view>;
template <class T>
using Choices = std::vector<std::pair<std::string_view, T>>;

SqlError file_error(const std::string& file, const std::string& problem);

// A value in a capability file. Asked for what it is not, it fails with the file's name and its own key.
class Node {
 public:
  using Reader = std::function<void(const Node&)>;

  static Node parse(const std::string& file, const std::string& text);

  [[noreturn]] void fail(const std::string& problem) const;

  bool is_text() const;
  bool is_list() const;
  bool is_removal() const;  // false or null

  Node member_or(const std::string& key, const std::string& otherwise) const;
  void for_each_member(const std::function<void(const std::string&, const Node&)>& visit) const;
  void for_each_element(const Reader& visit) const;
  void read_members(const Choices<Reader>& readers) const;

  template <class T>
  const T& choose(std::string_view name, const Choices<T>& choices) const {
    std::string known;
    for (const auto& choice : choices) {
      if (choice.first == name) return choice.second;
      known.append(known.empty() ? "" : ", ").append(choice.first);
    }
    fail(quoted(name) + " is not one of " + known);
  }

  std::string text() const;
  bool flag() const;
  std::size_t count() const;
  double amount() const;
  Pattern pattern() const;
  SqlTemplate sql(std::size_t arity, const Names& names = {}) const;

 private:
  using Json = nlohmann::ordered_json;

  Node(std::shared_ptr<const Json> json, std::string file, std::string key);
  Node part(const Json& json, std::string key) const;
  void expect(bool holds, const std::string& what) const;

  std::shared_ptr<const Json> json_;
  std::string file_;
  std::string key_;
};

// Readers that store a value in a field.
Node::Reader into(bool& field);
Node::Reader into(std::optional<bool>& field);
Node::Reader into(std::size_t& field);
Node::Reader into(int& field);
Node::Reader into(double& field);
Node::Reader into(std::string& field);
Node::Reader into(Pattern& field);
Node::Reader into(SqlTemplate& field, std::size_t arity, const Names& names = {});

template <class T>
Node::Reader one_of(T& field, const Choices<T>& choices) {
  return [&field, choices](const Node& node) { field = node.choose(node.text(), choices); };
}

// "int|numeric" is int2, int4, int8 and numeric.
std::vector<std::string> type_names(const std::string& alternatives);
// Of an array, that of its elements. `node` fails if there is no such type.
TypeId type_id(std::string name, const Node& node);
Node::Reader types_into(std::set<TypeId>& field);

}  // namespace sluice::pushdown
