#include "gateway/statements/transaction_rules.h"

#include "gateway/session/session.h"

namespace sluice {

bool shares_transaction(Portal& portal) {
  return portal.request->session().transaction().in_block() || portal.one_of_several;
}

SqlError needs_transaction_block(std::string_view command) {
  return {SqlState::NoActiveTransaction, "{} can only be used in transaction blocks", command};
}

SqlError not_in_transaction_block(std::string_view command) {
  return {SqlState::ActiveTransaction, "{} cannot run inside a transaction block", command};
}

void check_not_read_only(std::string_view command, const Request& request) {
  request.session().transaction().note_query();
  if (!request.settings().flag("transaction_read_only")) return;
  throw SqlError(SqlState::ReadOnlyTransaction, "cannot execute {} in a read-only transaction", command);
}

}  // namespace sluice
