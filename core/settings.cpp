#include "core/settings.h"

#include <array>
#include <map>
#include <utility>
#include <vector>

#include "core/settings_values.h"
#include "core/text/ascii.h"

namespace sluice {

struct Settings::Values {
  std::vector<SettingValue> built_in;         // in the order of all_settings()
  std::map<std::string, std::string> custom;  // by name in lower case
  std::string planning_key;

  static std::size_t position_of(std::string_view name) {
    // Most names are literals, so their address says where to look first.
    struct Found {
      std::string_view name;
      std::size_t position;
    };
    constexpr std::size_t kSlots = 127;
    thread_local std::array<Found, kSlots> recent{};
    Found& found = recent[reinterpret_cast<std::uintptr_t>(name.data()) % kSlots];
    if (found.name == name && !name.empty()) return found.position;
    const SettingInfo* setting = find_setting(name);
    if (setting == nullptr) throw unknown_setting(name);
    found = {setting->name, static_cast<std::size_t>(setting - all_settings().data())};
    return found.position;
  }
  const SettingValue& at(std::string_view name) const { return built_in[position_of(name)]; }
  void assign(std::string_view name, SettingValue value);
};

namespace {

constexpr std::size_t kMaxCustomSettings = 1000;

bool is_custom(std::string_view name) { return name.find('.') != std::string_view::npos; }

void check_changeable(std::string_view name) {
  if (const SettingInfo* setting = find_setting(name);
      setting != nullptr && (setting->has(kFixed) || setting->has(kConfigured))) {
    throw SqlError(SqlState::CannotChangeSetting, "parameter {} cannot be changed", quoted(setting->name));
  }
}

}  // namespace

void Settings::Values::assign(std::string_view name, SettingValue value) {
  const std::size_t position = position_of(name);
  if (all_settings()[position].name == "robust_query_optimization") {
    // The value of each premium for each of that setting's choices.
    constexpr std::pair<std::string_view, std::array<std::string_view, 4>> kPremiums[] = {
        {"risk_premium_nj", {"1.2", "1", "2.5", "5"}}, {"risk_premium_serial", {"1.2", "1", "1.5", "2"}}};
    for (const auto& [premium, by_choice] : kPremiums) {
      const std::size_t place = position_of(premium);
      built_in[place] = parse_setting(all_settings()[place], by_choice[static_cast<std::size_t>(value.number)], "");
    }
  }
  built_in[position] = std::move(value);
  if (SettingValue& for_updates = built_in[position_of("isolation_level_for_updates")]; !for_updates.is_set) {
    const SettingValue& level = at("default_transaction_isolation");
    for_updates = {level.text, level.number};
  }
}

Settings::Settings() {
  static const Settings defaults = [] {
    Values values;
    for (const SettingInfo& setting : all_settings()) {
      values.built_in.push_back(setting.kind == SettingKind::String
                                    ? SettingValue{std::string(setting.default_value)}
                                    : parse_setting(setting, setting.default_value, ""));
    }
    return Settings(std::move(values));
  }();
  values_ = defaults.values_;
}

Settings::Settings(Values values) {
  values.planning_key = values.at("search_path").is_set ? "+" : "-";
  for (std::size_t i = 0; i < values.built_in.size(); ++i) {
    if (all_settings()[i].has(kShapesPlans)) values.planning_key.append(values.built_in[i].text).push_back('\0');
  }
  values_ = std::make_shared<const Values>(std::move(values));
}

bool Settings::flag(std::string_view name) const { return values_->at(name).number != 0; }

std::int64_t Settings::integer(std::string_view name) const {
  return static_cast<std::int64_t>(values_->at(name).number);
}

double Settings::real(std::string_view name) const { return values_->at(name).number; }

const std::string& Settings::text(std::string_view name) const { return values_->at(name).text; }

bool Settings::is_set(std::string_view name) const { return values_->at(name).is_set; }

const std::string* Settings::show(std::string_view name) const {
  if (find_setting(name) != nullptr) return &text(name);
  const auto found = values_->custom.find(ascii_lower(name));
  return found == values_->custom.end() ? nullptr : &found->second;
}

Settings Settings::with(std::string_view name, std::string_view value) const {
  check_changeable(name);
  return with_fixed(name, value);
}

Settings Settings::with_configured(std::string_view name, std::string_view value) const {
  const SettingInfo* setting = find_setting(name);
  return setting != nullptr && setting->has(kConfigured) ? with_fixed(name, value) : with(name, value);
}

Settings Settings::with_fixed(std::string_view name, std::string_view value) const {
  Values values = *values_;
  if (is_custom(name)) {
    values.custom[ascii_lower(name)] = value;
    if (values.custom.size() > kMaxCustomSettings) {
      throw SqlError(SqlState::ProgramLimitExceeded, "a session can have at most {} custom settings",
                     kMaxCustomSettings);
    }
  } else {
    SettingValue parsed = parse_setting(all_settings()[Values::position_of(name)], value, text(name));
    parsed.is_set = true;
    values.assign(name, std::move(parsed));
  }
  return Settings(std::move(values));
}

Settings Settings::with_value_of(std::string_view name, const Settings& origin) const {
  if (is_custom(name)) {
    const std::string* value = origin.show(name);
    return with(name, value != nullptr ? *value : "");
  }
  check_changeable(name);
  Values values = *values_;
  values.assign(name, origin.values_->at(name));
  return Settings(std::move(values));
}

Settings Settings::with_values_of(const Settings& origin) const {
  Values values = *origin.values_;
  for (std::size_t i = 0; i < values.built_in.size(); ++i) {
    if (all_settings()[i].has(kNotReset)) values.built_in[i] = values_->built_in[i];
  }
  for (const auto& [name, value] : values_->custom) values.custom.try_emplace(name);
  return Settings(std::move(values));
}

std::string Settings::all_values() const {
  std::string all;
  for (const SettingValue& value : values_->built_in) all.append(value.text).push_back('\0');
  for (const auto& [name, value] : values_->custom) all.append(name).append(1, '\0').append(value).push_back('\0');
  return all;
}

const std::string& Settings::planning_key() const { return values_->planning_key; }

}  // namespace sluice
