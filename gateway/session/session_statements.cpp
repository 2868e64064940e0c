// The statements that act on the session itself: settings, transactions and DISCARD.

#include <strings.h>

#include <algorithm>

#include "core/settings_table.h"
#include "core/text/query_band.h"
#include "gateway/session/plan_report.h"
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

void set_band(const SetStatement& statement, Portal& portal) {
  const SetStatement::Band& band = *statement.band;
  if (band.for_transaction && !shares_transaction(portal)) {
    portal.request->session().notify(Severity::Warning, needs_transaction_block("SET QUERY_BAND FOR TRANSACTION"));
  }
  const std::string_view name = band.for_transaction ? "transaction_query_band" : "query_band";
  QueryBand pairs(band.update ? portal.request->settings().text(name) : "");
  pairs.merge(QueryBand(statement.values.front()));
  portal.request->session().change_setting(name, pairs.text(), band.for_transaction);
}

// After CONTROL QUERY DEFAULT, prepared statements keep the value from `before`. After SET they follow the session.
void update_prepared_statements(const SetStatement& statement, const Settings& before, Session& session) {
  const SettingInfo* setting = find_setting(statement.name);
  if (setting == nullptr || !setting->has(kShapesPlans)) return;
  for (const auto& [name, prepared] : session.statements().all()) {
    if (statement.query_default) {
      prepared->kept_settings.try_emplace(std::string(setting->name), before);
    } else {
      prepared->kept_settings.erase(std::string(setting->name));
    }
  }
}

std::optional<std::string> new_value(const SetStatement& statement, const Settings& before) {
  if (statement.action == SetStatement::Action::SetFromCurrent) return shown_value(statement.name, before);
  if (statement.action != SetStatement::Action::Set) return std::nullopt;
  return join_setting_values(statement.name, statement.values);
}

void set_value(const SetStatement& statement, Request& request) {
  Session& session = request.session();
  const Settings before = session.settings().current()->settings;
  const std::optional<std::string> value = new_value(statement, before);
  session.change_setting(statement.name, value, statement.local);
  update_prepared_statements(statement, before, session);
  if (!value || find_setting(statement.name) == nullptr) return;
  const std::string given = session.settings().current()->settings.text(statement.name);
  if (given == before.with(statement.name, *value).text(statement.name)) return;
  session.notify(Severity::Warning,
                 {SqlState::Warning, "{} is set to {}, the most that the configuration allows", statement.name, given});
}

}  // namespace

Outcome run(const SetStatement& statement, Portal& portal) {
  Session& session = portal.request->session();
  if (statement.local && !shares_transaction(portal))
    session.notify(Severity::Warning, needs_transaction_block("SET LOCAL"));
  if (statement.band) {
    set_band(statement, portal);
  } else if (statement.action == SetStatement::Action::ResetAll) {
    session.settings().reset_all();
  } else {
    set_value(statement, *portal.request);
  }
  const bool resets =
      statement.action == SetStatement::Action::Reset || statement.action == SetStatement::Action::ResetAll;
  return {resets ? "RESET" : "SET"};
}

ResultColumns columns_of(const ShowStatement& statement, Request& request) {
  if (ResultColumns columns = plan_report_columns(statement.name)) return columns;
  if (statement.name == "all") return named_columns({"name", "setting", "description"});
  shown_value(statement.name, request.settings());
  const SettingInfo* setting = find_setting(statement.name);
  return named_columns({setting != nullptr ? setting->name : statement.name});
}

Outcome run(const ShowStatement& statement, Portal& portal) {
  if (plan_report_columns(statement.name)) return show_plan_report(statement.name, *portal.request);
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
  session.keep_plan_report(nullptr);
  session.set_temporary_tables({});
  session.settings().change("role", std::nullopt, false);
  session.settings().reset_all();
  session.transaction().commit();
  return {"DISCARD ALL"};
}

}  // namespace sluice
