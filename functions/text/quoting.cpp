// Text that is or holds SQL: format(), quoting, and names.

#include <absl/strings/ascii.h>

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "core/error.h"
#include "core/scalar_text.h"
#include "core/text/characters.h"
#include "core/text/identifier.h"
#include "core/text/utf8.h"
#include "functions/kernel/charged_list.h"
#include "functions/kernel/row_kernel.h"
#include "functions/text/bytes.h"
#include "functions/text/families.h"

namespace sluice {
namespace {

using namespace types;
using std::int64_t;
using std::string_view;

// Writes format()'s result. A specifier is %[position$][-][width | * | *position$]type.
class Formatter {
 public:
  Formatter(const Row& row, TextBuffer& out) : row_(row), rest_(row.text(0)), out_(out) {}

  void run() {
    while (true) {
      const std::size_t percent = rest_.find('%');
      out_ += rest_.substr(0, percent);
      if (percent == kNotFound) return;
      rest_.remove_prefix(percent);
      advance();
      if (rest_[0] == '%') {
        out_ += '%';
      } else {
        write_specifier();
      }
      rest_.remove_prefix(1);
    }
  }

 private:
  static SqlError invalid(string_view message) { return {SqlState::InvalidParameterValue, "{}", message}; }

  static int64_t checked(int64_t number) {
    if (std::abs(number) <= std::numeric_limits<std::int32_t>::max()) return number;
    throw SqlError(SqlState::NumericOutOfRange, "number is out of range");
  }

  void advance() {
    rest_.remove_prefix(1);
    if (rest_.empty()) throw invalid("unterminated format() type specifier");
  }

  bool accept(char wanted) {
    if (rest_[0] != wanted) return false;
    advance();
    return true;
  }

  std::optional<int64_t> parse_number() {
    if (!absl::ascii_isdigit(rest_[0])) return std::nullopt;
    int64_t number = 0;
    for (; absl::ascii_isdigit(rest_[0]); advance()) number = checked(number * 10 + (rest_[0] - '0'));
    return number;
  }

  std::size_t take_argument(std::optional<int64_t> position) {
    if (position == 0) throw invalid("format specifies argument 0, but arguments are numbered from 1");
    if (position) next_ = *position;
    if (next_ >= row_.size()) throw invalid("too few arguments for format()");
    return next_++;
  }

  int64_t parse_width() {
    if (!accept('*')) return parse_number().value_or(0);
    const std::optional<int64_t> position = parse_number();
    if (position && !accept('$')) throw invalid("width argument position must be ended by \"$\"");
    const std::size_t argument = take_argument(position);
    if (row_.is_null(argument)) return 0;
    std::string text;
    row_.append_text(argument, text);
    return checked(integer_from_text(text, TypeId::Int4));
  }

  // Stops at the specifier's last character.
  void write_specifier() {
    std::optional<int64_t> position = parse_number();
    int64_t width = 0;
    if (position && !accept('$')) {
      width = *position;
      position.reset();
    } else {
      bool left_justified = false;
      while (accept('-')) left_justified = true;
      width = parse_width();
      if (left_justified) width = -std::abs(width);
    }
    if (rest_[0] != 's' && rest_[0] != 'I' && rest_[0] != 'L') {
      throw invalid(fmt::format("unrecognized format() type specifier \"{}\"", first_characters(rest_, 1)));
    }
    const std::string text = converted(take_argument(position), rest_[0]);
    const int64_t padding = std::max<int64_t>(std::abs(width) - static_cast<int64_t>(count_characters(text)), 0);
    out_.check_size(text.size() + padding);
    out_.append(width > 0 ? padding : 0, ' ').append(text).append(width < 0 ? padding : 0, ' ');
  }

  std::string converted(std::size_t argument, char type) const {
    if (row_.is_null(argument)) {
      if (type != 'I') return type == 'L' ? "NULL" : "";
      throw SqlError(SqlState::NullValueNotAllowed, "null values cannot be formatted as an SQL identifier");
    }
    std::string text;
    row_.append_text(argument, text);
    if (type == 's') return text;
    return type == 'I' ? quote_identifier(text) : quote_literal(text);
  }

  const Row& row_;
  string_view rest_;
  TextBuffer& out_;
  std::size_t next_ = 1;
};

std::optional<string_view> format(const Row& row) {
  if (row.is_null(0)) return std::nullopt;
  TextBuffer out;
  Formatter(row, out).run();
  return row.arena.store(out);
}

std::string quote_nullable(const Row& row) { return row.is_null(0) ? "NULL" : quote_literal(row.text(0)); }

std::optional<std::string> take_name(string_view& text) {
  if (text.starts_with('"')) return take_quoted_identifier(text);
  std::string name;
  const auto belongs = [&](char byte) {
    return absl::ascii_isalpha(byte) || byte == '_' || !absl::ascii_isascii(byte) ||
           (!name.empty() && (absl::ascii_isdigit(byte) || byte == '$'));
  };
  for (; !text.empty() && belongs(text[0]); text.remove_prefix(1)) name += absl::ascii_tolower(text[0]);
  return name;
}

string_view parse_ident(Scope& scope, string_view whole, bool strict) {
  const auto invalid = [&] {
    return SqlError(SqlState::InvalidParameterValue, "string is not a valid identifier: \"{}\"", whole);
  };
  ChargedList<Element> names;
  for (string_view rest = whole;; rest.remove_prefix(1)) {
    skip_sql_space(rest);
    const std::string name = take_name(rest).value_or("");
    if (name.empty()) throw invalid();
    names.push_back(Datum::of(scope.arena.store(name)));
    skip_sql_space(rest);
    if (rest.starts_with('.')) continue;
    if (strict && !rest.empty()) throw invalid();
    return make_array(scope.arena, Text, names);
  }
}

constexpr Function kFunctions[] = {
    {"format", {Text}, Text, Stable, all_rows<format>},
    {"format", {Text, Any}, Text, Stable, all_rows<format>, SeesNulls | Variadic},
    {"quote_ident", {Text}, Text, Immutable, vectorise<quote_identifier>, NeverFails},
    {"quote_literal", {Text}, Text, Immutable, vectorise<quote_literal>, NeverFails},
    {"quote_literal", {AnyElement}, Text, Stable, on_text<vectorise<quote_literal>>},
    {"quote_nullable", {Text}, Text, Immutable, all_rows<quote_nullable>, SeesNulls | NeverFails},
    {"quote_nullable", {AnyElement}, Text, Stable, on_text<all_rows<quote_nullable>>, SeesNulls},
    {"parse_ident", {Text, Bool}, kTextArray, Immutable, vectorise<parse_ident>, 0, {}, "str, strict=true"},
};

}  // namespace

Family quoting_family() { return {"Templates and quoting", kFunctions}; }

}  // namespace sluice
