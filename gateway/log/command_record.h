#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "connectors/source_observer.h"
#include "gateway/diagnostics/command_history.h"
#include "gateway/log/command_log.h"
#include "gateway/session/pending_notices.h"

namespace sluice {

// One user command and its source queries, for the log and the history.
class CommandRecord : public SourceObserver {
 public:
  // What the command's settings ask for.
  struct Options {
    bool traces = false;
    Clock::duration slow_from = Clock::duration::max();  // a command that takes this long has its plan logged
    PendingNotices* retry_warnings = nullptr;
  };

  // `client_waits` is the total time that the session has waited for its client to read.
  CommandRecord(CommandLog& log, CommandHistory& history, std::int32_t session, const Clock::duration& client_waits)
      : log_(log), history_(history), session_(session), client_waits_(client_waits) {}

  std::uint64_t id() const { return id_; }  // 0 until it starts
  bool running() const { return id_ != 0 && !ended_; }
  CommandFigures& figures() { return figures_; }
  CommandTrace* live() const { return live_.get(); }  // null until it starts
  void set_options(Options options) { options_ = options; }

  // A `fingerprint` that is not empty also vouches that `sql` holds no secret.
  void start(std::string_view user, std::string_view application, std::string_view band, std::string_view sql,
             std::string fingerprint);
  void start_unrecorded();                    // it gets an id, and leaves no trace
  void end(const SqlError* error = nullptr);  // only the first counts
  // Around the time in which a portal waits to be asked for more rows.
  void suspend() { suspended_ = Clock::now(); }
  void resume();

  // Plans hold values, so a log without literals gets nothing of these.
  void trace(std::string_view step, std::string_view text);
  bool is_slow() const { return Clock::now() - started_ >= options_.slow_from; }
  // `describe` is called if the command is slow or fails, and must work for as long as the record lives.
  void offer_plan(std::function<std::string()> describe);

  void keep_secret(Secrecy secrecy);  // from its own user

  // For a read that lost its source and is run again.
  void note_retry(const SqlError& cause);

  void source_started(const SourceCommand& command) override;
  void source_fetched(const SourceCommand& command) override;
  void source_retried(const SourceCommand& command, const SqlError& cause) override;
  void source_ended(const SourceCommand& command) override;

 private:
  class Event;

  bool logs() const { return live_ != nullptr && log_.enabled(); }
  void log_end(const SqlError* error) const;
  void log_plan();

  CommandLog& log_;
  CommandHistory& history_;
  std::int32_t session_;
  const Clock::duration& client_waits_;
  Options options_;
  Clock::duration earlier_client_waits_{0};
  std::optional<Instant> suspended_;
  std::shared_ptr<CommandTrace> live_;
  std::uint64_t id_ = 0;
  Secrecy secrecy_ = Secrecy::None;
  bool has_secrets_ = false;
  bool ended_ = false;
  bool deserves_plan_ = false;  // it has ended, and was slow or failed
  Instant started_;
  CommandFigures figures_;
  std::function<std::string()> describe_plan_;
};

}  // namespace sluice
