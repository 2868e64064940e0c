// The views of commands, from the log and from memory.

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/time/calendar.h"
#include "executor/execution.h"
#include "gateway/diagnostics/plan_review.h"
#include "gateway/diagnostics/views.h"
#include "gateway/diagnostics/visibility.h"
#include "gateway/log/logged_commands.h"
#include "gateway/session/session.h"
#include "sql/redaction.h"

namespace sluice {
namespace {

using Traces = std::vector<std::shared_ptr<const CommandTrace>>;

void for_each_visible(const Traces& traces, const Request& reader,
                      const std::function<void(const CommandFacts&)>& add) {
  for (const auto& trace : traces) {
    trace->read([&](const CommandFacts& command) { with_visible_facts(reader.user(), command, add); });
  }
}

double shown_ms(Clock::duration duration) { return std::round(in_milliseconds(duration) * 1000) / 1000; }

// As the log has it.
std::string shown_sql(const std::string& sql, const Request& reader) {
  return reader.gateway().log().shows_literals() ? sql : without_literals(sql);
}

void set_failure(SystemRows& rows, const Request& reader, const std::optional<CommandFailure>& failure) {
  if (!failure) return;
  rows.set({{"sqlstate", failure->sqlstate}});
  if (reader.gateway().log().shows_literals()) rows.set({{"error", null_if_empty(failure->message)}});
}

// clang-format off
void add_command(SystemRows& rows, const Request& reader, const CommandFacts& command) {
  rows.add({{"request_id", command.id}, {"session_id", command.session}, {"user_name", command.user},
            {"application", command.application}, {"band", null_if_empty(command.band)},
            {"started", command.started_at}, {"fingerprint", command.fingerprint},
            {"sql", shown_sql(command.sql, reader)}});
}

void add_past_command(SystemRows& rows, const Request& reader, const CommandFacts& command) {
  add_command(rows, reader, command);
  if (!command.elapsed) return;
  const CommandFigures& figures = command.figures;
  rows.set({{"total_ms", shown_ms(*command.elapsed)}, {"queue_ms", shown_ms(figures.queued)},
            {"plan_ms", shown_ms(figures.planning)}, {"run_ms", shown_ms(figures.executing)},
            {"client_ms", shown_ms(figures.client)}, {"rows", figures.rows},
            {"cached_plan", figures.cached_plan}, {"cached_result", figures.cached_result}});
  set_failure(rows, reader, command.failure);
  if (command.is_censored) return;
  rows.set({{"source_queries", command.source_query_count}, {"source_bytes", command.source_bytes},
            {"memory", figures.peak_memory}, {"spilled", figures.spilled_bytes}});
}

void add_source_queries(SystemRows& rows, const Request& reader, const CommandFacts& command, bool may_run) {
  for (const SourceQueryFacts& query : command.source_queries) {
    rows.add({{"request_id", command.id}, {"query_id", query.id}, {"source", query.source}, {"backend", query.backend},
              {"started", query.started_at}, {"running", !query.elapsed && may_run},
              {"sql", shown_sql(query.sql, reader)}});
    if (query.elapsed) {
      rows.set({{"total_ms", shown_ms(*query.elapsed)}, {"rows", query.rows}, {"bytes", query.bytes},
                {"complete", query.complete}});
    } else if (may_run) {
      rows.set({{"total_ms", shown_ms(std::chrono::microseconds(current_timestamp() - query.started_at))}});
    }
    set_failure(rows, reader, query.failure);
  }
}

void add_request(SystemRows& rows, const Request& reader, const CommandFacts& command, const char* waiting_for) {
  std::string backends;
  for (const SourceQueryFacts& query : command.source_queries) {
    if (query.elapsed) continue;
    backends += (backends.empty() ? "" : ", ") + query.source;
    if (query.backend != 0) backends += fmt::format(":{}", query.backend);
  }
  add_command(rows, reader, command);
  rows.set({{"total_ms", shown_ms(Clock::now() - command.started)}, {"backends", null_if_empty(backends)}});
  if (waiting_for != nullptr) rows.set({{"waiting_for", waiting_for}});
  if (command.is_censored) return;
  rows.set({{"executing", command.execution != nullptr}, {"source_queries", command.source_query_count}});
  if (command.execution == nullptr) return;
  const RunProfile profile = command.execution->profile();
  std::uint64_t memory = 0;
  for (const NodeProfile& node : profile) memory += node.memory;
  rows.set({{"rows", profile[command.plan->root->id].rows}, {"memory", memory}});
}

void add_operators(SystemRows& rows, const Request& reader, std::uint64_t request, std::span<const OperatorFacts> nodes) {
  for (const OperatorFacts& node : nodes) {
    const NodeProfile& ran = node.ran;
    const std::string detail = shown_sql(node.detail, reader);
    const std::string sql = shown_sql(ran.first_sql, reader);
    rows.add({{"request_id", request}, {"node_id", node.id}, {"parent_id", node.parent}, {"operator", node.title},
              {"running", ran.running}, {"workers", ran.workers}, {"estimated_rows", std::round(node.estimated_rows)},
              {"rows", ran.rows}, {"rows_last_second", ran.rows_in_last_second}, {"memory", ran.memory},
              {"peak_memory", ran.peak_memory}, {"spilled", ran.spilled_bytes},
              {"total_ms", std::round(ran.total_ms * 1000) / 1000}, {"strategy", null_if_empty(ran.strategy)},
              {"detail", null_if_empty(detail)}, {"source", null_if_empty(node.source)}, {"sql", null_if_empty(sql)}});
  }
}

void list_grants(SystemRows& rows, const Request& reader) {
  for (const GrantStatus& grant : reader.gateway().admission().status()) {
    if (!may_see(reader.user(), grant.user)) continue;
    rows.add({{"request_id", grant.request}, {"session_id", grant.session}, {"user_name", grant.user},
              {"waiting", grant.waiting}, {"bytes", grant.bytes}, {"used_bytes", grant.used_bytes},
              {"since_ms", shown_ms(Clock::now() - grant.since)}});
  }
}
// clang-format on

// As the log gives them.
Traces latest_first(const Request& reader) {
  Traces traces = reader.gateway().history().all();
  std::reverse(traces.begin(), traces.end());
  return traces;
}

void list_recent_commands(SystemRows& rows, const Request& reader) {
  for_each_visible(latest_first(reader), reader, [&](const CommandFacts& command) {
    if (command.elapsed) add_past_command(rows, reader, command);
  });
}

void list_recent_source_commands(SystemRows& rows, const Request& reader) {
  for_each_visible(latest_first(reader), reader,
                   [&](const CommandFacts& command) { add_source_queries(rows, reader, command, /*may_run=*/true); });
}

void list_requests(SystemRows& rows, const Request& reader) {
  for (const auto& trace : reader.gateway().history().running()) {
    for_each_visible({trace}, reader, [&](const CommandFacts& command) {
      if (!command.elapsed) add_request(rows, reader, command, trace->waiting_for());
    });
  }
}

void list_operators(SystemRows& rows, const Request& reader) {
  for_each_visible(reader.gateway().history().running(), reader, [&](const CommandFacts& command) {
    if (command.execution == nullptr) return;
    add_operators(rows, reader, command.id, operators_of(*command.plan, command.execution->profile()));
  });
}

void list_past_operators(SystemRows& rows, const Request& reader) {
  for_each_visible(reader.gateway().history().all(), reader, [&](const CommandFacts& command) {
    if (command.review) add_operators(rows, reader, command.id, command.review->operators);
  });
}

// Reads the log only as far back as its rows are wanted.
class LogScan final : public RowStream {
 public:
  LogScan(LogLines lines, const Table& view, std::span<const int> columns, Request& reader)
      : reader_(reader),
        relation_(*reader.gateway().system_tables().find(view.oid)),
        columns_(columns.begin(), columns.end()),
        lists_source_queries_(view.name == "source_commands"),
        commands_(std::move(lines), {.source_queries = lists_source_queries_}) {}

