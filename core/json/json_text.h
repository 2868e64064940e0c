#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/memory.h"

namespace sluice {

// In jsonb's sort order.
enum class JsonKind : std::uint8_t { Null, String, Number, Boolean, Array, Object };

std::string_view name_of(JsonKind kind);  // as json_typeof() has it
constexpr bool is_container(JsonKind kind) { return kind >= JsonKind::Array; }

// Held by each level of a walk over a document. Throws 54001 past the limit on nesting.
class JsonNesting {
 public:
  static constexpr int kLimit = 2000;

  JsonNesting();
  ~JsonNesting();
  JsonNesting(const JsonNesting&) = delete;
  JsonNesting& operator=(const JsonNesting&) = delete;
};

void append_json_string(std::string_view text, std::string& out);  // quoted and escaped
bool is_json_number(std::string_view text);

class JsonbBuilder;

enum class JsonEscapes : std::uint8_t { Any, Decodable };

// These throw PostgreSQL's errors for text that is not JSON.
void validate_json(std::string_view text, JsonEscapes escapes = JsonEscapes::Any);
void parse_json(std::string_view text, JsonbBuilder& builder);

// Of valid text. The result has no spaces, and only the escapes that it needs.
void append_without_null_members(std::string_view text, std::string& out);

// One value within valid JSON text, without the space around it. Jsonb has the same members.
class JsonText {
 public:
  explicit JsonText(std::string_view text);

  std::string_view bytes() const { return text_; }
  JsonKind kind() const;
  std::string_view string(Arena& arena) const;  // of a string: without its quotes and escapes
  std::string_view text(Arena& arena) const { return kind() == JsonKind::String ? string(arena) : text_; }

  std::size_t size() const;  // of an array
  std::optional<JsonText> element(std::size_t index) const;
  std::optional<JsonText> member(std::string_view key) const;  // the last of that name

  template <class Visit>
  void for_each_element(Visit visit) const {
    for (std::size_t position = 0; const std::optional<JsonText> child = next_child(position);) visit(*child);
  }
  // Visits each key, which may point into `arena`, and its value.
  template <class Visit>
  void for_each_member(Arena& arena, Visit visit) const {
    for (std::size_t position = 0; const std::optional<JsonText> key = next_child(position);) {
      if (const std::optional<JsonText> value = next_child(position)) visit(key->string(arena), *value);
    }
  }

 private:
  // The elements of an array, or the keys and values of an object in turn. `position` starts at 0.
  std::optional<JsonText> next_child(std::size_t& position) const;

  std::string_view text_;
};

}  // namespace sluice
