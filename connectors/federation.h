#pragma once

#include <chrono>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "catalog/config.h"
#include "connectors/source_access.h"
#include "connectors/source_observer.h"

namespace sluice {

struct AccessOptions;  // connectors/statement_access.h
class SourceKeeper;
class SourceSession;
class SystemTables;

// A row of sys.sources, and a line of `sluice check`.
struct SourceStatus {
  std::string name;
  std::string url;  // without its password
  std::string dialect;
  std::string version;
  std::string state;      // loading, up or down
  std::string error;      // why it is down
  std::string snapshots;  // what the queries of one statement share; empty until the source is known
  std::vector<std::string> schemas;
  std::vector<std::string> warnings;  // such as a `columns` entry that matches nothing
  std::size_t tables = 0;
  std::size_t tables_with_statistics = 0;
  std::size_t connections = 0;
  std::size_t connections_in_use = 0;
  std::size_t max_connections = 0;
  std::size_t waiting = 0;
  double round_trip_ms = 0;
};

// How long what was read from a source's catalog is trusted. Negative is for ever.
struct RefreshIntervals {
  std::chrono::seconds definitions{60};
  std::chrono::seconds statistics{3600};
};

// The sources: their connection pools, and the catalog of their tables. Thread-safe, and outlives what it hands out.
class Federation {
 public:
  // Returns at once, and loads the catalogs in the background. Throws when the state folder cannot be used.
  explicit Federation(const Config& config, RefreshIntervals intervals = {});
  ~Federation();

  // Sources whose configuration is the same keep their connections. Running statements are not disturbed.
  // With `reread`, their catalogs are read again too.
  void reconfigure(const Config& config, RefreshIntervals intervals = {}, bool reread = true);
  // From here on, catalogs hold what the configuration's model defines. Views may read `system`, which outlives this.
  void apply_model(SystemTables& system);

  // The current catalog; cheap. Waits for a source's first load, and for the refresh after a StalePlan::SourceChanged.
  std::shared_ptr<const Catalog> catalog(Cancellation& cancellation);
  // The same, after reading again the definitions that are older than `max_age`: for a name that was not found, or
  // with 0 for a full refresh, of statistics too. Its version differs only if something changed.
  std::shared_ptr<const Catalog> refreshed_catalog(std::chrono::milliseconds max_age, Cancellation& cancellation);
  // As catalog(), after reading again what is older than `trusted` allows.
  std::shared_ptr<const Catalog> catalog_within(RefreshIntervals trusted, Cancellation& cancellation);
  // The catalog as it would be with that model. It is not published.
  std::shared_ptr<const Catalog> catalog_with(std::shared_ptr<const Config> config);
  std::shared_ptr<const Catalog> latest_catalog() const;  // never waits

  std::vector<SourceStatus> status() const;  // does not wait: `sluice check` calls catalog() first

  // Waits its turn for one connection to each source. Is in statement_access.cpp.
  std::unique_ptr<SourceAccess> access(std::span<const SourceUse> uses, Cancellation& cancellation,
                                       const AccessOptions& options) const;
  std::unique_ptr<SourceAccess> access(std::span<const SourceUse> uses, Cancellation& cancellation) const;  // as itself
  // Throws StalePlan when the source's configuration has changed since.
  std::shared_ptr<SourceKeeper> keeper_of(const Source& source) const;

  // These publish a catalog before they return, and what they set survives a restart.
  // A table with fewer rows than `whole_below` is read whole, and any other is sampled.
  void analyze(std::span<const TablePtr> tables, Cancellation& cancellation, double whole_below);
  // Replaces the figures that `statistics` has, and keeps the others. Throws for an unknown column or a bad value.
  void set_statistics(const Table& table, const ManualStatistics& statistics);
  // For a materialised view. They last until its query or columns change, or the process ends.
  void set_local_statistics(const Table& view, std::shared_ptr<const TableStatistics> statistics);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sluice
