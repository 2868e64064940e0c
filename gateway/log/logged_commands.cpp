#include "gateway/log/logged_commands.h"

#include <algorithm>
#include <utility>

namespace sluice {
namespace {

std::optional<CommandFailure> failure_in(const LoggedEvent& event) {
  if (event.text("sqlstate").empty()) return std::nullopt;
  return CommandFailure{std::string(event.text("sqlstate")), std::string(event.text("error"))};
}

}  // namespace

LoggedCommands::LoggedCommands(LogLines lines, Wanted wanted)
    : lines_(std::move(lines)), wanted_(wanted), request_text_(wanted.request ? std::to_string(*wanted.request) : "") {}

std::optional<LoggedCommand> LoggedCommands::previous(Cancellation& cancellation) {
  while (const std::optional<std::string_view> line = lines_.previous()) {
    cancellation.check();
    const std::string_view name = LoggedEvent::name_in(*line);
    if (!is_wanted(name, *line) || !event_.read(*line)) continue;
    const std::uint64_t request = event_.number("request");
    if (request != wanted_.request.value_or(request)) continue;
    Unfinished& unfinished = unfinished_[request];
    if (const std::string_view hidden = event_.text("hidden"); !hidden.empty()) {
      Secrecy& secrecy = unfinished.command.facts.secrecy;
      secrecy = std::max(secrecy, hidden == "rows" ? Secrecy::Rows : Secrecy::Tables);
    }
    if (name == "command_start") {
      LoggedCommand command = std::move(unfinished.command);
      unfinished_.erase(request);
      read_command_start(command.facts);
      return command;
    }
    if (name == "command_end") {
      read_command_end(unfinished.command.facts);
    } else if (name == "plan") {
      unfinished.command.plan = event_.text("plan");
      unfinished.command.findings = event_.findings();
    } else {
      read_source_event(name, unfinished);
    }
  }
  return std::nullopt;
}

bool LoggedCommands::is_wanted(std::string_view name, std::string_view line) const {
  const bool tells_of_commands = name == "command_start" || name == "command_end" || name == "plan" ||
                                 (wanted_.source_queries && (name == "source_start" || name == "source_end"));
  return tells_of_commands && line.find(request_text_) != std::string_view::npos;
}

void LoggedCommands::read_command_start(CommandFacts& command) const {
  command.id = event_.number("request");
  command.session = static_cast<std::int32_t>(event_.number("session"));
  command.user = event_.text("user");
  command.application = event_.text("application");
  command.band = event_.text("band");
  command.sql = event_.text("sql");
  command.fingerprint = event_.text("fingerprint");
  command.started_at = event_.time();
  std::reverse(command.source_queries.begin(), command.source_queries.end());
}

void LoggedCommands::read_command_end(CommandFacts& command) const {
  command.elapsed = event_.duration("total_us");
  command.source_query_count = event_.number("source_queries");
  command.source_bytes = event_.number("source_bytes");
  command.figures = {.rows = event_.number("rows"),
                     .peak_memory = event_.number("memory"),
                     .spilled_bytes = event_.number("spilled"),
                     .planning = event_.duration("plan_us"),
                     .queued = event_.duration("queue_us"),
                     .executing = event_.duration("run_us"),
                     .client = event_.duration("client_us"),
                     .cached_plan = event_.flag("cached_plan"),
                     .cached_result = event_.flag("cached_result")};
  command.failure = failure_in(event_);
}

void LoggedCommands::read_source_event(std::string_view name, Unfinished& unfinished) const {
  const std::uint64_t id = event_.number("query");
  SourceQueryFacts& query = unfinished.ended_queries[id];
  if (name == "source_end") {
    query.elapsed = event_.duration("total_us");
    query.rows = event_.number("rows");
    query.bytes = event_.number("bytes");
    query.complete = event_.flag("complete");
    query.failure = failure_in(event_);
    return;
  }
  query.id = id;
  query.source = event_.text("source");
  query.backend = static_cast<std::int64_t>(event_.number("backend"));
  query.sql = event_.text("sql");
  query.started_at = event_.time();
  unfinished.command.facts.source_queries.push_back(std::move(query));
  unfinished.ended_queries.erase(id);
}

}  // namespace sluice
