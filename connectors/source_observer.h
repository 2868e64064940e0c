#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

#include "catalog/table.h"
#include "core/error.h"
#include "pushdown/source_query.h"

namespace sluice {

// One query at a source. The figures from `rows` on are set when it has ended.
struct SourceCommand {
  std::uint64_t id = 0;  // from 1, within its statement
  const Source* source = nullptr;
  const SourceQuery* query = nullptr;
  std::int64_t backend = 0;  // the source's own id of the connection
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;
  std::chrono::microseconds elapsed{0};
  bool complete = false;  // false when it failed or was stopped early
  const SqlError* error = nullptr;
};

// Hears of one statement's source queries, on the threads that run them. Must not throw.
class SourceObserver {
 public:
  virtual ~SourceObserver() = default;
  virtual void source_started(const SourceCommand& command) = 0;
  virtual void source_ended(const SourceCommand& command) = 0;
  // These two come between the others. The figures of `command` are those so far.
  virtual void source_fetched(const SourceCommand& /*command*/) {}  // after each batch
  virtual void source_retried(const SourceCommand& /*command*/, const SqlError& /*cause*/) {}

  std::uint64_t next_command_id() { return ++commands_begun_; }

 private:
  std::atomic<std::uint64_t> commands_begun_ = 0;
};

}  // namespace sluice
