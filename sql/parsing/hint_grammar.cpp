
#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>

#include "core/error.h"
#include "core/text/ascii.h"
#include "sql/parsing/lexer.h"
#include "sql/parsing/nesting.h"
#include "sql/parsing/written_hints.h"

namespace sluice {
namespace {

using Place = HintPlace::Kind;

constexpr std::size_t kMaxHints = 1000;

constexpr std::pair<std::string_view, HintKind> kHintNames[] = {
    {"set", HintKind::Set},
    {"join_order", HintKind::JoinOrder},
    {"preserve", HintKind::Preserve},
    {"replicated", HintKind::Replicated},
    {"partitioned", HintKind::Partitioned},
    {"makedep", HintKind::MakeDependent},
    {"makeind", HintKind::MakeIndependent},
    {"makenotdep", HintKind::MakeNotDependent},
    {"optional", HintKind::Optional},
    {"no_unnest", HintKind::NoUnnest},
    {"mj", HintKind::MergeJoin},
    {"dj", HintKind::DependentJoin},
    {"cache", HintKind::Cache},
    {"nocache", HintKind::NoCache},
};

// Reads what stands in the brackets after a hint's name. Each function returns whether the tokens had its form.
class ArgumentReader {
 public:
  explicit ArgumentReader(std::string_view text) : lexer_(text), token_(lexer_.next_code()) {}

  // The form that the hint must have, if it does not.
  std::optional<std::string_view> read(WrittenHint& written) {
    Hint& hint = written.hint;
    const auto need = [&](bool found, std::string_view form) {
      return found && at_end() ? std::nullopt : std::optional(form);
    };
    switch (hint.kind) {
      case HintKind::Set: return need(read_setting(hint), "SET(name, 'value')");
      case HintKind::JoinOrder: return need(read_pair(written.names, 0), "JOIN_ORDER(a, (b, c)), in nested pairs");
      case HintKind::Replicated:
      case HintKind::Partitioned: return need(read_pair(written.names, 0), "a pair of inputs, such as (a, (b, c))");
      case HintKind::MakeDependent:
        return need(read_dependence(written), "MAKEDEP, MAKEDEP(MAX:keys) or MAKEDEP(JOIN)");
      case HintKind::Cache:
        return need(at_end() || (accept("ttl") && read_amount(hint)), "CACHE or CACHE(TTL:milliseconds)");
      case HintKind::Preserve:
      case HintKind::NoCache: return need(true, "no arguments");
      default: return need(at_end() || read_name(written.names), "no arguments, or one name");
    }
  }

 private:
  bool at_end() const { return token_.kind == TokenKind::End; }
  Token take() { return std::exchange(token_, lexer_.next_code()); }

  bool accept(std::string_view text) {
    const bool found = token_.is(text);
    if (found) take();
    return found;
  }

  bool read_name(std::vector<NameTree>& names) {
    const std::optional<std::string> name = token_.is_name() ? token_value(take()) : std::nullopt;
    if (name) names.push_back({*name});
    return name.has_value();
  }

  bool read_input(std::vector<NameTree>& inputs, std::size_t depth) {
    if (!accept("(")) return read_name(inputs);
    return depth < kMaxNesting && read_pair(inputs.emplace_back().parts, depth + 1) && accept(")");
  }

  bool read_pair(std::vector<NameTree>& inputs, std::size_t depth) {
    return read_input(inputs, depth) && accept(",") && read_input(inputs, depth);
  }

  bool read_amount(Hint& hint) {
    if (!accept(":")) return false;
    const std::string_view digits = take().text;
    const char* end = digits.data() + digits.size();
    const std::from_chars_result read = std::from_chars(digits.data(), end, hint.amount.emplace());
    return read.ec == std::errc() && read.ptr == end;
  }

  bool read_dependence(WrittenHint& written) {
    while (!at_end()) {
      if (accept("join")) {
        written.hint.ships_join = true;
      } else if (accept("max")) {
        if (!read_amount(written.hint)) return false;
      } else if (!written.names.empty() || !read_name(written.names)) {
        return false;
      }
      accept(",");
    }
    return true;
  }

