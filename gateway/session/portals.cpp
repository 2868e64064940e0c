#include "gateway/session/portals.h"

#include <algorithm>
#include <utility>

#include "gateway/query/source_access.h"
#include "planner/physical_plan.h"

namespace sluice {
namespace {

constexpr std::size_t kMaxPortals = 1'000;

void spool_all(Portal& portal) {
  const Activity::Running running = portal.request->run();
  portal.cursor->spool_all();
}

}  // namespace

void Portals::add(std::string name, std::shared_ptr<Portal> portal) {
  if (!name.empty() && find(name)) throw SqlError(SqlState::DuplicateCursor, "cursor {} already exists", quoted(name));
  if (!name.empty() && all().size() >= kMaxPortals) {
    throw SqlError(SqlState::ProgramLimitExceeded, "a session may have at most {} open cursors and portals",
                   kMaxPortals)
        .with_hint("Close those that are not needed.");
  }
  portal->serial = ++last_serial_;
  put(std::move(name), std::move(portal));
}

std::shared_ptr<Portal> Portals::named(std::string_view name, std::string_view kind) const {
  if (auto portal = find(name)) return portal;
  throw SqlError(SqlState::InvalidCursorName, "{} {} does not exist", kind, quoted(name));
}

void Portals::hold_cursors() {
  for (const auto& [name, portal] : all()) {
    if (!portal->holdable || portal->held) continue;
    spool_all(*portal);
    portal->cursor->check_spooled();
  }
  for (const auto& [name, portal] : all()) portal->held = portal->holdable;
}

bool Portals::any_live() const {
  return std::any_of(all().begin(), all().end(), [](const auto& entry) { return entry.second->live(); });
}

void Portals::close_all_but_held() {
  erase_if([](const Portal& portal) { return !portal.held; });
}

void Portals::spool_readers_of(const Source& source) { spool_readers_of(source, 0); }

void Portals::spool_readers_of(const Source& source, std::size_t spared) {
  std::size_t readers = 0;
  for (const auto& [name, portal] : all()) {
    if (portal->live() && reads_source(*portal->request->running_plan(), source) && ++readers > spared)
      spool_all(*portal);
  }
}

void Portals::free_connections_for(const PhysicalPlan& plan) {
  for (const SourceUse& use : plan.sources) {
    // With the scan connections that each may have taken, this many could hold the whole pool.
    const SourceConfig& limits = *use.source->config;
    const std::size_t too_many = limits.max_connections / std::max<std::size_t>(limits.max_scan_connections, 1);
    spool_readers_of(*use.source, std::max<std::size_t>(too_many, 1) - 1);
  }
}

void Portals::spool_until_readable(const Channel& channel, Activity& activity) {
  for (const auto& [name, portal] : all()) {
    const Activity::Running running(activity, portal->request->cancellation());
    while (portal->live() && !channel.readable()) portal->cursor->spool_batch();
  }
}

}  // namespace sluice
