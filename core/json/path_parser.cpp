#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <span>
#include <utility>

#include "core/error.h"
#include "core/json/jsonb.h"
#include "core/json/path.h"
#include "core/numeric/numeric.h"
#include "core/scalar_text.h"
#include "core/text/ascii.h"
#include "core/text/characters.h"

namespace sluice::jsonpath {
namespace {

// These bound the depth of recursion.
constexpr int kMaxNesting = 100;
constexpr int kMaxOperators = 1000;

SqlError syntax_error(std::string_view message = "syntax error in jsonpath input") {
  return {SqlState::SyntaxError, "{}", message};
}

SqlError too_complex() { return {SqlState::StatementTooComplex, "jsonpath is too complex"}; }

bool is_word_byte(char byte) {
  return !is_sql_space(byte) && std::string_view("?%$.[]{}()|&!=<>@#,*:-+/\\\"").find(byte) == std::string_view::npos;
}

Chain chain_of(Step step) {
  Chain chain;
  chain.push_back(std::move(step));
  return chain;
}

Chain require(Chain chain, bool predicate) {
  if ((chain.size() == 1 && is_predicate(chain[0].operation)) != predicate) throw syntax_error();
  return chain;
}

std::string in_order(std::string_view flags) {
  std::string known = "ismxq";
  if (flags.find_first_not_of(known) != std::string_view::npos) {
    throw syntax_error("unrecognized flag character in LIKE_REGEX predicate");
  }
  std::erase_if(known, [&](char flag) { return flags.find(flag) == std::string_view::npos; });
  if (known.ends_with('x')) throw unsupported("the flag \"x\" of like_regex");
  return known;
}

std::string json_escape(char32_t character) {
  const auto unit = [](char32_t value) { return fmt::format("\\u{:04x}", std::uint32_t{value}); };
  if (character <= 0xFFFF) return unit(character);
  if (character > kLastCharacter) throw syntax_error("invalid Unicode code point");
  return unit(0xD800 + ((character - 0x10000) >> 10U)) + unit(0xDC00 + (character & 0x3FFU));
}

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  Path run() {
    if (at_end()) throw invalid_input("jsonpath", "");
    const bool lax = accept_keyword("lax") || !accept_keyword("strict");
    Path path{lax, parse_or()};
    if (!at_end()) throw syntax_error();
    return path;
  }

 private:
  bool at_end() {
    for (skip_sql_space(rest_); rest_.starts_with("/*"); skip_sql_space(rest_)) {
      const std::size_t end = rest_.find("*/", 2);
      if (end == std::string_view::npos) throw syntax_error();
      rest_.remove_prefix(end + 2);
    }
    return rest_.empty();
  }

  bool at(std::string_view symbol) { return !at_end() && rest_.starts_with(symbol); }

  bool accept(std::string_view symbol) {
    if (!at(symbol)) return false;
    rest_.remove_prefix(symbol.size());
    return true;
  }

  void expect(std::string_view symbol) {
    if (!accept(symbol)) throw syntax_error();
  }

  std::optional<Operation> accept_one_of(std::span<const Spelling> symbols) {
    for (const auto& [symbol, operation] : symbols) {
      if (accept(symbol)) return operation;
    }
    return std::nullopt;
  }

  std::string_view word() const { return {rest_.begin(), std::find_if_not(rest_.begin(), rest_.end(), is_word_byte)}; }

  bool accept_keyword(std::string_view keyword) {
    if (at_end() || !equals_ignoring_case(word(), keyword)) return false;
    rest_.remove_prefix(keyword.size());
    return true;
  }

  void expect_keyword(std::string_view keyword) {
    if (!accept_keyword(keyword)) throw syntax_error();
  }

