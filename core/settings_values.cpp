#include "core/settings_values.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstdlib>
#include <optional>

#include "core/scalar_text.h"
#include "core/text/ascii.h"
#include "core/text/encoding.h"
#include "core/text/identifier.h"
#include "core/time/time_zone.h"

namespace sluice {
namespace {

struct Unit {
  std::string_view name;
  double size;
};

// Largest first.
constexpr Unit kTimeUnits[] = {{"d", 864e8}, {"h", 36e8}, {"min", 6e7}, {"s", 1e6}, {"ms", 1e3}, {"us", 1}};
constexpr Unit kMemoryUnits[] = {{"TB", 0x1p40}, {"GB", 0x1p30}, {"MB", 0x1p20}, {"kB", 0x1p10}, {"B", 1}};

std::span<const Unit> units_of(const SettingInfo& setting) {
  if (setting.unit.empty()) return {};
  if (setting.unit.ends_with("kB")) return kMemoryUnits;
  return kTimeUnits;
}

// In the setting's own unit.
std::optional<double> size_of_unit(const SettingInfo& setting, std::string_view name) {
  const auto size_of = [&](std::string_view wanted) {
    const auto units = units_of(setting);
    const auto found = std::find_if(units.begin(), units.end(), [&](const Unit& unit) { return unit.name == wanted; });
    return found == units.end() ? 0 : found->size;
  };
  if (size_of(name) == 0) return std::nullopt;
  constexpr double kPageBytes = 8192;
  return size_of(name) / (setting.unit == "8kB" ? kPageBytes : size_of(setting.unit));
}

SqlError invalid_value(const SettingInfo& setting, std::string_view value) {
  return {SqlState::InvalidParameterValue, "invalid value for parameter {}: {}", quoted(setting.name), quoted(value)};
}

SettingValue parse_flag(const SettingInfo& setting, std::string_view value) {
  const std::optional<bool> flag = parse_bool(value);
  if (!flag) {
    throw SqlError(SqlState::InvalidParameterValue, "parameter {} requires a Boolean value", quoted(setting.name));
  }
  return {*flag ? "on" : "off", *flag ? 1.0 : 0.0};
}

SettingValue parse_choice(const SettingInfo& setting, std::string_view value) {
  const auto& choices = setting.choices;
  auto found = std::find(choices.begin(), choices.end(), ascii_lower(value));
  if (found == choices.end()) {
    std::string spaced = ascii_lower(value);  // READ_COMMITTED
    std::replace(spaced.begin(), spaced.end(), '_', ' ');
    found = std::find(choices.begin(), choices.end(), spaced);
  }
  if (const std::optional<bool> flag = parse_bool(value); found == choices.end() && flag) {
    found = std::find(choices.begin(), choices.end(), *flag ? "on" : "off");
  }
  if (found == choices.end()) {
    throw invalid_value(setting, value).with_hint(fmt::format("Available values: {}.", fmt::join(choices, ", ")));
  }
  return {std::string(*found), static_cast<double>(found - choices.begin())};
}

double read_number(const SettingInfo& setting, std::string_view value) {
  const std::string text(value);
  char* end = nullptr;
  auto number = static_cast<double>(std::strtoll(text.c_str(), &end, 0));
  if (setting.kind == SettingKind::Real || *end == '.' || *end == 'e' || *end == 'E') {
    number = std::strtod(text.c_str(), &end);
  }
  if (end == text.c_str() || !std::isfinite(number)) throw invalid_value(setting, value);
  const std::string unit(absl::StripAsciiWhitespace(end));
  if (unit.empty()) return number;
  if (const std::optional<double> size = size_of_unit(setting, unit)) return number * *size;
  if (setting.unit.empty()) throw invalid_value(setting, value);
  throw invalid_value(setting, value)
      .with_hint(setting.unit.ends_with("kB")
                     ? R"(Valid units for this parameter are "B", "kB", "MB", "GB", and "TB".)"
                     : R"(Valid units for this parameter are "us", "ms", "s", "min", "h", and "d".)");
}

// In the largest unit of which it is a whole number.
std::string show_integer(const SettingInfo& setting, double number) {
  for (const Unit& unit : units_of(setting)) {
    const double size = size_of_unit(setting, unit.name).value_or(1);
    if (number > 0 && std::fmod(number, size) == 0) return fmt::format("{:.0f}{}", number / size, unit.name);
  }
  return std::to_string(static_cast<std::int64_t>(number));
}

SettingValue parse_number(const SettingInfo& setting, std::string_view value) {
  const bool whole = setting.kind == SettingKind::Integer;
  const double number = whole ? std::rint(read_number(setting, value)) : read_number(setting, value);
  if (whole && (number > INT_MAX || number < INT_MIN)) {
    throw invalid_value(setting, value).with_hint("Value exceeds integer range.");
  }
  if (number < setting.min || number > setting.max) {
    throw SqlError(SqlState::InvalidParameterValue, "{}{}{} is outside the valid range for parameter {} ({} .. {})",
                   number, setting.unit.empty() ? "" : " ", setting.unit, quoted(setting.name), setting.min,
                   setting.max);
  }
  return {whole ? show_integer(setting, number) : fmt::format("{:g}", number), number};
}

SettingValue parse_by_kind(const SettingInfo& setting, std::string_view value) {
  switch (setting.kind) {
    case SettingKind::Bool: return parse_flag(setting, value);
    case SettingKind::Enum: return parse_choice(setting, value);
    case SettingKind::String: return {std::string(value)};
    default: return parse_number(setting, value);
  }
}

struct DateWord {
  std::string_view word;
  std::string_view style;
  std::string_view order;
};

constexpr DateWord kDateWords[] = {
    {"iso", "ISO", ""}, {"sql", "SQL", ""}, {"postgres", "Postgres", ""}, {"german", "German", ""},
    {"ymd", "", "YMD"}, {"dmy", "", "DMY"}, {"euro", "", "DMY"},          {"european", "", "DMY"},
    {"mdy", "", "MDY"}, {"us", "", "MDY"},  {"noneuro", "", "MDY"},       {"noneuropean", "", "MDY"},
};

std::vector<std::string> split_list(const SettingInfo& setting, std::string_view value) {
  auto words = split_identifiers(value, ',');
  if (!words) throw invalid_value(setting, value).with_detail("List syntax is invalid.");
  return std::move(*words);
}

}  // namespace

SettingValue parse_setting(const SettingInfo& setting, std::string_view value, std::string_view current) {
  if (setting.check != nullptr) {
    std::string text = setting.check(setting, value, current);
    const double number = setting.kind == SettingKind::String ? 0 : std::strtod(text.c_str(), nullptr);
    return {std::move(text), number};
  }
  SettingValue parsed = parse_by_kind(setting, value);
  if (setting.has(kDefaultOnly) && parsed.text != setting.default_value) {
    throw unsupported(fmt::format("{} = {}", setting.name, parsed.text));
  }
  return parsed;
}

std::string check_application_name(const SettingInfo& /*setting*/, std::string_view value,
                                   std::string_view /*current*/) {
  std::string name(value.substr(0, kMaxNameBytes));
  std::replace_if(
      name.begin(), name.end(), [](unsigned char character) { return !absl::ascii_isprint(character); }, '?');
  return name;
}

std::string check_client_encoding(const SettingInfo& setting, std::string_view value, std::string_view /*current*/) {
  const std::optional<Encoding> encoding = find_encoding(value);
  if (!encoding) throw invalid_value(setting, value);
  if (!can_convert(*encoding)) throw unsupported(fmt::format("conversion between {} and UTF8", name_of(*encoding)));
  // Old JDBC drivers ask for UNICODE, and insist on being told so.
  return std::string(value == "UNICODE" ? value : name_of(*encoding));
}

std::string check_date_style(const SettingInfo& setting, std::string_view value, std::string_view current) {
  std::string_view style;
  std::string_view order;
  bool defaults = false;
  for (const std::string& given : split_list(setting, value)) {
    const std::string word = ascii_lower(given);
    defaults = defaults || word == "default";
    if (word == "default") continue;
    const DateWord* found =
        std::find_if(std::begin(kDateWords), std::end(kDateWords), [&](const DateWord& it) { return it.word == word; });
    if (found == std::end(kDateWords)) {
      throw invalid_value(setting, value).with_detail(fmt::format("Unrecognized key word: {}.", quoted(given)));
    }
    std::string_view& part = found->style.empty() ? order : style;
    const std::string_view meaning = found->style.empty() ? found->order : found->style;
    if (!part.empty() && part != meaning) {
      throw invalid_value(setting, value).with_detail("Conflicting \"datestyle\" specifications.");
    }
    part = meaning;
  }
  const std::string_view rest = defaults ? setting.default_value : current;
  if (order.empty()) order = style == "German" ? "DMY" : rest.substr(rest.find(' ') + 1);
  if (style.empty()) style = rest.substr(0, rest.find(','));
  return fmt::format("{}, {}", style, order);
}

std::string check_locale(const SettingInfo& setting, std::string_view value, std::string_view /*current*/) {
  const std::string_view language = value.substr(0, value.find('.'));
  const bool english = language == "en_US" && (setting.name == "lc_messages" || setting.name == "lc_time");
  if (language != "C" && language != "POSIX" && !english) throw invalid_value(setting, value);
  return std::string(value);
}

std::string check_name_list(const SettingInfo& setting, std::string_view value, std::string_view /*current*/) {
  split_list(setting, value);
  return std::string(value);
}

std::string check_optimization_level(const SettingInfo& setting, std::string_view value, std::string_view /*current*/) {
  std::string level = parse_number(setting, value).text;
  if (level == "1" || level == "4") throw invalid_value(setting, value).with_hint("Available values: 0, 2, 3, 5.");
  return level;
}

std::string check_time_zone(const SettingInfo& setting, std::string_view value, std::string_view /*current*/) {
  const TimeZone* zone = TimeZone::find(value);
  if (zone == nullptr) throw invalid_value(setting, value);
  return std::string(zone->name());
}

std::string check_worker_limit(const SettingInfo& setting, std::string_view value, std::string_view /*current*/) {
  if (ascii_lower(value) == "system") return "system";
  const SettingValue limit = parse_number(setting, value);
  return limit.number == 0 ? "system" : limit.text;
}

}  // namespace sluice
