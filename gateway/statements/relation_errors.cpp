#include "gateway/statements/relation_errors.h"

#include "gateway/session/session.h"

namespace sluice {

SqlError relation_exists(std::string_view name) {
  return {SqlState::DuplicateTable, "relation {} already exists", quoted(name)};
}

void skip_existing_relation(std::string_view name, bool if_not_exists, Session& session) {
  if (!if_not_exists) throw relation_exists(name);
  session.notify(Severity::Notice, {SqlState::DuplicateTable, "{}, skipping", relation_exists(name).what()});
}

int position_of_column(const Table& table, std::string_view name) {
  if (const auto position = table.position_of(name)) return *position;
  throw SqlError(SqlState::UndefinedColumn, "column {} of relation {} does not exist", quoted(name),
                 quoted(table.name));
}

}  // namespace sluice
