#include "core/json/json_text.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/error.h"
#include "core/json/jsonb.h"
#include "core/text/characters.h"
#include "core/text/strings.h"
#include "core/text/utf8.h"

namespace sluice {
namespace {

constexpr std::string_view kEscapeLetters = "\"\\bfnrt/";
constexpr std::string_view kEscapedBytes = "\"\\\b\f\n\r\t/";

// By byte, the letter after the backslash that it is written with, or 0.
constexpr auto kEscapes = [] {
  std::array<char, 256> letters{};
  std::fill_n(letters.begin(), ' ', 'u');
  for (std::size_t i = 0; kEscapedBytes[i] != '/'; ++i)
    letters[static_cast<unsigned char>(kEscapedBytes[i])] = kEscapeLetters[i];
  return letters;
}();

thread_local int nesting = 0;

bool is_json_space(char byte) { return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r'; }
bool needs_escape(char byte) { return kEscapes[static_cast<unsigned char>(byte)] != '\0'; }

[[noreturn]] void fail(std::string detail) {
  throw SqlError(SqlState::InvalidTextRepresentation, "invalid input syntax for type json")
      .with_detail(std::move(detail));
}

// The value of the \uXXXX that `text` starts with.
char32_t escaped_unit(std::string_view text) {
  char32_t unit = 0;
  for (std::size_t i = 2; i < 6; ++i) {
    const int digit = i < text.size() ? hex_digit_value(text[i]) : -1;
    if (digit < 0) fail(R"("\u" must be followed by four hexadecimal digits.)");
    unit = unit * 16 + digit;
  }
  return unit;
}

char32_t take_escaped_character(std::string_view& text) {
  char32_t character = escaped_unit(text);
  text.remove_prefix(6);
  if (is_high_surrogate(character) && text.starts_with("\\u") && is_low_surrogate(escaped_unit(text))) {
    character = join_surrogates(character, escaped_unit(text));
    text.remove_prefix(6);
  }
  if (is_high_surrogate(character) || is_low_surrogate(character)) {
    fail("Unicode low surrogate must follow a high surrogate.");
  }
  if (character != 0) return character;
  throw SqlError(SqlState::UntranslatableCharacter, "unsupported Unicode escape sequence")
      .with_detail("\\u0000 cannot be converted to text.");
}

// `content` is what stands between the quotes of a valid string.
std::string_view unescape(std::string_view content, std::string& buffer) {
  if (content.find('\\') == std::string_view::npos) return content;
  buffer.clear();
  while (!content.empty()) {
    if (content.starts_with("\\u")) {
      append_character(take_escaped_character(content), buffer);
      continue;
    }
    const bool escaped = content[0] == '\\';
    buffer += escaped ? kEscapedBytes[kEscapeLetters.find(content[1])] : content[0];
    content.remove_prefix(escaped ? 2 : 1);
  }
  return buffer;
}

// Checks a document, and hands its values to the builder if there is one.
class Parser {
 public:
  Parser(std::string_view text, JsonEscapes escapes, JsonbBuilder* builder)
      : rest_(text), escapes_(escapes), builder_(builder) {}

  void parse_document() {
    parse_value();
    skip_space();
    if (!rest_.empty()) expected("end of input");
  }

 private:
  void skip_space() {
    while (!rest_.empty() && is_json_space(rest_[0])) rest_.remove_prefix(1);
  }

  bool accept(char wanted) {
    skip_space();
    if (rest_.empty() || rest_[0] != wanted) return false;
    rest_.remove_prefix(1);
    return true;
  }

  // A number or a literal, with whatever sticks to it.
  std::string_view word() const {
    const auto* end = std::find_if_not(rest_.begin(), rest_.end(), [](char byte) {
      return absl::ascii_isalnum(byte) || byte == '.' || byte == '-' || byte == '+' || byte == '_' ||
             !absl::ascii_isascii(byte);
    });
    return {rest_.begin(), end};
  }

  [[noreturn]] void expected(std::string_view what) const {
    if (rest_.empty()) fail("The input string ended unexpectedly.");
    fail(fmt::format("Expected {}, but found \"{}\".", what, word().empty() ? rest_.substr(0, 1) : word()));
  }

  void parse_value() {
    if (accept('"')) {
      parse_string();
    } else if (accept('{')) {
      parse_container(JsonKind::Object, '}');
    } else if (accept('[')) {
      parse_container(JsonKind::Array, ']');
    } else {
      parse_word();
    }
  }

  void parse_word() {
    const std::string_view token = word();
    if (token.empty()) expected("JSON value");
    rest_.remove_prefix(token.size());
    if (is_json_number(token)) {
      if (builder_ != nullptr) builder_->add_number(token);
    } else if (token != "true" && token != "false" && token != "null") {
      fail(fmt::format("Token \"{}\" is invalid.", token));
    } else if (builder_ != nullptr) {
      builder_->add(token == "null" ? Jsonb::null() : Jsonb::of(token == "true"));
    }
  }

  // After the opening quote.
  void parse_string() {
    const std::string_view start = rest_;
    while (true) {
      rest_.remove_prefix(std::find_if(rest_.begin(), rest_.end(), needs_escape) - rest_.begin());
      if (rest_.starts_with('"')) break;
      if (rest_.empty() || rest_ == "\\") fail(fmt::format("Token \"\"{}\" is invalid.", start));
      if (rest_[0] != '\\') fail(fmt::format("Character with value 0x{:02x} must be escaped.", int{rest_[0]}));
      if (rest_[1] == 'u') {
        escaped_unit(rest_);
      } else if (kEscapeLetters.find(rest_[1]) == std::string_view::npos) {
        fail(fmt::format("Escape sequence \"{}\" is invalid.", first_characters(rest_, 2)));
      }
      rest_.remove_prefix(2);
    }
    std::string_view content = start.substr(0, start.size() - rest_.size());
    if (escapes_ == JsonEscapes::Decodable) content = unescape(content, buffer_);
    if (builder_ != nullptr) builder_->add_string(content);
    rest_.remove_prefix(1);
  }

  void parse_container(JsonKind kind, char closer) {
    const JsonNesting level;
    if (builder_ != nullptr) builder_->open(kind);
    for (bool first = true; !accept(closer); first = false) {
      if (!first && !accept(',')) expected(fmt::format(R"("," or "{}")", closer));
      if (kind == JsonKind::Object) {
        if (!accept('"')) expected("string");
        parse_string();
        if (!accept(':')) expected("\":\"");
      }
      parse_value();
    }
    if (builder_ != nullptr) builder_->close();
  }

  std::string_view rest_;
  JsonEscapes escapes_;
  JsonbBuilder* builder_;
  std::string buffer_;
};

// These take valid text, and return the position after the string or value at `position`.
std::size_t skip_string(std::string_view text, std::size_t position) {
  for (++position; text[position] != '"'; ++position) position += text[position] == '\\' ? 1 : 0;
  return position + 1;
}

std::size_t skip_value(std::string_view text, std::size_t position) {
  for (std::size_t depth = 0;;) {
    const char byte = text[position];
    if (depth == 0 && (byte == ',' || byte == ':' || byte == ']' || byte == '}')) return position;
    if (byte == '[' || byte == '{') ++depth;
    if (byte == ']' || byte == '}') --depth;
    position = byte == '"' ? skip_string(text, position) : position + 1;
  }
}

}  // namespace

std::string_view name_of(JsonKind kind) {
  constexpr std::string_view kNames[] = {"null", "string", "number", "boolean", "array", "object"};
  return kNames[static_cast<std::size_t>(kind)];
}

JsonNesting::JsonNesting() {
  if (nesting == kLimit) throw SqlError(SqlState::StatementTooComplex, "JSON is nested more than {} deep", kLimit);
  ++nesting;
}

JsonNesting::~JsonNesting() { --nesting; }

void append_json_string(std::string_view text, std::string& out) {
  check_value_size(out.size() + text.size());
  out += '"';
  while (true) {
    const std::size_t plain =
        std::find_if(text.begin(), text.end(), [](char byte) { return needs_escape(byte); }) - text.begin();
    out += text.substr(0, plain);
    if (plain == text.size()) break;
    const char letter = kEscapes[static_cast<unsigned char>(text[plain])];
    (out += '\\') += letter;
    if (letter == 'u') append_hex(text.substr(plain, 1), out += "00");
    text.remove_prefix(plain + 1);
  }
  out += '"';
}

bool is_json_number(std::string_view text) {
  std::size_t position = 0;
  const auto accept = [&](char one, char other) {
    const bool found = position < text.size() && (text[position] == one || text[position] == other);
    position += found ? 1 : 0;
    return found;
  };
  const auto accept_digits = [&] {
    const std::size_t start = position;
    while (position < text.size() && absl::ascii_isdigit(text[position])) ++position;
    return position > start;
  };
  accept('-', '-');
  if (!accept('0', '0') && !accept_digits()) return false;
  if (accept('.', '.') && !accept_digits()) return false;
  if (accept('e', 'E')) {
    accept('+', '-');
    if (!accept_digits()) return false;
  }
  return position == text.size();
}

void validate_json(std::string_view text, JsonEscapes escapes) { Parser(text, escapes, nullptr).parse_document(); }
void parse_json(std::string_view text, JsonbBuilder& builder) {
  Parser(text, JsonEscapes::Decodable, &builder).parse_document();
}

void append_without_null_members(std::string_view text, std::string& out) {
  std::string buffer;
  std::size_t key_start = 0;  // in `out`, of the latest string
  const std::size_t start = out.size();
  for (std::size_t position = 0; position < text.size();) {
    const char byte = text[position];
    const char before = out.size() > start ? out.back() : '\0';
    if (byte == '"') {
      const std::size_t end = skip_string(text, position);
      key_start = out.size();
      append_json_string(unescape(text.substr(position + 1, end - position - 2), buffer), out);
      position = end;
    } else if (byte == 'n' && before == ':') {
      out.resize(key_start - (out[key_start - 1] == ',' ? 1 : 0));
      position += std::string_view("null").size();
    } else {
      if (!is_json_space(byte) && (byte != ',' || before != '{')) out += byte;
      ++position;
    }
  }
}

JsonText::JsonText(std::string_view text) : text_(text) {
  while (!text_.empty() && is_json_space(text_.front())) text_.remove_prefix(1);
  while (!text_.empty() && is_json_space(text_.back())) text_.remove_suffix(1);
}

JsonKind JsonText::kind() const {
  switch (text_.empty() ? 'n' : text_[0]) {
    case 'n': return JsonKind::Null;
    case '"': return JsonKind::String;
    case 't':
    case 'f': return JsonKind::Boolean;
    case '[': return JsonKind::Array;
    case '{': return JsonKind::Object;
    default: return JsonKind::Number;
  }
}

std::string_view JsonText::string(Arena& arena) const {
  std::string buffer;
  const std::string_view content = unescape(text_.substr(1, text_.size() - 2), buffer);
  return buffer.empty() ? content : arena.store(content);
}

std::optional<JsonText> JsonText::next_child(std::size_t& position) const {
  if (position + 1 >= text_.size()) return std::nullopt;
  const std::size_t start = position + 1;
  position = skip_value(text_, start);
  const JsonText child(text_.substr(start, position - start));
  if (child.text_.empty()) return std::nullopt;
  return child;
}

std::size_t JsonText::size() const {
  std::size_t count = 0;
  for_each_element([&](JsonText /*element*/) { ++count; });
  return count;
}

std::optional<JsonText> JsonText::element(std::size_t index) const {
  std::size_t position = 0;
  std::optional<JsonText> child = next_child(position);
  for (; child && index > 0; --index) child = next_child(position);
  return child;
}

std::optional<JsonText> JsonText::member(std::string_view key) const {
  Arena scratch;
  std::optional<JsonText> found;
  for_each_member(scratch, [&](std::string_view name, JsonText value) {
    if (name == key) found = value;
  });
  return found;
}

}  // namespace sluice
