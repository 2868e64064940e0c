#include "gateway/console/metrics.h"

#include <absl/strings/str_replace.h>

#include <algorithm>

#include "gateway/cache/result_cache.h"
#include "gateway/gateway.h"
#include "gateway/login/login_gate.h"

namespace sluice {
namespace {

constexpr std::string_view kCounter = "counter";
constexpr std::string_view kGauge = "gauge";

class Exposition {
 public:
  // Starts a metric. Its samples follow.
  Exposition& metric(std::string_view name, std::string_view type, std::string_view help) {
    name_ = name;
    text_ += fmt::format("# HELP sluice_{0} {1}\n# TYPE sluice_{0} {2}\n", name, help, type);
    return *this;
  }
  template <class Number>
  Exposition& sample(Number value, std::string_view suffix = "") {
    text_ += fmt::format("sluice_{}{} {}\n", name_, suffix, value);
    return *this;
  }
  std::string finish() { return std::move(text_); }

 private:
  std::string_view name_;
  std::string text_;
};

std::string label(std::string_view name, const std::string& value) {
  return fmt::format("{{{}=\"{}\"}}", name,
                     absl::StrReplaceAll(value, {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}}));
}

void add_sessions(Exposition& out, Gateway& gateway) {
  const auto sessions = gateway.activities().all();
  out.metric("sessions", kGauge, "Connected SQL clients.")
      .sample(std::count_if(sessions.begin(), sessions.end(),
                            [](const auto& session) { return !session->identity().monitor; }));
  out.metric("logins_total", kCounter, "Sessions that were opened.").sample(gateway.login_gate().logins.load());
  out.metric("login_refusals_total", kCounter, "Logins that were refused.")
      .sample(gateway.login_gate().refusals.load());

  const auto requests = gateway.history().running();
  const auto waiting = std::count_if(requests.begin(), requests.end(),
                                     [](const auto& request) { return request->waiting_for() != nullptr; });
  out.metric("requests", kGauge, "Commands that have not ended.")
      .sample(std::ssize(requests) - waiting, label("state", "running"))
      .sample(waiting, label("state", "waiting"));
}

void add_commands(Exposition& out, const CommandTotals& totals) {
  out.metric("commands_total", kCounter, "Commands that ended, by the class of their SQLSTATE; 00 is success.")
      .sample(totals.succeeded, label("class", "00"));
  for (const auto& [state_class, count] : totals.failed) out.sample(count, label("class", state_class));

  out.metric("command_duration_seconds", "histogram", "The time from a command's start to its end.");
  std::uint64_t count = 0;
  for (std::size_t i = 0; i < totals.by_duration.size(); ++i) {
    count += totals.by_duration[i];
    const bool bounded = i < CommandTotals::kSecondsBounds.size();
    out.sample(count, "_bucket" + label("le", bounded ? fmt::format("{}", CommandTotals::kSecondsBounds[i]) : "+Inf"));
  }
  out.sample(in_seconds(totals.elapsed), "_sum").sample(count, "_count");

  out.metric("queue_seconds_total", kCounter, "Time that commands waited for memory, connections or their turn.")
      .sample(in_seconds(totals.queued));
  out.metric("rows_total", kCounter, "Rows that commands gave.").sample(totals.rows);
  out.metric("spilled_bytes_total", kCounter, "Bytes that commands wrote to disk for want of memory.")
      .sample(totals.spilled_bytes);
}

void add_memory(Exposition& out, Gateway& gateway, const CommandTotals& totals) {
  out.metric("memory_used_bytes", kGauge, "Memory that statements hold.").sample(gateway.memory()->used());
  out.metric("memory_limit_bytes", kGauge, "The most that they may hold.").sample(gateway.memory()->limit());
  const ResultCache::Status results = gateway.result_cache().status();
  const std::string of_plans = label("cache", "plan");
  const std::string of_results = label("cache", "result");
  out.metric("cache_hits_total", kCounter, "Plans and results that were reused.")
      .sample(totals.plans_reused, of_plans)
      .sample(results.hits, of_results);
  out.metric("cache_misses_total", kCounter, "Plans and results that had to be made.")
      .sample(totals.plans_made, of_plans)
      .sample(results.misses, of_results);
  out.metric("cache_bytes", kGauge, "The size of each cache.")
      .sample(gateway.plan_cache().status().bytes, of_plans)
      .sample(results.bytes, of_results);
}

void add_sources(Exposition& out, const std::vector<SourceStatus>& sources, CommandTotals& totals) {
  const auto add = [&](std::string_view name, std::string_view help, const auto& value_of) {
    out.metric(name, name.ends_with("_total") ? kCounter : kGauge, help);
    for (const SourceStatus& source : sources) out.sample(value_of(source), label("source", source.name));
  };
  using Source = const SourceStatus&;
  add("source_up", "1 if the source answered when it was last asked.",
      [](Source source) { return source.state == "up" ? 1 : 0; });
  add("source_connections", "Open connections to the source.", [](Source source) { return source.connections; });
  add("source_connections_in_use", "Connections that statements hold.",
      [](Source source) { return source.connections_in_use; });
  add("source_max_connections", "The size of the source's pool.", [](Source source) { return source.max_connections; });
  add("source_waiting", "Statements that wait for a connection.", [](Source source) { return source.waiting; });
  add("source_queries_total", "Queries sent to the source that ended.",
      [&](Source source) { return totals.sources[source.name].queries; });
  add("source_failures_total", "Those that failed.",
      [&](Source source) { return totals.sources[source.name].failures; });
  add("source_rows_total", "Rows read from the source.",
      [&](Source source) { return totals.sources[source.name].rows; });
  add("source_bytes_total", "Bytes read from the source.",
      [&](Source source) { return totals.sources[source.name].bytes; });
  add("source_seconds_total", "The time of the source's queries.",
      [&](Source source) { return in_seconds(totals.sources[source.name].elapsed); });
}

}  // namespace

std::string metrics_of(Gateway& gateway) {
  CommandTotals totals = gateway.history().totals();
  Exposition out;
  add_sessions(out, gateway);
  add_commands(out, totals);
  add_memory(out, gateway, totals);
  add_sources(out, gateway.federation().status(), totals);
  return out.finish();
}

}  // namespace sluice
