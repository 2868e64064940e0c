#include "pushdown/loading/file_node.h"

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace sluice::pushdown {

SqlError file_error(const std::string& file, const std::string& problem) {
  return {SqlState::ConfigFileError, "capability file {}: {}", quoted(file), problem};
}

Node::Node(std::shared_ptr<const Json> json, std::string file, std::string key)
    : json_(std::move(json)), file_(std::move(file)), key_(std::move(key)) {}

Node Node::parse(const std::string& file, const std::string& text) {
  constexpr int kMaxNesting = 16;
  const auto limit_nesting = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > kMaxNesting) throw file_error(file, "is nested too deeply");
    return true;
  };
  try {
    return {std::make_shared<const Json>(Json::parse(text, limit_nesting)), file, ""};
  } catch (const Json::exception& error) {
    throw file_error(file, error.what());
  }
}

Node Node::part(const Json& json, std::string key) const { return {{json_, &json}, file_, std::move(key)}; }

void Node::fail(const std::string& problem) const {
  throw file_error(file_, key_.empty() ? problem : "key " + quoted(key_) + ": " + problem);
}

void Node::expect(bool holds, const std::string& what) const {
  if (!holds) fail("must be " + what);
}

bool Node::is_text() const { return json_->is_string(); }
bool Node::is_list() const { return json_->is_array(); }
bool Node::is_removal() const { return json_->is_null() || *json_ == false; }

Node Node::member_or(const std::string& key, const std::string& otherwise) const {
  expect(json_->is_object(), "an object");
  return {std::make_shared<const Json>(json_->value(key, Json(otherwise))), file_, key};
}

void Node::for_each_member(const std::function<void(const std::string&, const Node&)>& visit) const {
  expect(json_->is_object(), "an object");
  for (const auto& member : json_->items()) {
    visit(member.key(), part(member.value(), key_.empty() ? member.key() : key_ + '.' + member.key()));
  }
}

void Node::for_each_element(const Reader& visit) const {
  expect(is_list(), "a list");
  for (std::size_t i = 0; i < json_->size(); ++i) visit(part((*json_)[i], key_ + '[' + std::to_string(i) + ']'));
}

void Node::read_members(const Choices<Reader>& readers) const {
  for_each_member([&](const std::string& key, const Node& member) { member.choose(key, readers)(member); });
}

std::string Node::text() const {
  expect(is_text() && json_->get_ref<const std::string&>().find('\0') == std::string::npos, "a string");
  return json_->get<std::string>();
}

bool Node::flag() const {
  expect(json_->is_boolean(), "true or false");
  return json_->get<bool>();
}

std::size_t Node::count() const {
  expect(json_->is_number_unsigned(), "a whole number that is not negative");
  return json_->get<std::size_t>();
}

double Node::amount() const {
  expect(json_->is_number() && json_->get<double>() >= 0, "a number that is not negative");
  return json_->get<double>();
}

Pattern Node::pattern() const {
  auto regex = std::make_shared<const RE2>("(?s)" + text(), RE2::Quiet);
  if (!regex->ok()) fail("bad regular expression: " + regex->error());
  return [regex](std::string_view subject) { return RE2::FullMatch(subject, *regex); };
}

SqlTemplate Node::sql(std::size_t arity, const Names& names) const {
  if (is_removal()) return {};
  SqlTemplate sql(text());
  if (sql.arity() > arity) fail("there is no argument {" + std::to_string(sql.arity() - 1) + '}');
  for (const std::string_view name : sql.names()) {
    if (std::ranges::find(names, name) == names.end()) fail("{" + std::string(name) + "} is unknown here");
  }
  return sql;
}

Node::Reader into(bool& field) {
  return [&field](const Node& node) { field = node.flag(); };
}
Node::Reader into(std::optional<bool>& field) {
  return [&field](const Node& node) { field = node.flag(); };
}
Node::Reader into(std::size_t& field) {
  return [&field](const Node& node) { field = node.count(); };
}
Node::Reader into(int& field) {
  return [&field](const Node& node) { field = static_cast<int>(node.count()); };
}
Node::Reader into(double& field) {
  return [&field](const Node& node) { field = node.amount(); };
}
Node::Reader into(std::string& field) {
  return [&field](const Node& node) { field = node.text(); };
}
Node::Reader into(Pattern& field) {
  return [&field](const Node& node) { field = node.pattern(); };
}
Node::Reader into(SqlTemplate& field, std::size_t arity, const Names& names) {
  return [&field, arity, names](const Node& node) { field = node.sql(arity, names); };
}

std::vector<std::string> type_names(const std::string& alternatives) {
  std::vector<std::string> names;
  for (const auto name : absl::StrSplit(alternatives, '|')) {
    if (name == "int") {
      names.insert(names.end(), {"int2", "int4", "int8"});
    } else if (name == "string") {
      names.insert(names.end(), {"text", "varchar"});
    } else {
      names.emplace_back(name);
    }
  }
  return names;
}

TypeId type_id(std::string name, const Node& node) {
  if (absl::EndsWith(name, "[]")) name.resize(name.size() - 2);
  if (name == "enum") return TypeId::Enum;
  if (name == "carried") return TypeId::Carried;
  if (const std::optional<Type> type = builtin_type(std::string_view(name))) return type->id;
  node.fail("there is no type " + quoted(name));
}

Node::Reader types_into(std::set<TypeId>& field) {
  return [&field](const Node& node) {
    for (const std::string& name : type_names(node.text())) field.insert(type_id(name, node));
  };
}

}  // namespace sluice::pushdown
