#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/json/json_text.h"
#include "core/value.h"

namespace sluice {

// A jsonb value. Its last byte is its kind. Before that stand a string's bytes, a number's text, or a container's
// children, their end offsets and their count. An object's children are its keys and values in turn, with shorter
// keys first. Each child is a jsonb value itself, so taking one copies nothing.
class Jsonb {
 public:
  explicit Jsonb(std::string_view bytes) : bytes_(bytes) {}
  static Jsonb null();
  static Jsonb of(bool value);

  std::string_view bytes() const { return bytes_; }
  JsonKind kind() const { return bytes_.empty() ? JsonKind::Null : static_cast<JsonKind>(bytes_.back()); }
  // A string's bytes, or the text of another scalar.
  std::string_view scalar() const { return bytes_.substr(0, bytes_.size() - 1); }
  bool is_true() const { return bytes_[0] == 't'; }
  NumericValue number(Arena& arena) const;
  std::string_view string(Arena& /*arena*/) const { return scalar(); }
  std::string_view text(Arena& arena) const;  // as ->> gives it

  std::size_t size() const;  // the elements of an array or the members of an object
  std::optional<Jsonb> element(std::size_t index) const;
  std::optional<Jsonb> member(std::string_view key) const;
  std::size_t child_count() const;
  Jsonb child(std::size_t index) const;
  std::string_view key_at(std::size_t index) const { return child(2 * index).scalar(); }
  Jsonb value_at(std::size_t index) const { return child(2 * index + 1); }

  template <class Visit>
  void for_each_element(Visit visit) const {
    for (std::size_t i = 0, count = size(); i < count; ++i) visit(child(i));
  }
  template <class Visit>
  void for_each_member(Arena& /*arena*/, Visit visit) const {
    for (std::size_t i = 0, count = size(); i < count; ++i) visit(key_at(i), value_at(i));
  }

 private:
  std::string_view bytes_;
};

// Takes values in document order; within an object, keys and values in turn. Of equal keys, the last stands.
class JsonbBuilder {
 public:
  // An empty builder of this thread's, for one value at a time without allocating.
  static JsonbBuilder& reused();

  void add(Jsonb value);
  void add_string(std::string_view text);
  void add_number(std::string_view json_number);
  void add_member(std::string_view key, Jsonb value) {
    add_string(key);
    add(value);
  }
  void open(JsonKind container);
  void close();

  // Leaves the builder empty.
  std::string_view finish(Arena& arena);

 private:
  struct Container {
    JsonKind kind;
    std::size_t start;        // in bytes_
    std::size_t first_child;  // in ends_
  };

  void end_value(JsonKind kind);
  void sort_members(const Container& object);

  std::string bytes_;
  std::vector<std::size_t> ends_;
  std::vector<Container> open_;
};

std::string_view jsonb_from_text(std::string_view text, Arena& arena);

enum class JsonLayout : std::uint8_t { OneLine, Indented };
void append_jsonb_text(Jsonb value, std::string& out, JsonLayout layout = JsonLayout::OneLine);

// The order of values within documents.
int compare_jsonb(Jsonb left, Jsonb right);

}  // namespace sluice
