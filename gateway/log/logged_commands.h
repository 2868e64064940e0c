#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/cancellation.h"
#include "gateway/diagnostics/command_history.h"
#include "gateway/log/log_files.h"
#include "gateway/log/logged_event.h"

namespace sluice {

// A command as the log tells of it. One that has not ended, or that a crash cut off, has no `elapsed`.
struct LoggedCommand {
  CommandFacts facts;
  std::string plan = {};  // of one that was slow or failed
  std::vector<Finding> findings = {};
};

// Puts the events of the log together again, from the latest command back to the earliest.
class LoggedCommands {
 public:
  struct Wanted {
    bool source_queries = false;
    std::optional<std::uint64_t> request = std::nullopt;  // only this one
  };

  LoggedCommands(LogLines lines, Wanted wanted);

  std::optional<LoggedCommand> previous(Cancellation& cancellation);

 private:
  // What later events have said of a command whose start is still to be reached.
  struct Unfinished {
    LoggedCommand command;
    std::unordered_map<std::uint64_t, SourceQueryFacts> ended_queries;
  };

  bool is_wanted(std::string_view name, std::string_view line) const;
  void read_command_start(CommandFacts& command) const;
  void read_command_end(CommandFacts& command) const;
  void read_source_event(std::string_view name, Unfinished& unfinished) const;

  LogLines lines_;
  Wanted wanted_;
  std::string request_text_;
  LoggedEvent event_;
  std::unordered_map<std::uint64_t, Unfinished> unfinished_;
};

}  // namespace sluice
