
#include "catalog/model.h"
#include "connectors/system/object_ids.h"
#include "connectors/system/row_makers.h"
#include "core/settings_table.h"
#include "core/text/ascii.h"
#include "core/text/encoding.h"
#include "core/time/calendar.h"
#include "core/time/zone_abbreviations.h"

// The rows of pg_catalog that describe the database, roles, settings and time zones.

namespace sluice {
namespace {

// Numbers are shown in the setting's own unit, which has a column of its own.
std::string setting_text(const Settings& settings, const SettingInfo& info) {
  const std::string name = ascii_lower(info.name);
  return info.kind == SettingKind::Integer ? std::to_string(settings.integer(name)) : settings.text(name);
}

const char* context_of(const SettingInfo& info) {
  if (info.has(kFixed)) return "internal";
  return info.has(kConfigured) ? "sighup" : "user";
}

Value offset_interval(int seconds) {
  return {types::Interval, Datum::of(IntervalValue{seconds * kMicrosPerSecond, 0, 0})};
}

// What ALTER ROLE ... SET has given the role, as an array of name=value.
std::optional<std::string> defaults_of(std::string_view role, const CatalogView& view) {
  if (!view.scope().config) return std::nullopt;
  const auto& holdings = view.scope().config->model->holdings;
  const auto found = holdings.find(std::string(role));
  if (found == holdings.end() || found->second.settings.empty()) return std::nullopt;
  std::set<std::string> items;
  for (const auto& [name, value] : found->second.settings) {
    const SettingInfo* known = find_setting(name);
    items.insert(fmt::format("{}={}", known != nullptr ? known->name : name, value));
  }
  return array_text(items);
}

// clang-format off
void pg_database(SystemRows& rows, const CatalogView& view) {
  for (const NamedOid& database : view.databases()) {
    rows.add({{"oid", database.oid}, {"datname", database.name}, {"encoding", static_cast<int>(Encoding::Utf8)},
              {"datlocprovider", 'c'}, {"datallowconn", true}, {"datconnlimit", -1}, {"dattablespace", kTablespaceOid},
              {"datcollate", "C.UTF-8"}, {"datctype", "C.UTF-8"}});
  }
}

// By this row a client learns that it talks to Sluice, and to which version.
// What Sluice adds is in the schema sys.
void pg_extension(SystemRows& rows, const CatalogView& /*view*/) {
  rows.add({{"oid", kExtensionOid}, {"extname", "sluice"}, {"extowner", kOwnerOid}, {"extnamespace", kSysSchemaOid},
            {"extversion", SLUICE_VERSION}});
}

void pg_tablespace(SystemRows& rows, const CatalogView& /*view*/) {
  rows.add({{"oid", kTablespaceOid}, {"spcname", "pg_default"}});
}

void add_role(SystemRows& rows, const Role& role) {
  rows.add({{"oid", role.oid}, {"rolname", role.name}, {"rolsuper", role.user != nullptr && role.user->admin},
            {"rolcanlogin", role.can_login()}});
  if (role.user == nullptr) return;
  rows.set({{"rolbypassrls", role.user->bypasses_policies}, {"rolconnlimit", role.user->connection_limit},
            {"rolvaliduntil", role.user->valid_until}});
}

void pg_roles(SystemRows& rows, const CatalogView& view) {
  for (const Role& role : view.roles()) {
    add_role(rows, role);
    rows.set({{"rolconfig", defaults_of(role.name, view)}});
  }
}

void pg_db_role_setting(SystemRows& rows, const CatalogView& view) {
  const auto add = [&](Oid oid, std::string_view role) {
    if (const auto defaults = defaults_of(role, view)) rows.add({{"setrole", oid}, {"setconfig", defaults}});
  };
  add(0, kPublic);
  for (const Role& role : view.roles()) add(role.oid, role.name);
}

void pg_user(SystemRows& rows, const CatalogView& view) {
  for (const Role& role : view.roles()) {
    if (!role.can_login()) continue;
    rows.add({{"usename", role.name}, {"usesysid", role.oid}, {"usesuper", role.user->admin},
              {"usebypassrls", role.user->bypasses_policies}, {"valuntil", role.user->valid_until},
              {"useconfig", defaults_of(role.name, view)}});
  }
}

// PostgreSQL shows these two to superusers alone. They never have a password.
void pg_authid(SystemRows& rows, const CatalogView& view) {
  if (!view.user().admin) return;
  for (const Role& role : view.roles()) add_role(rows, role);
}

void pg_shadow(SystemRows& rows, const CatalogView& view) {
  if (view.user().admin) pg_user(rows, view);
}

void pg_stat_database(SystemRows& rows, const CatalogView& view) {
  for (const NamedOid& database : view.databases()) rows.add({{"datid", database.oid}, {"datname", database.name}});
}

void pg_auth_members(SystemRows& rows, const CatalogView& view) {
  const std::vector<Role> roles = view.roles();
  for (const Role& group : roles) {
    for (const Role& member : roles) {
      if (!view.is_direct_member(member, group)) continue;
      rows.add({{"roleid", group.oid}, {"member", member.oid}, {"grantor", kOwnerOid}});
    }
  }
}

void pg_group(SystemRows& rows, const CatalogView& view) {
  const std::vector<Role> roles = view.roles();
  for (const Role& group : roles) {
    if (group.can_login()) continue;
    std::string members;
    for (const Role& member : roles) {
      if (!view.is_direct_member(member, group)) continue;
      members += (members.empty() ? "" : ",") + std::to_string(member.oid);
    }
    rows.add({{"groname", group.name}, {"grosysid", group.oid}, {"grolist", '{' + members + '}'}});
  }
}

void pg_settings(SystemRows& rows, SessionInfo& session) {
  const Settings current = session.settings();
  const Settings reset = session.reset_settings();
  const Settings boot;
  for (const SettingInfo& info : all_settings()) {
    const std::string value = setting_text(current, info);
    const std::string reset_value = setting_text(reset, info);
    const std::string boot_value = setting_text(boot, info);
    const char* origin = value == boot_value ? "default" : "client";
    rows.add({{"name", info.name}, {"setting", value}, {"unit", null_if_empty(info.unit)}, {"category", info.category},
              {"short_desc", info.description}, {"context", context_of(info)},
              {"vartype", name_of(info.kind)}, {"source", value == reset_value ? origin : "session"},
              {"boot_val", boot_value}, {"reset_val", reset_value}});
    if (info.kind == SettingKind::Integer || info.kind == SettingKind::Real) {
      rows.set({{"min_val", info.min}, {"max_val", info.max}});
    }
    std::string choices;
    for (const std::string_view choice : info.choices) choices.append(choices.empty() ? "{" : ",").append(choice);
    if (info.kind == SettingKind::Enum) rows.set({{"enumvals", choices + '}'}});
  }
}

void pg_timezone_names(SystemRows& rows, SessionInfo& /*session*/) {
  const std::int64_t now = current_timestamp();
  for (const std::string& name : TimeZone::names()) {
    const TimeZone* zone = TimeZone::find_named(name);
    if (zone == nullptr) continue;
    const ZoneOffset offset = zone->at(now);
    rows.add({{"name", name}, {"abbrev", offset.abbreviation}, {"utc_offset", offset_interval(offset.seconds)},
              {"is_dst", offset.is_dst}});
  }
}

void pg_timezone_abbrevs(SystemRows& rows, SessionInfo& /*session*/) {
  const std::int64_t now = current_timestamp();
  for (const ZoneAbbreviation& abbreviation : zone_abbreviations()) {
    const ZoneReference zone(abbreviation);
    rows.add({{"abbrev", ascii_upper(abbreviation.name)},
              {"utc_offset", offset_interval(zone.offset_at(now))}, {"is_dst", zone.is_dst_at(now)}});
  }
}
// clang-format on

constexpr RowMaker kMakers[] = {
    {"pg_database", pg_database},
    {"pg_extension", pg_extension},
    {"pg_tablespace", pg_tablespace},
    {"pg_roles", pg_roles},
    {"pg_user", pg_user},
    {"pg_db_role_setting", pg_db_role_setting},
    {"pg_authid", pg_authid},
    {"pg_shadow", pg_shadow},
    {"pg_stat_database", pg_stat_database},
    {"pg_stat_database_conflicts", pg_stat_database},
    {"pg_auth_members", pg_auth_members},
    {"pg_group", pg_group},
    {"pg_settings", pg_settings},
    {"pg_timezone_names", pg_timezone_names},
    {"pg_timezone_abbrevs", pg_timezone_abbrevs},
};

}  // namespace

std::span<const RowMaker> server_row_makers() { return kMakers; }

}  // namespace sluice
