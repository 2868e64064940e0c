#include "sql/parser.h"

#include <pg_query.h>

#include <algorithm>
#include <atomic>
#include <memory>
#include <memory_resource>
#include <string>
#include <utility>

#include "core/thread_pool.h"
#include "sql/parsing/extensions.h"
#include "sql/parsing/lexer.h"
#include "sql/parsing/nesting.h"
#include "sql/parsing/statement_reader.h"
#include "sql/parsing/tree.h"
#include "sql/parsing/written_hints.h"
#include "sql/redaction.h"

namespace sluice {
namespace {

// libpg_query's errors have no SQLSTATE. These are the ones that are not 42601, by a part of their message.
constexpr std::pair<std::string_view, SqlState> kGrammarErrors[] = {
    {" at or near \"", SqlState::SyntaxError},  // what follows is the user's text
    {"not implemented", SqlState::FeatureNotSupported},
    {"not yet implemented", SqlState::FeatureNotSupported},
    {"no longer supported", SqlState::FeatureNotSupported},
    {"frame start", SqlState::WindowingError},
    {"frame end", SqlState::WindowingError},
    {"precision for type float", SqlState::InvalidParameterValue},
    {"invalid byte sequence", SqlState::CharacterNotInRepertoire},
};

// A comment between NOT and IN defeats the lookahead of libpg_query's parser. Every offset stays as it was.
std::string without_comments(std::string_view text) {
  std::string blanked(text);
  if (text.find("--") == std::string_view::npos && text.find("/*") == std::string_view::npos) return blanked;
  Lexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    if (token.kind == TokenKind::Comment) std::fill_n(&blanked[token.offset], token.text.size(), ' ');
  }
  return blanked;
}

// `position` counts characters from 1.
int byte_offset(std::string_view text, int position) {
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    const bool continues = (static_cast<unsigned char>(text[offset]) & 0xC0U) == 0x80U;
    if (!continues && --position == 0) return static_cast<int>(offset);
  }
  return static_cast<int>(text.size());
}

SqlError grammar_error(const PgQueryError& failure, std::string_view text) {
  const std::string_view message = failure.message;
  const auto* known = std::ranges::find_if(
      kGrammarErrors, [&](const auto& row) { return message.find(row.first) != std::string_view::npos; });
  // The token that the message quotes may be a password.
  const std::string_view shown = without_secrets(text) ? message.substr(0, message.find(" at or near \"")) : message;
  SqlError error(known == std::end(kGrammarErrors) ? SqlState::SyntaxError : known->second, "{}", shown);
  if (failure.cursorpos > 0) error.at(byte_offset(text, failure.cursorpos));
  return error;
}

// libpg_query takes a pthread key for each thread that calls it, and never gives it back. A process has only 1,024, so
// once threads have come and gone for long enough, later ones leave the call to a few that never end.
PgQueryProtobufParseResult parse_with_library(const std::string& text) {
  constexpr std::uint64_t kOwnKeys = 512;
  constexpr std::size_t kLastingThreads = 16;
  static std::atomic<std::uint64_t> callers = 0;
  thread_local const bool has_key = callers++ < kOwnKeys;
  if (has_key) return pg_query_parse_protobuf(text.c_str());

  static auto* const lasting = new ThreadPool(kLastingThreads, std::nullopt);
  PgQueryProtobufParseResult parsed = {};
  std::packaged_task<void()> job([&] { parsed = pg_query_parse_protobuf(text.c_str()); });
  std::future<void> done = job.get_future();
  lasting->submit(std::move(job));
  done.get();
  return parsed;
}

// Owns the tree of a whole text, and frees it at once.
class ParseTree {
 public:
  explicit ParseTree(const std::string& text) {
    PgQueryProtobufParseResult parsed = parse_with_library(text);
    const auto release = [](PgQueryProtobufParseResult* result) { pg_query_free_protobuf_parse_result(*result); };
    const std::unique_ptr<PgQueryProtobufParseResult, decltype(release)> owner(&parsed, release);
    if (parsed.error != nullptr) throw grammar_error(*parsed.error, text);

    ProtobufCAllocator allocator{
        [](void* memory, std::size_t size) { return static_cast<std::pmr::memory_resource*>(memory)->allocate(size); },
        [](void*, void*) {}, static_cast<std::pmr::memory_resource*>(&memory_)};
    result_ = pg_query__parse_result__unpack(&allocator, parsed.parse_tree.len,
                                             reinterpret_cast<const std::uint8_t*>(parsed.parse_tree.data));
    if (result_ == nullptr) throw SqlError(SqlState::InternalError, "could not read the parse tree");
  }

  std::span<PgQuery__RawStmt* const> statements() const { return {result_->stmts, result_->n_stmts}; }

 private:
  std::pmr::monotonic_buffer_resource memory_;
  const PgQuery__ParseResult* result_ = nullptr;
};

}  // namespace

std::vector<Statement> parse_sql(std::string_view text) {
  std::string blanked = without_comments(text);
  std::vector<Statement> statements = take_extension_statements(blanked);
  check_nesting(blanked);
  const auto tree = std::make_shared<const ParseTree>(blanked);

  for (const PgQuery__RawStmt* raw : tree->statements()) {
    const auto offset = static_cast<std::size_t>(raw->stmt_location);
    const std::size_t length = raw->stmt_len == 0 ? std::string_view::npos : static_cast<std::size_t>(raw->stmt_len);
    statements.push_back(read_statement({tree, raw->stmt}, text.substr(offset, length), offset,
                                        read_hints(text.substr(offset, length), offset)));
  }
  std::ranges::sort(statements,
                    [](const Statement& left, const Statement& right) { return left.offset < right.offset; });
  return statements;
}

}  // namespace sluice
