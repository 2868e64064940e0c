#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace sluice {

// The value of every setting, as one statement sees them: an immutable snapshot, cheap to copy.
// The settings themselves are the rows of core/settings_table.cpp. Names are given in lower case.
class Settings {
 public:
  Settings();  // the defaults

  bool flag(std::string_view name) const;
  std::int64_t integer(std::string_view name) const;  // in the setting's unit
  double real(std::string_view name) const;
  const std::string& text(std::string_view name) const;  // as SHOW prints it, for any kind of setting

  // Parses and checks `value`; throws PostgreSQL's errors for an unknown name or a bad value.
  Settings with(std::string_view name, std::string_view value) const;

  // Differs when a setting that can shape a binding or a plan does.
  const std::string& planning_key() const;

 private:
  struct Values;
  std::shared_ptr<const Values> values_;
};

}  // namespace sluice
