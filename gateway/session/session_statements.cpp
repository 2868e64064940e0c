// The statements that act on the session itself: settings, transactions and DISCARD.

#include <strings.h>

#include <algorithm>

#include "core/settings_table.h"
#include "gateway/session/session.h"
#include "gateway/session/statements.h"

namespace sluice {
namespace {

using Action = TransactionStatement::Action;

void apply_modes(const TransactionModes& modes, const std::string& prefix, Session& session) {
  const auto change = [&](const char* mode, std::string_view value) {
    session.change_setting(prefix + mode, value, false);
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

const std::string& shown_value(const std::string& name, const Settings& settings) {
  const std::string* value = settings.show(name);
  if (value == nullptr) throw unknown_setting(name);
  return *value;
}

std::vector<std::string> all_setting_cells(const Settings& settings) {
  std::vector<const SettingInfo*> sorted;
  for (const SettingInfo& setting : all_settings()) sorted.push_back(&setting);
  std::sort(sorted.begin(), sorted.end(), [](const SettingInfo* left, const SettingInfo* right) {
    return strcasecmp(std::string(left->name).c_str(), std::string(right->name).c_str()) < 0;
  });
  std::vector<std::string> cells;
  for (const SettingInfo* setting : sorted) {
    cells.insert(cells.end(),
                 {std::string(setting->name), settings.text(setting->name), std::string(setting->description)});
  }
  return cells;
}

}  // namespace

Outcome run(const SetStatement& statement, Portal& portal) {
  Session& session = portal.request->session();
  if (statement.local && !shares_transaction(portal))
    session.notify(Severity::Warning, needs_transaction_block("SET LOCAL"));
  switch (statement.action) {
    case SetStatement::Action::Set:
      session.change_setting(statement.name, join_setting_values(statement.name, statement.values), statement.local);
      return {"SET"};
    case SetStatement::Action::SetFromCurrent:
      session.change_setting(statement.name, shown_value(statement.name, portal.request->settings()), statement.local);
      return {"SET"};
    case SetStatement::Action::ResetAll: session.settings().reset_all(); return {"RESET"};
    default:
      session.change_setting(statement.name, std::nullopt, statement.local);
      return {statement.action == SetStatement::Action::Reset ? "RESET" : "SET"};
  }
}

ResultColumns columns_of(const ShowStatement& statement, Request& request) {
  if (statement.name == "all") return named_columns({"name", "setting", "description"});
  shown_value(statement.name, request.settings());
  const SettingInfo* setting = find_setting(statement.name);
  return named_columns({setting != nullptr ? setting->name : statement.name});
}

Outcome run(const ShowStatement& statement, Portal& portal) {
  const Settings settings = portal.request->settings();
  return text_outcome(
      "SHOW", columns_of(statement, *portal.request),
      statement.name == "all" ? all_setting_cells(settings) : std::vector{shown_value(statement.name, settings)});
}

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

Outcome run(const DiscardStatement& statement, Portal& portal) {
  Session& session = portal.request->session();
  switch (statement.target) {
    case DiscardStatement::Target::Plans: return {"DISCARD PLANS"};
    case DiscardStatement::Target::Sequences: return {"DISCARD SEQUENCES"};
    case DiscardStatement::Target::Temporary: session.set_temporary_tables({}); return {"DISCARD TEMP"};
    default: break;
  }
  if (shares_transaction(portal))
    throw SqlError(SqlState::ActiveTransaction, "DISCARD ALL cannot run inside a transaction block");
  session.portals().clear();
  session.statements().clear();
  session.set_temporary_tables({});
  session.settings().change("role", std::nullopt, false);
  session.settings().reset_all();
  session.transaction().commit();
  return {"DISCARD ALL"};
}

}  // namespace sluice
