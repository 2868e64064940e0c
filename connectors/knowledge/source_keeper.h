#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "connectors/federation.h"
#include "connectors/knowledge/schema_builder.h"
#include "connectors/pool/pool.h"

namespace sluice {

// One source's pool, and a thread that keeps what is known of its catalog fresh. Thread-safe.
class SourceKeeper {
 public:
  // All of these outlive the keeper.
  struct Services {
    StateStore& store;
    OidRegistry& oids;
    BackgroundTasks& background;
    std::function<void()> publish;  // called after schemas() has changed
  };

  // Has the cached catalog, if there is one, and reaches for the source once started.
  SourceKeeper(std::shared_ptr<const SourceConfig> config, Services services);
  ~SourceKeeper();
  void start(RefreshIntervals intervals);  // again for other intervals
  void stop();

  const std::shared_ptr<const SourceConfig>& config() const { return config_; }
  const std::shared_ptr<Pool>& pool() const { return pool_; }
  std::shared_ptr<const SourceSchemas> schemas() const;
  SourceStatus status() const;
  // Reads the catalog through a connection whose transaction has changed it. Nothing is kept.
  SourceSchemas schemas_seen_by(Connection& connection, Cancellation& cancellation) const;

  // Asks for the catalog to be read again, unless such a reading began within `max_age`.
  enum class Reading : std::uint8_t { Definitions, WithStatistics };
  void request_refresh(Reading reading, std::chrono::milliseconds max_age = {});
  // Waits for the readings that were asked for, but not long for a source that does not answer.
  void await_refresh(Cancellation& cancellation);

  void analyze(std::span<const TablePtr> tables, Cancellation& cancellation, double whole_below);
  void set_statistics(const Table& table, const ManualStatistics& statistics);

 private:
  using Clock = std::chrono::steady_clock;

  void run();
  Deadline next_due() const;
  void refresh(bool with_statistics);
  SourceDescription describe(Connection& connection, Cancellation& cancellation) const;
  void read_catalog(Lease& lease, bool with_statistics, SourceKnowledge& knowledge);
  SourceKnowledge knowledge() const;
  // `error` is what a reading ended with, which is empty when it succeeded.
  void update(const std::function<void(SourceKnowledge&)>& change, const std::optional<std::string>& error = {});
  void save();

  std::shared_ptr<const SourceConfig> config_;
  Services services_;
  std::shared_ptr<Pool> pool_;

  std::mutex writer_mutex_;  // held from changing the knowledge to publishing it, and while saving it
  SourceKnowledge saved_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  SourceKnowledge knowledge_;
  std::shared_ptr<const SourceSchemas> schemas_;
  std::string error_;
  std::string save_error_;
  RefreshIntervals intervals_;
  // Readings are numbered from 1.
  std::uint64_t begun_ = 0;
  std::atomic<std::uint64_t> wanted_ = 1;
  std::atomic<std::uint64_t> ended_ = 0;
  bool statistics_wanted_ = true;
  Deadline patience_;  // until when the current reading is waited for
  Clock::time_point begun_at_;
  Clock::time_point statistics_read_at_;

  Cancellation stopping_;
  std::thread thread_;
};

}  // namespace sluice
