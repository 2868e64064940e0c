// SET, RESET, SHOW and DISCARD.

#include "gateway/statements/setting_statements.h"

#include <algorithm>

#include "core/settings_table.h"
#include "core/text/ascii.h"
#include "core/text/identifier.h"
#include "core/text/query_band.h"
#include "gateway/query/plan_report.h"
#include "gateway/session/session.h"
#include "gateway/statements/statements.h"
#include "gateway/statements/transaction_rules.h"

namespace sluice {
namespace {

const std::string& shown_value(const std::string& name, const Settings& settings) {
  const std::string* value = settings.show(name);
  if (value == nullptr) throw unknown_setting(name);
  return *value;
}

std::vector<std::string> all_setting_cells(const Settings& settings) {
  std::vector<const SettingInfo*> sorted;
  for (const SettingInfo& setting : all_settings()) sorted.push_back(&setting);
  std::sort(sorted.begin(), sorted.end(), [](const SettingInfo* left, const SettingInfo* right) {
    return ascii_lower(left->name) < ascii_lower(right->name);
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

// The text that SET's list of values stands for.
std::string join_setting_values(std::string_view name, std::span<const std::string> values) {
  const SettingInfo* setting = find_setting(name);
  if (values.size() > 1 && (setting == nullptr || !setting->has(kList))) {
    throw SqlError(SqlState::InvalidParameterValue, "SET {} takes only one argument", name);
  }
  std::string text;
  for (const std::string& value : values) {
    if (&value != values.data()) text += ", ";
    text += setting != nullptr && setting->has(kQuotedList) ? quote_identifier(value) : value;
  }
  return text;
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

std::optional<std::string> new_value(const SetStatement& statement, const Settings& before) {
  if (statement.action == SetStatement::Action::SetFromCurrent) return shown_value(statement.name, before);
  if (statement.action != SetStatement::Action::Set) return std::nullopt;
  return join_setting_values(statement.name, statement.values);
}

Outcome run(const SetStatement& statement, Portal& portal) {
  Session& session = portal.request->session();
  if (statement.local && !shares_transaction(portal))
    session.notify(Severity::Warning, needs_transaction_block("SET LOCAL"));
  if (statement.band) {
    set_band(statement, portal);
  } else if (statement.action == SetStatement::Action::ResetAll) {
    session.settings().reset_all();
    for (const auto& [name, prepared] : session.statements().all()) prepared->kept_settings.clear();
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

Outcome run(const DiscardStatement& statement, Portal& portal) {
  Session& session = portal.request->session();
  switch (statement.target) {
    case DiscardStatement::Target::Plans: return {"DISCARD PLANS"};
    case DiscardStatement::Target::Sequences: return {"DISCARD SEQUENCES"};
    case DiscardStatement::Target::Temporary: session.set_temporary_tables({}); return {"DISCARD TEMP"};
    default: break;
  }
  if (shares_transaction(portal)) throw not_in_transaction_block("DISCARD ALL");
  session.portals().clear();
  session.statements().clear();
  session.keep_plan_report(nullptr);
  session.set_temporary_tables({});
  session.settings().change("role", std::nullopt, /*local=*/false);
  session.settings().reset_all();
  session.transaction().commit();
  return {"DISCARD ALL"};
}

}  // namespace sluice
