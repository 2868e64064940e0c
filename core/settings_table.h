#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace sluice {

enum class SettingKind : std::uint8_t { Bool, Integer, Real, Enum, String };

enum SettingTrait : std::uint8_t {
  kReported = 1U,      // sent to the client when it changes
  kShapesPlans = 2U,   // part of the plan cache's key
  kFixed = 4U,         // clients cannot change it
  kDefaultOnly = 8U,   // other values than the default are refused as not supported
  kList = 16U,         // SET takes several values
  kQuotedList = 32U,   // and they are names
  kNotReset = 64U,     // RESET ALL leaves it
  kConfigured = 128U,  // of the whole gateway: only the configuration's `settings` can change it
};

struct SettingInfo {
  // Gives the canonical form of a value, or throws.
  using Check = std::string (*)(const SettingInfo& setting, std::string_view value, std::string_view current);

  std::string_view name;  // as SHOW spells it
  SettingKind kind;
  std::string_view default_value;
  std::string_view description;
  unsigned traits = 0;
  double min = 0;
  double max = 0;
  std::string_view unit = {};  // ms, s or kB
  std::vector<std::string_view> choices = {};
  Check check = nullptr;
  std::string_view category = {};

  bool has(SettingTrait trait) const { return (traits & trait) != 0; }
};

std::span<const SettingInfo> all_settings();
const SettingInfo* find_setting(std::string_view name);  // in any case; null when there is none
std::string_view name_of(SettingKind kind);              // as pg_settings.vartype

SqlError unknown_setting(std::string_view name);

}  // namespace sluice