  bool read_setting(Hint& hint) {
    std::optional<std::string> name = token_value(take());
    while (name && accept(".")) *name += '.' + token_value(take()).value_or("");
    if (!name || !accept(",")) return false;
    const std::string sign = accept("-") ? "-" : "";
    const std::optional<std::string> value = token_value(take());
    if (value) hint.settings = {{ascii_lower(*name), sign + *value}};
    return value.has_value();
  }

  Lexer lexer_;
  Token token_;
};

// Why the hint cannot stand where it does; empty when it can.
std::string_view misplacement(const WrittenHint& written) {
  const HintPlace& place = written.place;
  const HintKind kind = written.hint.kind;
  if (kind == HintKind::Set || kind == HintKind::Cache || kind == HintKind::NoCache) {
    return place.kind == Place::Start || place.kind == Place::Attached ? ""
                                                                       : "it belongs at the very start of the query";
  }
  if (!written.names.empty()) {
    return place.kind == Place::AfterSelect || place.kind == Place::Attached ? "" : "it belongs right after SELECT";
  }
  if (applies_to_subquery(kind))
    return place.before_subquery ? "" : "it belongs before a subquery, or must name a table";
  if (kind == HintKind::Preserve) return place.before_from_item ? "" : "it belongs before a bracketed join";
  return place.before_from_item ? "" : "it belongs before a FROM item, or must name one";
}

WrittenHint read_hint(std::string_view text, const Token& name, std::string_view arguments, const HintPlace& place) {
  WrittenHint written{{HintKind::Invalid, std::string(text)}, place};
  const auto* known = std::ranges::find_if(kHintNames, [&](const auto& row) { return name.is(row.first); });
  if (known == std::end(kHintNames)) {
    written.hint.problem = "there is no hint " + quoted(name.text);
    return written;
  }
  written.hint.kind = known->second;
  const std::optional<std::string_view> form = ArgumentReader(arguments).read(written);
  written.hint.problem = form ? "expected " + std::string(*form) : std::string(misplacement(written));
  return written;
}

// The SET hints of one comment are one hint, with the last value of each setting.
bool merge_setting(std::vector<WrittenHint>& hints, const Hint& next) {
  const auto is_setting = [](const Hint& hint) { return hint.kind == HintKind::Set && hint.problem.empty(); };
  const auto first = std::ranges::find_if(hints, [&](const WrittenHint& known) { return is_setting(known.hint); });
  if (first == hints.end() || !is_setting(next)) return false;
  std::erase_if(first->hint.settings,
                [&](const auto& setting) { return setting.first == next.settings.front().first; });
  first->hint.settings.push_back(next.settings.front());
  first->hint.text += ", " + next.text;
  return true;
}

}  // namespace

bool applies_to_subquery(HintKind kind) {
  return kind == HintKind::NoUnnest || kind == HintKind::MergeJoin || kind == HintKind::DependentJoin;
}

void check_hint_count(std::size_t hints) {
  if (hints > kMaxHints)
    throw SqlError(SqlState::ProgramLimitExceeded, "a statement can have at most {} hints", kMaxHints);
}

std::vector<WrittenHint> parse_hints(std::string_view text, const HintPlace& place) {
  std::vector<WrittenHint> hints;
  std::size_t count = 0;
  Lexer lexer(text);
  for (Token name = lexer.next_code(); name.kind != TokenKind::End; name = lexer.next_code()) {
    if (name.is(",")) continue;
    check_hint_count(++count);
    std::size_t end = name.end();
    std::string_view arguments;
    if (const Token opening = Lexer(lexer).next_code(); opening.is("(")) {
      lexer.next_code();
      const Token closing = lexer.skip_brackets();
      end = closing.end();
      // Brackets that are never closed fit no hint's form.
      arguments = closing.kind == TokenKind::End ? "(" : text.substr(opening.end(), closing.offset - opening.end());
    }
    WrittenHint written = read_hint(text.substr(name.offset, end - name.offset), name, arguments, place);
    if (!merge_setting(hints, written.hint)) hints.push_back(std::move(written));
  }
  return hints;
}

}  // namespace sluice
