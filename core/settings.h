#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace sluice {

// The value of every setting, as one statement sees them: an immutable snapshot, cheap to copy.
// The settings themselves are the rows of core/settings_table.cpp. Names are given in lower case, except to the
// functions that take what a user typed: show() and those that make a changed copy.
class Settings {
 public:
  Settings();  // the defaults

  bool flag(std::string_view name) const;
  std::int64_t integer(std::string_view name) const;  // in the setting's unit; for an enum, the choice's position
  double real(std::string_view name) const;
  const std::string& text(std::string_view name) const;  // as SHOW prints it, for any kind of setting
  bool is_set(std::string_view name) const;              // false while it has never been given a value

  // Null for an unknown name. Also finds custom settings, whose names have a dot.
  const std::string* show(std::string_view name) const;

  // Parses and checks `value`; throws PostgreSQL's errors for an unknown name or a bad value.
  Settings with(std::string_view name, std::string_view value) const;
  // The same, also for a setting of the whole gateway.
  Settings with_configured(std::string_view name, std::string_view value) const;
  // The same, also for a setting that clients cannot change.
  Settings with_fixed(std::string_view name, std::string_view value) const;
  // RESET: the value that it has in `origin`.
  Settings with_value_of(std::string_view name, const Settings& origin) const;
  // RESET ALL, which leaves alone who the user is and the modes of the transaction.
  Settings with_values_of(const Settings& origin) const;

  // Differs when a setting that can shape a binding or a plan does.
  const std::string& planning_key() const;
  std::string all_values() const;  // differs when any setting does, custom ones too
  // Whether one is a copy of the other.
  bool same_as(const Settings& other) const { return values_ == other.values_; }

 private:
  struct Values;
  explicit Settings(Values values);

  std::shared_ptr<const Values> values_;
};

}  // namespace sluice
