#include "gateway/settings/settings_policy.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "catalog/model.h"
#include "core/settings_table.h"
#include "core/text/query_band.h"

namespace sluice {
namespace {

// The settings that are limits, each with the value that stands for none.
constexpr std::pair<std::string_view, std::int64_t> kLimits[] = {
    {"statement_timeout", 0},      {"idle_in_transaction_session_timeout", 0},
    {"idle_session_timeout", 0},   {"idle_source_transaction_timeout", 0},
    {"query_max_memory", 0},       {"query_max_rows", 0},
    {"query_max_source_bytes", 0}, {"query_limit_sql_process_cpu", 0},
    {"temp_file_limit", -1},       {"parallel_num_esps", 0},
    {"max_pdqpriority", 100},      {"query_cache", -1},
};

// nullopt when the setting is not a limit, or sets none.
std::optional<std::int64_t> limit_in(const Settings& settings, std::string_view name) {
  for (const auto& [limit, none] : kLimits) {
    if (limit == name && settings.integer(name) != none) return settings.integer(name);
  }
  return std::nullopt;
}

bool exceeds(const Settings& settings, std::string_view name, std::int64_t ceiling) {
  const std::optional<std::int64_t> limit = limit_in(settings, name);
  return !limit || *limit > ceiling;
}

std::string canonical(std::string_view name) {
  const SettingInfo* setting = find_setting(name);
  if (setting == nullptr) throw unknown_setting(name);
  return std::string(setting->name);
}

bool allows(const std::vector<std::string>& names, std::string_view name) {
  return names.empty() || std::find(names.begin(), names.end(), name) != names.end();
}

bool picks(const Settings& settings, const ServiceProfile& profile) {
  const std::string band = combined_band(settings.text("transaction_query_band"), settings.text("query_band"));
  return allows(profile.applications, settings.text("application_name")) &&
         std::all_of(profile.band.begin(), profile.band.end(),
                     [&](const auto& pair) { return query_band_value(band, pair.first) == pair.second; });
}

}  // namespace

// A profile that the client can pick may not undo a lock, or raise a ceiling.
void SettingsPolicy::Service::add(const ServiceProfile& profile, bool trusted) {
  for (const auto& [written, value] : profile.settings) {
    const bool custom = find_setting(written) == nullptr;
    const std::string name = custom ? written : canonical(written);
    const Settings next = profile.name.empty() ? values.with_configured(name, value) : values.with(name, value);
    const auto ceiling = ceilings.find(name);
    if (!trusted && (locked.contains(name) || (ceiling != ceilings.end() && exceeds(next, name, ceiling->second))))
      continue;
    values = next;
    ceilings.erase(name);
    if (const std::optional<std::int64_t> limit = limit_in(values, name)) ceilings[name] = *limit;
  }
  for (const std::string& name : profile.locked) locked.insert(canonical(name));
}

Settings SettingsPolicy::Service::enforce(Settings settings) const {
  for (const std::string& name : locked) {
    const bool differs = settings.text(name) != values.text(name) || settings.is_set(name) != values.is_set(name);
    if (differs) settings = settings.with_value_of(name, values);
  }
  for (const auto& [name, ceiling] : ceilings) {
    if (exceeds(settings, name, ceiling)) settings = settings.with_value_of(name, values);
  }
  return settings;
}

SettingsPolicy::SettingsPolicy(const Config& config, const Settings& system, std::string_view user) : base_{system} {
  base_.add({.settings = config.settings, .locked = config.locked}, true);
  for (const ServiceProfile& profile : config.profiles) {
    if (!allows(profile.users, user)) continue;
    if (profile.applications.empty() && profile.band.empty()) {
      base_.add(profile, true);
    } else {
      client_profiles_.push_back(profile);
    }
  }
}

void SettingsPolicy::check(const Config& config, const Settings& system) {
  const auto try_adding = [&](const ServiceProfile& profile, const std::string& place) {
    try {
      Service{system}.add(profile, true);
    } catch (const SqlError& error) {
      throw SqlError(SqlState::ConfigFileError, "{}: {}: {}", config.path, place, error.what()).with_hint(error.hint());
    }
  };
  try_adding({.locked = config.locked}, "locked");
  for (const ServiceProfile& profile : config.profiles) try_adding(profile, "profiles." + profile.name);
  for (const auto& [role, holdings] : config.model->holdings)
    try_adding({.name = role, .settings = {holdings.settings.begin(), holdings.settings.end()}},
               "the settings of " + role);
}

SettingsPolicy::Service SettingsPolicy::service_for(const Settings& settings) const {
  Service service = base_;
  for (const ServiceProfile& profile : client_profiles_) {
    if (!picks(settings, profile)) continue;
    service.add(profile, false);
    service.picked.push_back(&profile);
  }
  return service;
}

// A setting that has one service's value takes the other's. One that the session has changed stays.
Settings SettingsPolicy::moved(Settings settings, const Service& from, const Service& to) {
  if (from.picked == to.picked) return settings;
  const auto shown = [](const Settings& values, const std::string& name) {
    const std::string* text = values.show(name);
    return text == nullptr ? std::string() : *text;
  };
  for (const Service* service : {&from, &to}) {
    for (const ServiceProfile* profile : service->picked) {
      for (const auto& [name, value] : profile->settings) {
        if (shown(settings, name) == shown(from.values, name)) settings = settings.with_value_of(name, to.values);
      }
    }
  }
  return settings;
}

Settings SettingsPolicy::settle(const Settings& before, const Settings& after) const {
  const Service service = service_for(after);
  return service.enforce(moved(after, service_for(before), service));
}

Settings SettingsPolicy::changed(const Settings& before, std::string_view name, std::string_view value) const {
  const Settings after = before.with(name, value);
  const SettingInfo* setting = find_setting(name);
  if (setting != nullptr && after.text(name) != before.text(name) &&
      service_for(before).locked.contains(std::string(setting->name))) {
    throw SqlError(SqlState::CannotChangeSetting, "parameter {} is locked by the configuration", quoted(setting->name));
  }
  return settle(before, after);
}

Settings SettingsPolicy::reset(const Settings& before, std::string_view name, const Settings& origin) const {
  return settle(before, before.with_value_of(name, moved(origin, service_for(origin), service_for(before))));
}

}  // namespace sluice
