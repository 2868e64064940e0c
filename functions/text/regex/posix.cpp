#include "functions/text/regex/posix.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include <utility>

#include "functions/text/regex/syntax.h"

namespace sluice::regex {
namespace {

using std::string_view;

char take(string_view& rest) {
  const char byte = rest.front();
  rest.remove_prefix(1);
  return byte;
}

bool accept(string_view& rest, string_view start) {
  const bool found = rest.starts_with(start);
  if (found) rest.remove_prefix(start.size());
  return found;
}

void append_literal(char byte, std::string& out) {
  if (absl::ascii_ispunct(byte) || absl::ascii_isspace(byte)) out += '\\';
  out += byte;
}

char take_escaped(string_view& rest) {
  if (rest.empty()) throw invalid_expression("invalid escape \\ sequence");
  return take(rest);
}

// After the opening bracket. Inside, a backslash is an ordinary character.
void copy_bracket(string_view& rest, std::string& out) {
  out += '[';
  if (accept(rest, "^")) out += '^';
  if (accept(rest, "]")) out += ']';
  while (!rest.empty()) {
    if (rest.size() > 1 && rest[0] == '[' && absl::StrContains(":.=", rest[1])) {
      const string_view name = rest.substr(0, rest.find(std::string{rest[1], ']'}, 2));
      out += name;
      rest.remove_prefix(name.size());
      for (int closer = 0; closer < 2 && !rest.empty(); ++closer) out += take(rest);
      continue;
    }
    const char byte = take(rest);
    out.append(byte == '\\' ? 2 : 1, byte);
    if (byte == ']') return;
  }
}

void copy_basic_escape(string_view& rest, std::string& out) {
  const char byte = take_escaped(rest);
  if (byte == '{' && (rest.empty() || !absl::ascii_isdigit(rest[0]))) {
    out += "{0";
  } else if (absl::StrContains("(){", byte) || (byte == '}' && out.rfind('{') == out.find_last_not_of("0123456789,"))) {
    out += byte;
  } else if (byte == '<' || byte == '>') {
    out += byte == '<' ? "\\m" : "\\M";
  } else if (byte >= '1' && byte <= '9') {
    (out += '\\') += byte;
    if (!rest.empty() && absl::ascii_isdigit(rest[0])) out += "(?#)";
  } else {
    append_literal(byte, out);
  }
}

}  // namespace

std::string from_basic_form(string_view pattern) {
  std::string out;
  bool at_start = true;  // of the pattern or of a group
  bool after_anchor = false;
  while (!pattern.empty()) {
    const bool was_at_start = std::exchange(at_start, pattern.starts_with("\\("));
    const char byte = take(pattern);
    const bool has_no_operand = std::exchange(after_anchor, byte == '^' && was_at_start) || was_at_start;
    const bool is_literal = absl::StrContains("+?|{}()", byte) || (byte == '*' && has_no_operand) ||
                            (byte == '^' && !was_at_start) ||
                            (byte == '$' && !pattern.empty() && !pattern.starts_with("\\)"));
    if (byte == '\\') {
      copy_basic_escape(pattern, out);
    } else if (byte == '[') {
      copy_bracket(pattern, out);
    } else {
      is_literal ? append_literal(byte, out) : out.push_back(byte);
    }
  }
  return out;
}

std::string from_extended_form(string_view pattern) {
  std::string out;
  int open_groups = 0;
  bool in_bound = false;
  while (!pattern.empty()) {
    const char byte = take(pattern);
    if (byte == '\\') {
      append_literal(take_escaped(pattern), out);
    } else if (byte == '[') {
      copy_bracket(pattern, out);
    } else if (byte == ')' && open_groups == 0) {
      append_literal(byte, out);
    } else {
      out += byte;
      open_groups += static_cast<int>(byte == '(') - static_cast<int>(byte == ')');
      if (byte == '{') in_bound = !pattern.empty() && absl::ascii_isdigit(pattern[0]);
      const bool takes_no_mark = absl::StrContains("(*+?", byte) || (byte == '}' && std::exchange(in_bound, false));
      if (takes_no_mark && pattern.starts_with('?')) throw invalid_expression("quantifier operand invalid");
    }
  }
  return out;
}

std::optional<char32_t> character_named(string_view name) {
  // Runs of characters from the one given, each with its names.
  constexpr std::pair<char32_t, const char*> kRuns[] = {
      {0,
       "NUL SOH STX ETX EOT ENQ ACK BEL,alert BS,backspace HT,tab LF,newline VT,vertical-tab FF,form-feed "
       "CR,carriage-return SO SI DLE DC1 DC2 DC3 DC4 NAK SYN ETB CAN EM SUB ESC IS4,FS IS3,GS IS2,RS IS1,US space "
       "exclamation-mark quotation-mark number-sign dollar-sign percent-sign ampersand apostrophe left-parenthesis "
       "right-parenthesis asterisk plus-sign comma hyphen,hyphen-minus period,full-stop slash,solidus zero one two "
       "three four five six seven eight nine colon semicolon less-than-sign equals-sign greater-than-sign "
       "question-mark "
       "commercial-at"},
      {'[',
       "left-square-bracket backslash,reverse-solidus right-square-bracket circumflex,circumflex-accent "
       "underscore,low-line grave-accent"},
      {'{', "left-brace,left-curly-bracket vertical-line right-brace,right-curly-bracket tilde DEL"}};
  for (auto [character, run] : kRuns) {
    for (const auto names : absl::StrSplit(run, ' ')) {
      for (const auto known : absl::StrSplit(names, ',')) {
        if (string_view(known.data(), known.size()) == name) return character;
      }
      ++character;
    }
  }
  return std::nullopt;
}

}  // namespace sluice::regex
