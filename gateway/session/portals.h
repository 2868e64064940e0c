#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "gateway/session/named_objects.h"
#include "gateway/session/portal.h"

namespace sluice {

// A session's portals and cursors. A paused one that is live holds connections to sources, until its rows are spooled.
class Portals : public NamedObjects<Portal> {
 public:
  // These throw PostgreSQL's errors for a name that is taken or unknown. The empty name is always free.
  void add(std::string name, std::shared_ptr<Portal> portal);
  std::shared_ptr<Portal> named(std::string_view name, std::string_view kind) const;
  std::uint64_t last_serial() const { return last_serial_; }

  void hold_cursors();  // lets those WITH HOLD outlive the transaction
  void close_all_but_held();

  bool any_live() const;
  void spool_readers_of(const Source& source);
  // Spools them where the plan might otherwise wait for connections that they hold.
  void free_connections_for(const PhysicalPlan& plan);
  void spool_until_readable(const Channel& channel, Activity& activity);

 private:
  void spool_readers_of(const Source& source, std::size_t spared);

  std::uint64_t last_serial_ = 0;
};

}  // namespace sluice
