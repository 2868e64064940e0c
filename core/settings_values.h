#pragma once

#include <string>
#include <string_view>

#include "core/settings_table.h"

namespace sluice {

struct SettingValue {
  std::string text;   // as SHOW prints it
  double number = 0;  // in the setting's unit; 0 or 1; the position of a choice
  bool is_set = false;
};

// Throws PostgreSQL's error for a value that the setting does not take.
SettingValue parse_setting(const SettingInfo& setting, std::string_view value, std::string_view current);

// The checks of single settings.
std::string check_application_name(const SettingInfo& setting, std::string_view value, std::string_view current);
std::string check_client_encoding(const SettingInfo& setting, std::string_view value, std::string_view current);
std::string check_date_style(const SettingInfo& setting, std::string_view value, std::string_view current);
std::string check_locale(const SettingInfo& setting, std::string_view value, std::string_view current);
std::string check_name_list(const SettingInfo& setting, std::string_view value, std::string_view current);
std::string check_optimization_level(const SettingInfo& setting, std::string_view value, std::string_view current);
std::string check_time_zone(const SettingInfo& setting, std::string_view value, std::string_view current);
std::string check_worker_limit(const SettingInfo& setting, std::string_view value, std::string_view current);

}  // namespace sluice
