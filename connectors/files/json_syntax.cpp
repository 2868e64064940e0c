#include "connectors/files/json_syntax.h"

#include <algorithm>
#include <array>

#include "core/json/json_text.h"

namespace sluice::files {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

class ByteSet {
 public:
  explicit constexpr ByteSet(std::string_view bytes, bool with_controls = false) {
    std::fill_n(has_.begin(), ' ', with_controls);
    for (const char byte : bytes) has_[static_cast<unsigned char>(byte)] = true;
  }

  bool has(char byte) const { return has_[static_cast<unsigned char>(byte)]; }
  // The position of the first member from `start` on, or the size of `text`.
  std::size_t find(std::string_view text, std::size_t start) const {
    while (start < text.size() && !has(text[start])) ++start;
    return start;
  }

 private:
  std::array<bool, 256> has_{};
};

constexpr ByteSet kSpaces(" \t\r\n");
constexpr ByteSet kEndsPlainText("\"\\", /*with_controls=*/true);
constexpr ByteSet kEndsWord(" ,}", /*with_controls=*/true);
constexpr ByteSet kStructure("\"{}[],");

// The position after the string that opens at `open`. A string that a line leaves open ends with it.
std::size_t end_of_string(std::string_view text, std::size_t open) {
  for (std::size_t at = kEndsPlainText.find(text, open + 1); at < text.size();) {
    if (text[at] == '"' || text[at] == '\n') return at + 1;
    at = kEndsPlainText.find(text, at + (text[at] == '\\' ? 2 : 1));
  }
  return kNone;
}

class ObjectSplitter {
 public:
  ObjectSplitter(std::string_view text, Arena& arena) : text_(text), arena_(arena) {}

  std::size_t split(std::vector<JsonMember>& members) {
    members.clear();
    do {
      JsonMember& member = members.emplace_back();
      if (peek() != '"' || !take_plain_string(member.key) || !accept(':') || !take_value(member.value)) return 0;
    } while (accept(','));
    return accept('}') ? position_ : 0;
  }

 private:
  // The next byte that is not white space, or 0 at the end.
  char peek() {
    while (position_ < text_.size() && kSpaces.has(text_[position_])) ++position_;
    return position_ < text_.size() ? text_[position_] : '\0';
  }

  bool accept(char wanted) {
    if (peek() != wanted) return false;
    ++position_;
    return true;
  }

  bool take_plain_string(std::string_view& content) {
    const std::size_t close = kEndsPlainText.find(text_, position_ + 1);
    if (close == text_.size() || text_[close] != '"') return false;
    content = {text_.data() + position_ + 1, close - position_ - 1};
    position_ = close + 1;
    return true;
  }

  bool take_value(Cell& cell) {
    const char first = peek();
    cell.kind = Cell::Kind::String;
    if (first == '"' && take_plain_string(cell.text)) return true;
    if (first == '"' || first == '{' || first == '[') return take_general_value(cell);
    const std::string_view word(text_.data() + position_, kEndsWord.find(text_, position_) - position_);
    position_ += word.size();
    cell = word == "null" ? Cell() : Cell{word, Cell::Kind::Literal};
    return is_json_number(word) || word == "null" || word == "true" || word == "false";
  }

  bool take_general_value(Cell& cell) {
    const std::size_t bytes = json_value_bytes(text_.substr(position_));
    if (bytes == kNone) return false;
    const std::string_view value = text_.substr(position_, bytes);
    position_ += bytes;
    try {
      validate_json(value, JsonEscapes::Decodable);
    } catch (const SqlError&) {
      return false;
    }
    cell = cell_of_json(value, arena_);
    return true;
  }

  std::string_view text_;
  Arena& arena_;
  std::size_t position_ = 1;  // past the brace
};

}  // namespace

std::size_t json_value_bytes(std::string_view text) {
  std::size_t depth = 0;
  for (std::size_t at = kStructure.find(text, 0); at < text.size(); at = kStructure.find(text, at)) {
    const char byte = text[at];
    if (byte == '"') {
      at = end_of_string(text, at);
      if (depth == 0) return at;
      continue;
    }
    if (byte == '{' || byte == '[') {
      ++depth;
    } else if (byte != ',' || depth == 0) {
      if (depth <= 1) return at + depth;
      --depth;
    }
    ++at;
  }
  return kNone;
}

std::size_t split_json_object(std::string_view text, Arena& arena, std::vector<JsonMember>& members) {
  return ObjectSplitter(text, arena).split(members);
}

Cell cell_of_json(std::string_view value, Arena& arena) {
  const JsonText json(value);
  switch (json.kind()) {
    case JsonKind::Null: return {};
    case JsonKind::String: return {json.string(arena), Cell::Kind::String};
    default: return {value, is_container(json.kind()) ? Cell::Kind::Json : Cell::Kind::Literal};
  }
}

}  // namespace sluice::files
