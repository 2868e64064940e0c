#pragma once

#include <cstdint>
#include <string_view>

#include "connectors/source_observer.h"
#include "gateway/log/command_log.h"

namespace sluice {

struct CommandFigures {
  std::uint64_t rows = 0;
  std::size_t peak_memory = 0;
  Clock::duration planning{0};  // with binding
  Clock::duration queued{0};    // for connections to sources
  bool cached_plan = false;
};

// The log's events for one user command and for its source queries.
class CommandRecord : public SourceObserver {
 public:
  CommandRecord(CommandLog& log, std::int32_t session) : log_(log), session_(session) {}

  std::uint64_t id() const { return id_; }  // 0 until it starts
  bool running() const { return id_ != 0 && !ended_; }
  CommandFigures& figures() { return figures_; }

  void start(std::string_view user, std::string_view application, std::string_view band, std::string_view sql);
  void end(const SqlError* error = nullptr);  // only the first counts

  // For the setting `trace`. Plans hold values, so a log without literals gets nothing.
  void trace(std::string_view step, std::string_view text);

  void source_started(const SourceCommand& command) override;
  void source_ended(const SourceCommand& command) override;

 private:
  LogEvent event(std::string_view name) const;

  CommandLog& log_;
  std::int32_t session_;
  std::uint64_t id_ = 0;
  bool ended_ = false;
  Instant started_;
  CommandFigures figures_;
};

}  // namespace sluice
