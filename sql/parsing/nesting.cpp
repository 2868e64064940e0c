#include "sql/parsing/nesting.h"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "sql/parsing/lexer.h"

namespace sluice {
namespace {

// The binder flattens a chain of set operations, so only libpg_query's small frames are spent on it.
constexpr std::size_t kSetOperationsPerLevel = 8;

enum class Role : std::uint8_t { None, Operator, Between, And, Separator, Join, SetOperation, Case, End };

constexpr std::pair<std::string_view, Role> kKeywords[] = {
    {"and", Role::And},
    {"or", Role::Separator},
    {"when", Role::Separator},
    {"then", Role::Separator},
    {"else", Role::Separator},
    {"on", Role::Separator},
    {"not", Role::Operator},
    {"is", Role::Operator},
    {"isnull", Role::Operator},
    {"notnull", Role::Operator},
    {"in", Role::Operator},
    {"like", Role::Operator},
    {"ilike", Role::Operator},
    {"similar", Role::Operator},
    {"at", Role::Operator},
    {"collate", Role::Operator},
    {"operator", Role::Operator},
    {"between", Role::Between},
    {"join", Role::Join},
    {"union", Role::SetOperation},
    {"intersect", Role::SetOperation},
    {"except", Role::SetOperation},
    {"case", Role::Case},
    {"end", Role::End},
};

Role role_of(const Token& word) {
  for (const auto& [keyword, role] : kKeywords) {
    if (word.is(keyword)) return role;
  }
  return Role::None;
}

// What stands between a pair of brackets, or CASE and END. It is a list of terms, which lie side by side in the tree.
struct Group {
  bool is_case = false;
  std::size_t set_operations = 0;
  std::size_t deepest_query = 0;
  // Since the last set operation:
  std::size_t joins = 0;
  std::size_t deepest_term = 0;
  // Of the current term:
  std::size_t operators = 0;
  std::size_t deepest_group = 0;
  std::size_t open_betweens = 0;

  std::size_t term_depth() const { return operators + deepest_group; }
  std::size_t query_depth() const { return std::max(deepest_query, joins + std::max(deepest_term, term_depth())); }
  std::size_t depth() const { return set_operations / kSetOperationsPerLevel + query_depth() + 1; }
  void end_term() {
    deepest_term = std::max(deepest_term, term_depth());
    operators = deepest_group = open_betweens = 0;
  }
};

class NestingMeter {
 public:
  std::size_t deepest() const { return groups_.size() + groups_.front().depth(); }  // at the end of one statement

  void add(const Token& token) {
    if (token.kind == TokenKind::Word && !after_dot_) add_word(token);
    if (token.kind == TokenKind::Other) add_mark(token.text.front());
    if (token.kind == TokenKind::Operator) {
      // The scanner may split a run such as +-+- into single signs.
      groups_.back().operators +=
          token.text == "<=" || token.text == ">=" || token.text == "||" ? 1 : token.text.size();
    }
    after_dot_ = token.text == ".";
    if (groups_.size() - 1 + groups_.back().depth() > kMaxNesting) throw too_deeply_nested();
  }

 private:
  void add_word(const Token& word) {
    Group& group = groups_.back();
    switch (role_of(word)) {
      case Role::None: break;
      case Role::Between: ++group.open_betweens; [[fallthrough]];
      case Role::Operator: ++group.operators; break;
      case Role::And:
        if (group.open_betweens > 0) {
          --group.open_betweens;
          break;
        }
        [[fallthrough]];
      case Role::Separator: group.end_term(); break;
      case Role::Join: ++group.joins; break;
      case Role::SetOperation:
        group.end_term();
        group.deepest_query = group.query_depth();
        group.joins = group.deepest_term = 0;
        ++group.set_operations;
        break;
      case Role::Case: groups_.push_back({.is_case = true}); break;
      case Role::End:
        if (group.is_case) close();
        break;
    }
  }

  void add_mark(char mark) {
    switch (mark) {
      case '[': ++groups_.back().operators; [[fallthrough]];
      case '(': groups_.emplace_back(); break;
      case ')':
      case ']':
        while (groups_.back().is_case) close();  // it was a column label
        if (groups_.size() > 1) close();
        break;
      case ':':
        groups_.back().operators += colons_ % 2;
        ++colons_;
        break;
      case ',': groups_.back().end_term(); break;
      case ';':
        if (groups_.size() == 1) groups_.back() = {};
        break;
      default: break;
    }
  }

  void close() {
    const std::size_t depth = groups_.back().depth();
    groups_.pop_back();
    groups_.back().deepest_group = std::max(groups_.back().deepest_group, depth);
  }

  std::vector<Group> groups_{1};
  std::size_t colons_ = 0;
  bool after_dot_ = false;  // where any keyword is a name
};

}  // namespace

SqlError too_deeply_nested() {
  return SqlError(SqlState::StatementTooComplex, "statement is nested too deeply")
      .with_detail(fmt::format("At most {} levels of brackets, operators and joins are allowed.", kMaxNesting));
}

void check_nesting(std::string_view text) {
  if (text.size() >= kMaxNesting) nesting_of(text);
}

std::size_t nesting_of(std::string_view text) {
  NestingMeter meter;
  Lexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) meter.add(token);
  return meter.deepest();
}

}  // namespace sluice