  std::optional<Batch> next() override {
    if (read_.empty()) read_more();
    if (read_.empty()) return std::nullopt;
    Batch batch = {{}, read_.back().rows};
    for (const int column : columns_) batch.columns.push_back(read_.back().columns[column]);
    read_.pop_back();
    return batch;
  }

 private:
  void read_more() {
    constexpr std::size_t kRowsAtOnce = 512;
    SystemRows rows(*relation_.table, relation_.defaults);
    while (rows.size() < kRowsAtOnce) {
      const std::optional<LoggedCommand> command = commands_.previous(reader_.cancellation());
      if (!command) break;
      with_visible_facts(reader_.user(), command->facts, [&](const auto& seen) { add(rows, seen, command->plan); });
    }
    read_ = rows.finish();
    std::erase_if(read_, [](const Batch& batch) { return batch.rows == 0; });
    std::reverse(read_.begin(), read_.end());
  }

  // A command without an end is still running, unless an earlier process began it.
  void add(SystemRows& rows, const CommandFacts& command, const std::string& plan) const {
    const bool of_this_process = command.started_at >= reader_.gateway().started();
    if (lists_source_queries_) return add_source_queries(rows, reader_, command, of_this_process);
    if (!command.elapsed && of_this_process) return;
    add_past_command(rows, reader_, command);
    if (reader_.gateway().log().shows_literals() && !command.is_censored) rows.set({{"plan", null_if_empty(plan)}});
  }

