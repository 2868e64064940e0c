// The statements that begin and end transactions, and set their modes.

#include "gateway/session/session.h"
#include "gateway/statements/statements.h"
#include "gateway/statements/transaction_rules.h"

namespace sluice {
namespace {

using Action = TransactionStatement::Action;

void apply_modes(const TransactionModes& modes, const std::string& prefix, Session& session) {
  const auto change = [&](const char* mode, std::string_view value) {
    session.change_setting(prefix + mode, value, /*local=*/false);
  };
  if (modes.isolation) change("transaction_isolation", *modes.isolation);
  if (modes.read_only) change("transaction_read_only", *modes.read_only ? "on" : "off");
  if (modes.deferrable) change("transaction_deferrable", *modes.deferrable ? "on" : "off");
}

Outcome begin(const TransactionStatement& statement, Session& session) {
  if (session.transaction().in_block()) {
    session.notify(Severity::Warning, {SqlState::ActiveTransaction, "there is already a transaction in progress"});
  }
  session.transaction().open_block();
  apply_modes(statement.modes, "", session);
  return {statement.action == Action::Begin ? "BEGIN" : "START TRANSACTION"};
}

Outcome end(const TransactionStatement& statement, const Request& request) {
  Session& session = request.session();
  Transaction& transaction = session.transaction();
  if (!transaction.in_block()) {
    if (statement.chain) {
      throw needs_transaction_block(statement.action == Action::Commit ? "COMMIT AND CHAIN" : "ROLLBACK AND CHAIN");
    }
    session.notify(Severity::Warning, {SqlState::NoActiveTransaction, "there is no transaction in progress"});
  }
  const bool commit = statement.action == Action::Commit && transaction.state() != Transaction::State::Failed;
  commit ? transaction.commit() : transaction.roll_back();
  if (statement.chain) {
    const Settings& before = request.digest().settings;
    transaction.start_if_idle(request.evaluation().statement_start);
    transaction.open_block();
    apply_modes({before.text("transaction_isolation"), before.flag("transaction_read_only"),
                 before.flag("transaction_deferrable")},
                "", session);
  }
  return {commit ? "COMMIT" : "ROLLBACK"};
}

Transaction& block_for(std::string_view command, Session& session) {
  if (!session.transaction().in_block()) throw needs_transaction_block(command);
  return session.transaction();
}

}  // namespace

Outcome run(const SetTransactionStatement& statement, Portal& portal) {
  Session& session = portal.request->session();
  if (!statement.session_default && !shares_transaction(portal)) {
    session.notify(Severity::Warning, needs_transaction_block("SET TRANSACTION"));
  }
  apply_modes(statement.modes, statement.session_default ? "default_" : "", session);
  return {"SET"};
}

Outcome run(const TransactionStatement& statement, Portal& portal) {
  Session& session = portal.request->session();
  switch (statement.action) {
    case Action::Begin:
    case Action::Start: return begin(statement, session);
    case Action::Savepoint: block_for("SAVEPOINT", session).add_savepoint(statement.savepoint); return {"SAVEPOINT"};
    case Action::Release: block_for("RELEASE SAVEPOINT", session).release(statement.savepoint); return {"RELEASE"};
    case Action::RollbackTo:
      block_for("ROLLBACK TO SAVEPOINT", session).roll_back_to(statement.savepoint);
      return {"ROLLBACK"};
    default: return end(statement, *portal.request);
  }
}

}  // namespace sluice
