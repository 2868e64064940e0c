#include "gateway/session/session.h"

#include <algorithm>

#include "core/scalar_text.h"
#include "core/settings_table.h"
#include "gateway/model/definitions.h"
#include "gateway/model/session_scope.h"
#include "gateway/session/source_failures.h"
#include "gateway/wire/limits.h"
#include "sql/fingerprint.h"

namespace sluice {
namespace {

void spool_all(Portal& portal) {
  const Activity::Running running = portal.request->run();
  portal.cursor->spool_all();
}

bool reads(const PhysicalPlan& plan, const Source& source) {
  return std::any_of(plan.sources.begin(), plan.sources.end(),
                     [&](const SourceUse& use) { return use.source->name == source.name; });
}

}  // namespace

Session::Session(Gateway& gateway, Client& client, std::shared_ptr<Activity> activity, const Settings& settings,
                 std::shared_ptr<const SettingsPolicy> policy)
    : gateway_(gateway), client_(client), activity_(std::move(activity)), settings_(settings, std::move(policy)) {}

Session::~Session() {
  portals_.clear();
  gateway_.activities().remove(*activity_);
}

std::shared_ptr<const BindingScope> Session::binding_scope(std::shared_ptr<const Catalog> catalog,
                                                           const std::shared_ptr<const SettingsDigest>& digest) {
  const Settings& settings = digest->settings;
  const std::uint64_t generation = gateway_.generation();
  catalog = catalog_for(*this, std::move(catalog));
  if (scope_ && scope_->catalog->scope().catalog == catalog && scope_generation_ == generation &&
      scope_tables_version_ == temporary_tables_.version &&
      (scope_settings_ == digest || scope_settings_->settings.planning_key() == settings.planning_key())) {
    return scope_;
  }
  const Activity::Identity& identity = activity_->identity();
  CatalogScope scope = {catalog, catalog->config(), nullptr, identity.database, std::nullopt, {}};
  scope.user = acting_role_ ? acting_role_ : current_role(*this, *scope.config, settings.text("role"));
  // Those who share a name may have come with different groups of a directory.
  std::string key = fmt::format("{}/{}/{}/{}/{}", generation, catalog->version(), temporary_tables_.version,
                                transaction_.draft() ? transaction_.draft()->serial : 0, scope.user->admin);
  for (const std::string& name : scope.user->roles) key.append(name).push_back('\0');
  key += fmt::format("{0}{1}{0}{2}{0}{3}", '\0', identity.connection.session_user, identity.database,
                     settings.planning_key());
  if (settings.is_set("search_path")) scope.search_path = settings.text("search_path");
  for (const auto& table : temporary_tables_.tables) scope.temporary_tables.push_back(table->definition());

  scope_ = std::make_shared<const BindingScope>(
      BindingScope{make_session_catalog(gateway_.system_tables(), std::move(scope)), std::move(key),
                   scope_ ? scope_->serial + 1 : 1});
  scope_settings_ = digest;
  scope_generation_ = generation;
  scope_tables_version_ = temporary_tables_.version;
  return scope_;
}

void Session::change_setting(std::string_view name, std::optional<std::string_view> value, bool local) {
  const SettingInfo* setting = find_setting(name);
  if (setting != nullptr && value && setting->name.starts_with("transaction_") && transaction_.has_queried()) {
    const Settings before = settings_.current()->settings;
    const Settings after = before.with(name, *value);
    if (before.text("transaction_isolation") != after.text("transaction_isolation")) {
      throw SqlError(SqlState::ActiveTransaction, "SET TRANSACTION ISOLATION LEVEL must be called before any query");
    }
    if (before.flag("transaction_read_only") && !after.flag("transaction_read_only")) {
      throw SqlError(SqlState::ActiveTransaction, "transaction read-write mode must be set before any query");
    }
  }
  if (setting != nullptr && value && setting->name == "partial_results") {
    const Settings before = settings_.current()->settings;
    check_right_to_change(before, before.with(name, *value));
  }
  if (setting != nullptr && value && setting->name == "role")
    current_role(*this, *catalog_for(*this, gateway_.federation().latest_catalog())->config(), *value);
  settings_.change(name, value, local);
}

void Session::check_right_to_change(const Settings& before, const Settings& after) const {
  if (before.flag("partial_results") || !after.flag("partial_results")) return;
  if (!current_role(*this, *gateway_.setup()->config, before.text("role"))->allows_partial_results)
    throw partial_results_refused();
}

void Session::notify(Severity severity, const SqlError& notice) {
  const std::string least = settings_.current()->settings.text("client_min_messages");
  if (least == "error" || (least == "warning" && severity == Severity::Notice)) return;
  client_.send_report(severity, notice);
}

std::string Session::attached_hints(std::string_view sql) {
  if (const std::uint64_t generation = gateway_.generation();
      std::exchange(hints_generation_, generation) != generation) {
    hints_config_ = gateway_.setup()->config;
  }
  if (hints_config_->hints.empty()) return {};
  const auto found = hints_config_->hints.find(fingerprint_of(sql));
  return found == hints_config_->hints.end() ? "" : found->second;
}

void Session::add_statement(std::string name, std::shared_ptr<PreparedStatement> statement) {
  if (!name.empty() && statements_.find(name)) {
    throw SqlError(SqlState::DuplicatePreparedStatement, "prepared statement {} already exists", quoted(name));
  }
  if (!name.empty()) check_room_for_statement(statements_.all().size());
  if (!name.empty()) statement->fix_result();
  statements_.put(std::move(name), std::move(statement));
}

std::shared_ptr<PreparedStatement> Session::statement_named(std::string_view name) const {
  if (auto statement = statements_.find(name)) return statement;
  if (name.empty()) throw SqlError(SqlState::InvalidStatementName, "unnamed prepared statement does not exist");
  throw SqlError(SqlState::InvalidStatementName, "prepared statement {} does not exist", quoted(name));
}

void Session::add_portal(std::string name, std::shared_ptr<Portal> portal) {
  if (!name.empty() && portals_.find(name))
    throw SqlError(SqlState::DuplicateCursor, "cursor {} already exists", quoted(name));
  if (!name.empty()) check_room_for_portal(portals_.all().size());
  portal->serial = ++last_portal_;
  portals_.put(std::move(name), std::move(portal));
}

std::shared_ptr<Portal> Session::portal_named(std::string_view name, std::string_view kind) const {
  if (auto portal = portals_.find(name)) return portal;
  throw SqlError(SqlState::InvalidCursorName, "{} {} does not exist", kind, quoted(name));
}

void Session::hold_cursors() {
  for (const auto& [name, portal] : portals_.all()) {
    if (!portal->holdable || portal->held) continue;
    spool_all(*portal);
    portal->cursor->check_spooled();
  }
  for (const auto& [name, portal] : portals_.all()) portal->held = portal->holdable;
}

void Session::free_connections_for(const PhysicalPlan& plan) {
  for (const SourceUse& use : plan.sources) {
    // With the scan connections that each may have taken, this many could hold the whole pool.
    const SourceConfig& limits = *use.source->config;
    const std::size_t too_many = limits.max_connections / std::max<std::size_t>(limits.max_scan_connections, 1);
    std::size_t holders = 0;
    for (const auto& [name, portal] : portals_.all()) {
      if (portal->live() && reads(*portal->request->running_plan(), *use.source) && ++holders >= too_many)
        spool_all(*portal);
    }
  }
}

bool Session::has_live_portal() const {
  return std::any_of(portals_.all().begin(), portals_.all().end(),
                     [](const auto& entry) { return entry.second->live(); });
}

void Session::spool_portals() {
  for (const auto& [name, portal] : portals_.all()) {
    const Activity::Running running(*activity_, portal->request->cancellation());
    while (portal->live() && !client_.channel().readable()) portal->cursor->spool_batch();
  }
}

}  // namespace sluice
