#include "gateway/wire/input_memory.h"

#include "core/error.h"
#include "sql/parsing/lexer.h"

namespace sluice {
namespace {

constexpr std::size_t kMaxSqlBytes = std::size_t{64} << 20U;
constexpr std::size_t kMaxTokens = 4'000'000;
// From the peak memory of long IN lists, VALUES lists and literals.
constexpr std::size_t kBytesPerToken = 400;
constexpr std::size_t kCopiesOfText = 4;

}  // namespace

std::size_t memory_for_sql(std::string_view text) {
  if (text.size() <= kUnchargedBytes) return 0;
  if (text.size() > kMaxSqlBytes)
    throw SqlError(SqlState::ProgramLimitExceeded, "the SQL text is longer than {} MB", kMaxSqlBytes >> 20U);
  std::size_t tokens = 0;
  for (Lexer lexer(text); lexer.next().kind != TokenKind::End;) {
    if (++tokens > kMaxTokens) {
      throw SqlError(SqlState::ProgramLimitExceeded, "the SQL text has more than {} tokens", kMaxTokens)
          .with_hint("Pass long lists as an array parameter, or load them with COPY.");
    }
  }
  return tokens * kBytesPerToken + text.size() * kCopiesOfText;
}

void charge_for_input(MemoryCharge& charge, const std::shared_ptr<MemoryAccount>& account, std::size_t bytes) {
  const std::size_t charged = bytes > kUnchargedBytes ? bytes : 0;
  if (charged == charge.bytes()) return;
  const MemoryScope scope(account);
  charge.set(charged);
}

}  // namespace sluice
