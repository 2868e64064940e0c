#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/config.h"
#include "core/settings.h"

namespace sluice {

// What the configuration says of one user's settings: the system's values, the service profiles above them, and the
// ceilings and locks that both put on the session.
class SettingsPolicy {
 public:
  // `system` has the values of the configuration's `settings`.
  SettingsPolicy(const Config& config, const Settings& system, std::string_view user);

  // Throws F0000 for a profile or a lock that names an unknown setting or gives a bad value.
  static void check(const Config& config, const Settings& system);

  // The values of a session that has changed nothing.
  Settings defaults() const { return service_for(base_.values).values; }

  // `before` with a value that the client asks for, cut down to its ceiling. Throws when the setting is locked.
  Settings changed(const Settings& before, std::string_view name, std::string_view value) const;
  // `before` with the value that the setting has in `origin`, or that the session's profiles have given it since.
  Settings reset(const Settings& before, std::string_view name, const Settings& origin) const;
  // `after`, which a change made of `before`, under the profiles that its application name and band pick.
  Settings settle(const Settings& before, const Settings& after) const;

 private:
  // The configuration's levels, put together for one application name and band.
  struct Service {
    Settings values;
    std::set<std::string> locked = {};
    std::map<std::string, std::int64_t> ceilings = {};
    std::vector<const ServiceProfile*> picked = {};  // by the client

    void add(const ServiceProfile& profile, bool trusted);
    Settings enforce(Settings settings) const;
  };

  Service service_for(const Settings& settings) const;
  static Settings moved(Settings settings, const Service& from, const Service& to);

  Service base_;                                 // the system's, and the profiles that the user's name alone picks
  std::vector<ServiceProfile> client_profiles_;  // those that also take an application name or a band
};

}  // namespace sluice