  Request& reader_;
  const SystemTables::Relation& relation_;
  std::vector<int> columns_;
  bool lists_source_queries_;
  LoggedCommands commands_;
  std::vector<Batch> read_;  // the next one last
};

}  // namespace

SystemTables::LiveRows for_request(void (*list)(SystemRows& rows, const Request& reader)) {
  return [list](SystemRows& rows, SessionInfo& session) { list(rows, dynamic_cast<const Request&>(session)); };
}

std::unique_ptr<RowStream> scan_command_log(const Table& view, std::span<const int> columns, Request& reader) {
  if (view.schema != "sys" || (view.name != "commands" && view.name != "source_commands")) return nullptr;
  const std::unique_ptr<LogLines> lines = reader.gateway().log().lines();
  return lines ? std::make_unique<LogScan>(std::move(*lines), view, columns, reader) : nullptr;
}

void add_command_views(SystemTables& tables) {
  const std::string command =
      "request_id int8, session_id int4, user_name name, application text, band text, started timestamptz, total_ms "
      "float8, ";
  const std::string past_command =
      command +
      "queue_ms float8, plan_ms float8, run_ms float8, client_ms float8, rows int8, source_queries int8, "
      "source_bytes int8, memory int8, spilled int8, cached_plan bool, cached_result bool, sqlstate text, error text, "
      "fingerprint text, sql text";
  constexpr std::string_view kOperator =
      "request_id int8, node_id int4, parent_id int4, operator text, running bool, workers int4, "
      "estimated_rows float8, rows int8, rows_last_second int8, memory int8, peak_memory int8, spilled int8, "
      "total_ms float8, strategy text, detail text, source name, sql text";
  tables.define("commands", past_command + ", plan text", for_request(list_recent_commands));
  tables.define("recent_commands", past_command, for_request(list_recent_commands));
  tables.define("requests",
                command +
                    "executing bool, waiting_for text, rows int8, memory int8, source_queries int8, backends text, "
                    "fingerprint text, sql text",
                for_request(list_requests));
  constexpr std::string_view kSourceCommand =
      "request_id int8, query_id int8, source name, backend int8, started timestamptz, total_ms float8, "
      "running bool, complete bool, rows int8, bytes int8, sqlstate text, error text, sql text";
  tables.define("source_commands", kSourceCommand, for_request(list_recent_source_commands));
  tables.define("recent_source_commands", kSourceCommand, for_request(list_recent_source_commands));
  tables.define("operators", kOperator, for_request(list_operators));
  tables.define("command_operators", kOperator, for_request(list_past_operators));
  tables.define("grants",
                "request_id int8, session_id int4, user_name name, waiting bool, bytes int8, used_bytes int8, "
                "since_ms float8",
                for_request(list_grants));
}

}  // namespace sluice
