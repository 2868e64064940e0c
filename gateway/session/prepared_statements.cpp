#include "gateway/session/prepared_statements.h"

#include <utility>

namespace sluice {
namespace {

constexpr std::size_t kMaxStatements = 10'000;

}  // namespace

void PreparedStatements::add(std::string name, std::shared_ptr<PreparedStatement> statement) {
  if (name.empty()) return put(std::move(name), std::move(statement));
  if (find(name))
    throw SqlError(SqlState::DuplicatePreparedStatement, "prepared statement {} already exists", quoted(name));
  if (all().size() >= kMaxStatements) {
    throw SqlError(SqlState::ProgramLimitExceeded, "a session may have at most {} prepared statements", kMaxStatements)
        .with_hint("Close or DEALLOCATE those that are not needed.");
  }
  statement->fix_result();
  put(std::move(name), std::move(statement));
}

std::shared_ptr<PreparedStatement> PreparedStatements::named(std::string_view name) const {
  if (auto statement = find(name)) return statement;
  if (name.empty()) throw SqlError(SqlState::InvalidStatementName, "unnamed prepared statement does not exist");
  throw SqlError(SqlState::InvalidStatementName, "prepared statement {} does not exist", quoted(name));
}

}  // namespace sluice
