#include <cstdlib>

#include "core/settings.h"
#include "core/settings_table.h"
#include "gateway/commands/commands.h"

namespace sluice {
namespace {

constexpr std::string_view kIntroduction = R"(# Settings

`SET`, `SHOW`, `RESET`, `set_config()`, `pg_settings` and a client's startup options all use the settings below. The
`settings` key of the configuration file gives the values that sessions start from. Names ignore case, and a name with
a dot is free for your own use. Times take `ms`, `s`, `min`, `h` or `d`, and sizes `kB`, `MB`, `GB` or `TB`.

Sessions share one plan cache, of the configuration's `query_cache`. A session that sets another size gets a cache of its
own; a size that the configuration states is the most that it may ask for. A session can shorten the two refresh
intervals for itself.

`sluice settings` prints this page.
)";

std::string values_of(const SettingInfo& setting) {
  if (setting.has(kFixed) || setting.has(kDefaultOnly)) return "fixed";
  if (setting.kind == SettingKind::Bool) return "on, off";
  if (setting.kind == SettingKind::String) return "text";
  std::string values;
  for (const std::string_view choice : setting.choices) values.append(values.empty() ? "" : ", ").append(choice);
  if (!values.empty()) return values;
  const std::string unit = setting.unit.empty() ? "" : fmt::format(" ({})", setting.unit);
  return setting.max >= INT32_MAX ? fmt::format("from {}{}", setting.min, unit)
                                  : fmt::format("{} to {}{}", setting.min, setting.max, unit);
}

std::string default_of(const SettingInfo& setting) {
  if (setting.name == "default_degree_of_parallelism") return "the cores";
  const std::string value = Settings().text(setting.name);
  return value.empty() ? value : "`" + value + "`";
}

}  // namespace

int print_settings() {
  fmt::print("{}", kIntroduction);
  std::string_view category;
  for (const SettingInfo& setting : all_settings()) {
    if (std::exchange(category, setting.category) != setting.category) {
      fmt::print("\n## {}\n\n| Setting | Default | Values | Meaning |\n|---|---|---|---|\n", category);
    }
    fmt::print("| `{}` | {} | {} | {} |\n", setting.name, default_of(setting),
               values_of(setting) + (setting.has(kConfigured) ? ", in the configuration only" : ""),
               setting.description);
  }
  return EXIT_SUCCESS;
}

}  // namespace sluice
