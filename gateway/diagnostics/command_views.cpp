#include <cmath>

#include "executor/execution.h"
#include "gateway/diagnostics/diagnosis.h"
#include "gateway/diagnostics/plan_review.h"
#include "gateway/diagnostics/views.h"
#include "gateway/session/session.h"
#include "sql/fingerprint.h"

namespace sluice {
namespace {

using Traces = std::vector<std::shared_ptr<const CommandTrace>>;

Gateway& gateway_of(const Request& reader) { return reader.session().gateway(); }

void for_each_visible(const Traces& traces, const Request& reader,
                      const std::function<void(const CommandFacts&)>& add) {
  for (const auto& trace : traces) {
    trace->read([&](const CommandFacts& command) {
      if (may_see(reader.user(), command.user)) add(command);
    });
  }
}

double shown_ms(Clock::duration duration) { return std::round(in_milliseconds(duration) * 1000) / 1000; }

// As the log has them.
void set_texts(SystemRows& rows, const Request& reader, const std::string& sql,
               const std::optional<CommandFailure>& failure) {
  const bool literals = gateway_of(reader).log().shows_literals();
  rows.set({{"sql", literals ? sql : without_literals(sql)}});
  if (failure) rows.set({{"sqlstate", code_of(failure->state)}});
  if (failure && literals) rows.set({{"error", failure->message}});
}

// clang-format off
void add_command(SystemRows& rows, const Request& reader, const CommandFacts& command) {
  rows.add({{"request_id", command.id}, {"session_id", command.session}, {"user_name", command.user},
            {"application", command.application}, {"band", null_if_empty(command.band)},
            {"started", command.started_at},
            {"total_ms", shown_ms(command.elapsed.value_or(Clock::now() - command.started))},
            {"source_queries", command.source_query_count}});
  set_texts(rows, reader, command.sql, command.failure);
}

void list_commands(SystemRows& rows, const Request& reader) {
  for_each_visible(gateway_of(reader).history().all(), reader, [&](const CommandFacts& command) {
    if (!command.elapsed) return;
    const CommandFigures& figures = command.figures;
    add_command(rows, reader, command);
    rows.set({{"queue_ms", shown_ms(figures.queued)}, {"plan_ms", shown_ms(figures.planning)},
              {"run_ms", shown_ms(figures.executing)}, {"client_ms", shown_ms(figures.client)}, {"rows", figures.rows},
              {"memory", figures.peak_memory}, {"spilled", command.review ? command.review->spilled_bytes : 0},
              {"cached_plan", figures.cached_plan}});
  });
}

void list_requests(SystemRows& rows, const Request& reader) {
  for_each_visible(gateway_of(reader).history().running(), reader, [&](const CommandFacts& command) {
    if (command.elapsed) return;
    std::string backends;
    for (const SourceQueryFacts& query : command.source_queries) {
      if (!query.elapsed) backends += fmt::format("{}{}:{}", backends.empty() ? "" : ", ", query.source, query.backend);
    }
    add_command(rows, reader, command);
    rows.set({{"executing", command.execution != nullptr}, {"backends", null_if_empty(backends)}});
  });
}

void list_source_commands(SystemRows& rows, const Request& reader) {
  for_each_visible(gateway_of(reader).history().all(), reader, [&](const CommandFacts& command) {
    for (const SourceQueryFacts& query : command.source_queries) {
      const auto delay = std::chrono::duration_cast<std::chrono::microseconds>(query.started - command.started);
      rows.add({{"request_id", command.id}, {"query_id", query.id}, {"source", query.source}, {"backend", query.backend},
                {"started", command.started_at + delay.count()}, {"running", !query.elapsed},
                {"total_ms", shown_ms(query.elapsed.value_or(Clock::now() - query.started))}});
      if (query.elapsed) rows.set({{"rows", query.rows}, {"bytes", query.bytes}, {"complete", query.complete}});
      set_texts(rows, reader, query.sql, query.failure);
    }
  });
}

void list_operators(SystemRows& rows, const Request& reader) {
  for_each_visible(gateway_of(reader).history().running(), reader, [&](const CommandFacts& command) {
    if (command.execution == nullptr) return;
    const RunProfile profile = command.execution->profile();
    for_each_node(*command.plan, [&](const PhysicalNode& node, const PhysicalNode* parent) {
      const NodeProfile& ran = profile[node.id];
      rows.add({{"request_id", command.id}, {"node_id", node.id}, {"operator", node_title(node)},
                {"running", ran.running}, {"workers", ran.workers}, {"estimated_rows", std::round(node.rows)},
                {"rows", ran.rows}, {"rows_last_second", ran.rows_in_last_second}, {"memory", ran.memory},
                {"spilled", ran.spilled_bytes}, {"strategy", null_if_empty(ran.strategy)}});
      if (parent != nullptr) rows.set({{"parent_id", parent->id}});
    });
  });
}

void list_grants(SystemRows& rows, const Request& reader) {
  for (const GrantStatus& grant : gateway_of(reader).admission().status()) {
    if (!may_see(reader.user(), grant.user)) continue;
    rows.add({{"request_id", grant.request}, {"session_id", grant.session}, {"user_name", grant.user},
              {"waiting", grant.waiting}, {"bytes", grant.bytes}, {"used_bytes", grant.used_bytes},
              {"since_ms", shown_ms(Clock::now() - grant.since)}});
  }
}
// clang-format on

}  // namespace

SystemTables::LiveRows for_request(void (*list)(SystemRows& rows, const Request& reader)) {
  return [list](SystemRows& rows, SessionInfo& session) { list(rows, dynamic_cast<const Request&>(session)); };
}

void add_command_views(SystemTables& tables) {
  const std::string command =
      "request_id int8, session_id int4, user_name name, application text, band text, started timestamptz, total_ms "
      "float8, ";
  tables.define("commands",
                command +
                    "queue_ms float8, plan_ms float8, run_ms float8, client_ms float8, rows int8, source_queries int8, "
                    "memory int8, spilled int8, cached_plan bool, sqlstate text, error text, sql text",
                for_request(list_commands));
  tables.define("requests", command + "executing bool, source_queries int8, backends text, sql text",
                for_request(list_requests));
  tables.define("source_commands",
                "request_id int8, query_id int8, source name, backend int8, started timestamptz, total_ms float8, "
                "running bool, complete bool, rows int8, bytes int8, sqlstate text, error text, sql text",
                for_request(list_source_commands));
  tables.define("operators",
                "request_id int8, node_id int4, parent_id int4, operator text, running bool, workers int4, "
                "estimated_rows float8, rows int8, rows_last_second int8, memory int8, spilled int8, strategy text",
                for_request(list_operators));
  tables.define("grants",
                "request_id int8, session_id int4, user_name name, waiting bool, bytes int8, used_bytes int8, "
                "since_ms float8",
                for_request(list_grants));
}

}  // namespace sluice