  std::string_view take(std::size_t bytes) {
    const std::string_view taken = rest_.substr(0, bytes);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  char32_t take_hexadecimal(std::size_t digits) {
    const std::string_view text = take(digits);
    std::uint32_t value = 0;
    if (digits == 0 || digits > 6 || text.size() != digits ||
        std::from_chars(text.begin(), text.end(), value, 16).ptr != text.end()) {
      throw syntax_error("invalid escape sequence in jsonpath input");
    }
    return value;
  }

  // One byte or escape, as JSON has it, which lacks some of these escapes.
  std::string take_as_json() {
    if (rest_.empty() || rest_ == "\\") throw syntax_error();
    const bool is_escape = rest_[0] == '\\';
    const char byte = take(is_escape ? 2 : 1).back();
    if (absl::ascii_iscntrl(byte)) return json_escape(byte);
    if (!is_escape) return {byte};
    if (byte == 'v') return json_escape('\v');
    if (byte == 'x') return json_escape(take_hexadecimal(2));
    if (byte != 'u') return absl::StrContains("\"\\bfnrt", byte) ? std::string{'\\', byte} : std::string{byte};
    if (!rest_.starts_with('{')) return json_escape(take_hexadecimal(4));
    take(1);
    const char32_t character = take_hexadecimal(rest_.find('}'));
    take(1);
    return json_escape(character);
  }

  std::string decoded(const std::string& json) {
    return std::string(Jsonb(jsonb_from_text('"' + json + '"', arena_)).scalar());
  }

  std::string parse_string() {
    expect("\"");
    std::string json;
    while (!rest_.starts_with('"')) json += take_as_json();
    take(1);
    return decoded(json);
  }

  std::string parse_name() {
    if (rest_.starts_with('"')) return parse_string();
    std::string json;
    while (!rest_.empty() && (rest_[0] == '\\' || is_word_byte(rest_[0]))) json += take_as_json();
    if (json.empty()) throw syntax_error();
    return decoded(json);
  }

  bool at_digit(std::size_t position = 0) const {
    return position < rest_.size() && absl::ascii_isdigit(rest_[position]);
  }

  std::string_view take_digits() { return take(rest_.find_first_not_of("0123456789")); }

  std::string parse_number() {
    std::string text(rest_.starts_with('0') ? take(1) : take_digits());
    if (rest_.starts_with('.')) text.append(take(1)).append(take_digits());
    if (rest_.starts_with('e') || rest_.starts_with('E')) {
      text += take(rest_.find_first_of("+-") == 1 ? 2 : 1);
      if (!at_digit()) throw syntax_error();
      text += take_digits();
    }
    if (!word().empty()) throw syntax_error();
    return numeric_to_text(numeric_from_text(text, arena_));
  }

  Chain parse_literal() {
    JsonbBuilder builder;
    if (at("\"")) {
      builder.add_string(parse_string());
    } else if (at_digit(at(".") ? 1 : 0)) {
      builder.add_number(parse_number());
    } else if (const std::string_view name = take(word().size()); name == "true" || name == "false" || name == "null") {
      parse_json(name, builder);
    } else {
      throw syntax_error();
    }
    return chain_of({Operation::Literal, {}, std::string(builder.finish(arena_))});
  }

  Chain apply(Operation operation, Chain first, Chain second = {}) {
    if (++operators_ > kMaxOperators) throw too_complex();
    const bool takes_predicates = operation >= Operation::And && operation <= Operation::IsUnknown;
    Step step{operation};
    step.operands.push_back(require(std::move(first), takes_predicates));
    if (!second.empty()) step.operands.push_back(require(std::move(second), takes_predicates));
    return chain_of(std::move(step));
  }

  Chain nested(Chain (Parser::*parse_inner)()) {
    if (++nesting_ > kMaxNesting) throw too_complex();
    Chain inner = (this->*parse_inner)();
    --nesting_;
    return inner;
  }

  Chain parse_parenthesised() {
    expect("(");
    Chain inner = nested(&Parser::parse_or);
    expect(")");
    return inner;
  }

  Chain parse_operators(std::span<const Spelling> symbols, Chain (Parser::*parse_operand)()) {
    Chain left = (this->*parse_operand)();
    while (const std::optional<Operation> operation = accept_one_of(symbols)) {
      left = apply(*operation, std::move(left), (this->*parse_operand)());
    }
    return left;
  }

  Chain parse_or() { return parse_operators(std::array{Spelling{"||", Operation::Or}}, &Parser::parse_and); }
  Chain parse_and() { return parse_operators(std::array{Spelling{"&&", Operation::And}}, &Parser::parse_predicate); }
  Chain parse_sum() { return parse_operators(kSums, &Parser::parse_product); }
  Chain parse_product() { return parse_operators(kProducts, &Parser::parse_signed); }

  Chain parse_exists() { return apply(Operation::Exists, parse_parenthesised()); }

  Chain parse_predicate() {
    if (accept("!")) return apply(Operation::Not, accept_keyword("exists") ? parse_exists() : parse_parenthesised());
    if (accept_keyword("exists")) return parse_exists();
    Chain left = parse_sum();
    if (const auto comparison = accept_one_of(kComparisons)) return apply(*comparison, std::move(left), parse_sum());
    if (accept_keyword("is")) {
      expect_keyword("unknown");
      return apply(Operation::IsUnknown, std::move(left));
    }
    if (accept_keyword("starts")) {
      expect_keyword("with");
      Chain prefix = at("\"") || at("$") ? parse_primary() : Chain();
      if (prefix.empty() || prefix[0].operation == Operation::Root) throw syntax_error();
      return apply(Operation::StartsWith, std::move(left), std::move(prefix));
    }
    if (!accept_keyword("like_regex")) return left;
    Chain like = apply(Operation::LikeRegex, std::move(left));
    like[0].text = parse_string();
    if (accept_keyword("flag")) like[0].flags = in_order(parse_string());
    return like;
  }

  // A sign before a number is part of it.
  Chain with_sign(Operation sign, Chain operand) {
    const Jsonb value(operand[0].text);
    if (operand.size() > 1 || operand[0].operation != Operation::Literal || value.kind() != JsonKind::Number) {
      return apply(sign, std::move(operand));
    }
    if (sign == Operation::Plus) return operand;
    JsonbBuilder builder;
    builder.add_number(numeric_to_text(numeric_negate(value.number(arena_), arena_)));
    return chain_of({Operation::Literal, {}, std::string(builder.finish(arena_))});
  }

  Chain parse_signed() {
    if (const auto sign = accept_one_of(kSigns)) return with_sign(*sign, nested(&Parser::parse_signed));
    Chain chain = parse_primary();
    while (true) {
      if (accept(".")) {
        chain.push_back(parse_dotted());
      } else if (accept("[")) {
        chain.push_back(parse_subscripts());
      } else if (accept("?")) {
        ++filters_;
        chain.push_back({Operation::Filter, {require(parse_parenthesised(), true)}});
        --filters_;
      } else {
        return chain;
      }
    }
  }

  Chain parse_primary() {
    if (at("(")) return parse_parenthesised();
    if (accept("$")) {
      if (word().empty() && !rest_.starts_with('"')) return chain_of({Operation::Root});
      return chain_of({Operation::Variable, {}, parse_name()});
    }
    if (accept("@")) {
      if (filters_ == 0) throw syntax_error("@ is not allowed in root expressions");
      return chain_of({Operation::Current});
    }
    if (!accept_keyword("last")) return parse_literal();
    if (subscripts_ == 0) throw syntax_error("LAST is allowed only in array subscripts");
    return chain_of({Operation::Last});
  }

  std::int64_t parse_level() {
    if (accept_keyword("last")) return kLastLevel;
    if (!at_digit()) throw syntax_error();
    return integer_from_text(take_digits(), TypeId::Int4);
  }

  Step parse_dotted() {
    if (accept("**")) {
      Step step{Operation::Descendants};
      if (!accept("{")) return step;
      step.first_level = parse_level();
      step.last_level = accept_keyword("to") ? parse_level() : step.first_level;
      expect("}");
      return step;
    }
    if (accept("*")) return {Operation::AnyMember};
    if (at_digit()) throw syntax_error();
    const bool is_quoted = at("\"");
    const std::string name = parse_name();
    if (is_quoted || !accept("(")) return {Operation::Member, {}, name};
    const std::string method = absl::AsciiStrToLower(name);
    std::vector<Chain> arguments;
    if (method == "datetime" && at("\"")) arguments.push_back(parse_literal());
    expect(")");
    for (const auto& [known, operation] : kMethods) {
      if (known == method) return {operation, std::move(arguments)};
    }
    throw syntax_error();
  }

  Step parse_subscripts() {
    Step step{accept("*") ? Operation::AnyElement : Operation::Subscripts};
    ++subscripts_;
    for (bool more = step.operation == Operation::Subscripts; more; more = accept(",")) {
      step.operands.push_back(require(nested(&Parser::parse_sum), false));
      step.operands.push_back(accept_keyword("to") ? require(nested(&Parser::parse_sum), false) : Chain());
    }
    --subscripts_;
    expect("]");
    return step;
  }

  std::string_view rest_;
  Arena arena_;
  int nesting_ = 0;
  int operators_ = 0;
  int filters_ = 0;
  int subscripts_ = 0;
};

}  // namespace

Path parse(std::string_view text) { return Parser(text).run(); }

}  // namespace sluice::jsonpath
