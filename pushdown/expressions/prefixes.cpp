#include "pushdown/expressions/prefixes.h"

#include <absl/strings/str_cat.h>

#include "core/text/utf8.h"
#include "pushdown/expressions/expressions.h"

namespace sluice::pushdown {
namespace {

std::string literal_prefix(std::string_view pattern) {
  std::string prefix;
  for (std::size_t i = 0; i < pattern.size() && pattern[i] != '%' && pattern[i] != '_'; ++i) {
    if (pattern[i] == '\\' && ++i == pattern.size()) break;
    prefix += pattern[i];
  }
  return prefix;
}

std::string like_pattern(std::string_view prefix) {
  std::string pattern;
  for (const char c : prefix) {
    if (c == '%' || c == '_' || c == '\\') pattern += '\\';
    pattern += c;
  }
  return pattern + '%';
}

// The least string above all that start with `prefix`, in code point order.
std::optional<std::string> successor(std::string_view prefix) {
  constexpr char32_t kBeforeSurrogates = 0xD7FF;
  constexpr char32_t kLast = 0x10FFFF;
  std::string next(first_characters(prefix, count_characters(prefix) - 1));
  std::size_t position = next.size();
  const char32_t last = next_character(prefix, position);
  if (last == kBeforeSurrogates || last == kLast) return std::nullopt;
  append_character(last + 1, next);
  return next;
}

}  // namespace

std::optional<std::string> prefix_lookup(Scope& scope, const Operand& subject, const Expr& pattern, PrefixKind kind) {
  if (subject.rule() == nullptr || !subject.rule()->prefix || !subject.stored->may_be_indexed() ||
      !scope.is_value(pattern)) {
    return std::nullopt;
  }
  const auto write = [subject, pattern, kind](Renderer& renderer, std::span<const Value> values) {
    const std::string_view text = values[0].is_null() ? "" : values[0].as<std::string_view>();
    const std::string prefix = kind == PrefixKind::Like ? literal_prefix(text) : std::string(text);
    const std::optional<std::string> next = prefix.empty() ? std::nullopt : successor(prefix);
    if (!next) return std::string(kAlwaysTrue);
    const auto form = [&](const std::string& bound) {
      return subject.stored->lookup_form(renderer.value(pattern, Value::text(bound)), Comparand::Value);
    };
    const StoredColumn& stored = *subject.stored;
    return stored.fill(stored.rule->prefix, {stored.sql, form(prefix), form(like_pattern(prefix)), form(*next)});
  };
  return scope.add_hole({absl::StrCat("(", subject.stored->sql, " LIKE ?)"), {pattern}, write});
}

}  // namespace sluice::pushdown
