#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "connectors/source_observer.h"
#include "gateway/diagnostics/command_history.h"
#include "gateway/log/command_log.h"

namespace sluice {

// One user command and its source queries, for the log and the history.
class CommandRecord : public SourceObserver {
 public:
  // `client_waits` is the total time that the session has waited for its client to read.
  CommandRecord(CommandLog& log, CommandHistory& history, std::int32_t session, const Clock::duration& client_waits)
      : log_(log), history_(history), session_(session), client_waits_(client_waits) {}

  std::uint64_t id() const { return id_; }  // 0 until it starts
  bool running() const { return id_ != 0 && !ended_; }
  CommandFigures& figures() { return figures_; }
  CommandTrace* live() const { return live_.get(); }  // null until it starts

  void start(std::string_view user, std::string_view application, std::string_view band, std::string_view sql);
  void end(const SqlError* error = nullptr);  // only the first counts
  // Around the time in which a portal waits to be asked for more rows.
  void suspend() { suspended_ = Clock::now(); }
  void resume();

  // For the setting `trace`. Plans hold values, so a log without literals gets nothing.
  void trace(std::string_view step, std::string_view text);

  void source_started(const SourceCommand& command) override;
  void source_ended(const SourceCommand& command) override;

 private:
  LogEvent event(std::string_view name) const;

  CommandLog& log_;
  CommandHistory& history_;
  std::int32_t session_;
  const Clock::duration& client_waits_;
  Clock::duration earlier_client_waits_{0};
  std::optional<Instant> suspended_;
  std::shared_ptr<CommandTrace> live_;
  std::uint64_t id_ = 0;
  bool ended_ = false;
  Instant started_;
  CommandFigures figures_;
};

}  // namespace sluice
