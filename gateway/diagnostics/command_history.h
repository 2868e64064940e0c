#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/source_observer.h"
#include "gateway/clock.h"
#include "sql/bound_query.h"

namespace sluice {

class Execution;
struct PhysicalPlan;
struct PlanReview;

struct CommandFigures {
  std::uint64_t rows = 0;
  std::size_t peak_memory = 0;
  std::uint64_t spilled_bytes = 0;
  Clock::duration planning{0};   // with binding
  Clock::duration queued{0};     // for memory, and for connections to sources
  Clock::duration executing{0};  // of the plan, with its waits for sources
  Clock::duration client{0};     // waiting for it to take rows, or to ask for more
  bool cached_plan = false;
  bool cached_result = false;
  bool replanned = false;  // after a table gave far more rows than expected
};

struct CommandFailure {
  std::string sqlstate;
  std::string message;
};

struct SourceQueryFacts {
  std::uint64_t id = 0;
  std::string source;
  std::int64_t backend = 0;
  std::string sql;
  std::int64_t started_at = 0;  // timestamptz
  Instant started = {};
  std::optional<Clock::duration> elapsed = std::nullopt;  // once it has ended
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;
  bool complete = false;
  std::optional<CommandFailure> failure = std::nullopt;
};

// What is known of one user command. Long texts are cut short.
struct CommandFacts {
  std::uint64_t id = 0;
  std::int32_t session = 0;
  std::string user;
  std::string application;
  std::string band;
  std::string sql;
  std::string fingerprint;
  std::int64_t started_at = 0;  // timestamptz
  Instant started = {};

  Secrecy secrecy = Secrecy::None;  // the greatest of its queries
  bool is_censored = false;         // for that reason, this copy says nothing of how it ran
  std::uint64_t source_query_count = 0;
  std::uint64_t source_bytes = 0;
  std::vector<SourceQueryFacts> source_queries = {};  // the first few, and the latest
  // While its plan runs.
  const PhysicalPlan* plan = nullptr;
  const Execution* execution = nullptr;
  std::shared_ptr<const PlanReview> review = nullptr;  // of a run that has ended and was not short

  // Once it has ended.
  std::optional<Clock::duration> elapsed = std::nullopt;
  CommandFigures figures = {};
  std::optional<CommandFailure> failure = std::nullopt;
};

// The facts of a command, which its own threads write and any thread reads.
class CommandTrace {
 public:
  explicit CommandTrace(CommandFacts facts) : facts_(std::move(facts)) {}

  void keep_secret(Secrecy secrecy);
  void source_started(const SourceCommand& command);
  void source_ended(const SourceCommand& command);
  // Both outlive the next call of run_ended().
  void run_started(const PhysicalPlan& plan, const Execution& execution);
  std::uint64_t run_ended(bool complete);  // gives the bytes that it spilled

  // What it waits for, as a static text, or null.
  void wait_for(const char* what) { waiting_for_.store(what, std::memory_order_relaxed); }
  const char* waiting_for() const { return waiting_for_.load(std::memory_order_relaxed); }

  // The facts stay as they are, and a running plan stays alive, during the call.
  void read(const std::function<void(const CommandFacts&)>& reader) const;

 private:
  friend class CommandHistory;

  mutable std::mutex mutex_;
  CommandFacts facts_;
  std::atomic<const char*> waiting_for_ = nullptr;
  std::list<std::shared_ptr<CommandTrace>>::iterator place_;  // among the running ones
};

// Of all commands that have ended since the gateway started.
struct CommandTotals {
  static constexpr std::array<double, 6> kSecondsBounds = {0.001, 0.01, 0.1, 1, 10, 60};

  struct Source {
    std::uint64_t queries = 0;
    std::uint64_t failures = 0;
    std::uint64_t rows = 0;
    std::uint64_t bytes = 0;
    Clock::duration elapsed{0};
  };

  std::uint64_t succeeded = 0;
  std::map<std::string, std::uint64_t> failed;  // by the first two characters of the SQLSTATE
  // Each command counts once, at the first bound that it does not exceed. The last count has no bound.
  std::array<std::uint64_t, kSecondsBounds.size() + 1> by_duration = {};
  Clock::duration elapsed{0};
  Clock::duration queued{0};
  std::uint64_t rows = 0;
  std::uint64_t spilled_bytes = 0;
  std::uint64_t plans_reused = 0;
  std::uint64_t plans_made = 0;
  std::map<std::string, Source> sources;
};

// The running commands, the latest that ended, and for longer those that were slow or failed. Thread-safe.
class CommandHistory {
 public:
  struct Start {
    std::uint64_t id;
    std::int32_t session;
    std::string_view user;
    std::string_view application;
    std::string_view band;
    std::string_view sql;
    std::string fingerprint;
  };

  std::shared_ptr<CommandTrace> start(Start command);
  void source_ended(CommandTrace& trace, const SourceCommand& command);
  void end(const std::shared_ptr<CommandTrace>& trace, const CommandFigures& figures, const SqlError* error);

  std::vector<std::shared_ptr<const CommandTrace>> running() const;
  std::vector<std::shared_ptr<const CommandTrace>> all() const;  // oldest first

  CommandTotals totals() const;

 private:
  mutable std::mutex mutex_;
  std::list<std::shared_ptr<CommandTrace>> running_;
  std::deque<std::shared_ptr<CommandTrace>> ordinary_;
  std::deque<std::shared_ptr<CommandTrace>> notable_;
  CommandTotals totals_;
};

}  // namespace sluice
