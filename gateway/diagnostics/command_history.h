#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/source_observer.h"
#include "gateway/clock.h"

namespace sluice {

class Execution;
struct PhysicalPlan;
struct PlanReview;

struct CommandFigures {
  std::uint64_t rows = 0;
  std::size_t peak_memory = 0;
  Clock::duration planning{0};   // with binding
  Clock::duration queued{0};     // for memory, and for connections to sources
  Clock::duration executing{0};  // of the plan, with its waits for sources
  Clock::duration client{0};     // waiting for it to take rows, or to ask for more
  bool cached_plan = false;
};

struct CommandFailure {
  SqlState state;
  std::string message;
};

struct SourceQueryFacts {
  std::uint64_t id = 0;
  std::string source;
  std::int64_t backend = 0;
  std::string sql;
  Instant started;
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
  std::int64_t started_at = 0;  // timestamptz
  Instant started;

  std::uint64_t source_query_count = 0;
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

  void source_started(const SourceCommand& command);
  void source_ended(const SourceCommand& command);
  // Both outlive the next call of run_ended().
  void run_started(const PhysicalPlan& plan, const Execution& execution);
  void run_ended(bool complete);

  // The facts stay as they are, and a running plan stays alive, during the call.
  void read(const std::function<void(const CommandFacts&)>& reader) const;

 private:
  friend class CommandHistory;

  mutable std::mutex mutex_;
  CommandFacts facts_;
  std::list<std::shared_ptr<CommandTrace>>::iterator place_;  // among the running ones
};

// The running commands, the latest that ended, and for longer those that were slow or failed. Thread-safe.
class CommandHistory {
 public:
  std::shared_ptr<CommandTrace> start(std::uint64_t id, std::int32_t session, std::string_view user,
                                      std::string_view application, std::string_view band, std::string_view sql);
  void end(const std::shared_ptr<CommandTrace>& trace, const CommandFigures& figures, const SqlError* error);

  std::vector<std::shared_ptr<const CommandTrace>> running() const;
  std::vector<std::shared_ptr<const CommandTrace>> all() const;  // oldest first

  // Of all commands since the start.
  struct PlanCounts {
    std::uint64_t reused = 0;
    std::uint64_t made = 0;
  };
  PlanCounts plan_counts() const;

 private:
  mutable std::mutex mutex_;
  std::list<std::shared_ptr<CommandTrace>> running_;
  std::deque<std::shared_ptr<CommandTrace>> ordinary_;
  std::deque<std::shared_ptr<CommandTrace>> notable_;
  PlanCounts plan_counts_;
};

}  // namespace sluice
