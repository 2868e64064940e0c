#include "gateway/diagnostics/diagnosis.h"

#include <algorithm>

#include "executor/execution.h"
#include "gateway/diagnostics/plan_review.h"
#include "gateway/diagnostics/visibility.h"
#include "gateway/log/logged_commands.h"
#include "gateway/session/session.h"

namespace sluice {
namespace {

constexpr std::uint64_t kManyRows = 1000;

struct Conclusion {
  std::string subject;
  std::string cause;
  std::string advice;
};

std::string estimate_text(const PlanReview::Misestimate& miss) {
  return fmt::format("{} {:.0f} rows and got {:.0f}", miss.guessed ? "guessed" : "expected", miss.estimated,
                     miss.actual);
}

class Diagnosis {
 public:
  explicit Diagnosis(const CommandFacts& command)
      : command_(command), total_(in_milliseconds(command.elapsed.value_or(Clock::now() - command.started))) {
    if (command.execution != nullptr) {
      review_ = review_plan(*command.plan, command.execution->profile(), /*complete=*/false);
    } else if (command.review) {
      review_ = *command.review;
    }
    divide_time();
  }

  std::vector<Finding> findings() const {
    const Conclusion verdict = judge();
    std::vector<Finding> findings = {{"cause", verdict.subject, total_, verdict.cause},
                                     {"advice", verdict.subject, std::nullopt, verdict.advice}};
    if (!command_.elapsed) findings.push_back({"state", "running", std::nullopt, "The figures are those so far."});
    if (command_.failure) findings.push_back({"state", "failed", std::nullopt, command_.failure->sqlstate});
    for (const Share& share : shares_) {
      findings.push_back(
          {"time", share.subject, share.ms, fmt::format("{:.0f}%", 100 * share.ms / std::max(total_, 1e-6))});
    }
    if (const auto& miss = review_.worst_estimate) {
      findings.push_back({"misestimate", miss->node, std::nullopt, estimate_text(*miss)});
    }
    for (const PlanReview::LocalWork& work : review_.not_pushed) {
      findings.push_back({"not pushed", work.node, std::nullopt,
                          fmt::format("{} ({} rows in, {} out)", work.reason, work.rows_in, work.rows_out)});
    }
    for (const std::string& warning : review_.warnings)
      findings.push_back({"warning", "statistics", std::nullopt, warning});
    for (const auto& [source, advice] : review_.index_advice) {
      for (const IndexAdvice& one : advice) findings.push_back({"index", "source " + source, std::nullopt, one.text()});
    }
    return findings;
  }

 private:
  enum class Place : std::uint8_t { Queue, Planning, Source, Gateway, Client };
  struct Share {
    Place place;
    std::string subject;
    double ms;
  };

  // Without a review of the plan, a source's time is that of its queries.
  std::map<std::string, double> source_times() const {
    std::map<std::string, double> times = review_.source_wait_ms;
    if (!times.empty()) return times;
    for (const SourceQueryFacts& query : command_.source_queries) {
      times[query.source] += in_milliseconds(query.elapsed.value_or(Clock::now() - query.started));
    }
    return times;
  }

  // The shares add up to the total: sources that worked at the same time divide that time among them.
  void divide_time() {
    const CommandFigures& figures = command_.figures;
    double left = total_;
    const auto add = [&](Place place, std::string subject, double ms) {
      shares_.push_back({place, std::move(subject), std::min(ms, left)});
      left -= shares_.back().ms;
    };
    add(Place::Queue, "queue", in_milliseconds(figures.queued));
    add(Place::Planning, "planning", in_milliseconds(figures.planning));
    const std::map<std::string, double> sources = source_times();
    double waited = 0;
    for (const auto& source : sources) waited += source.second;
    const double executing = command_.elapsed ? in_milliseconds(figures.executing) : total_;
    for (const auto& [name, ms] : sources) {
      add(Place::Source, "source " + name, waited > executing ? ms * executing / waited : ms);
    }
    add(Place::Client, "client", in_milliseconds(figures.client));
    add(Place::Gateway, command_.is_censored ? "execution" : "gateway", left);
  }

  Conclusion judge() const {
    if (command_.figures.cached_result && command_.figures.queued > command_.figures.client) {
      return {"cache", "The result came from the cache, or from a run of the same query that was under way.",
              "Diagnose the request that ran it: sys.commands has it under the same fingerprint."};
    }
    const Share& largest = *std::max_element(shares_.begin(), shares_.end(),
                                             [](const Share& one, const Share& other) { return one.ms < other.ms; });
    switch (largest.place) {
      case Place::Client:
        return {"client", "Most of the time went to waiting for the client to take its rows.",
                "Ask for fewer rows or columns, fetch in larger pieces, or look at the client and its network."};
      case Place::Queue:
        return {
            "queue", "Most of the time went to waiting for memory or for a connection to a source.",
            "See sys.grants and sys.sources for what is in use; raise memory_limit or the source's max_connections."};
      case Place::Planning:
        return {"planning", "Most of the time went to planning.",
                "Prepare the statement, lower optimization_level, or give a JOIN_ORDER hint."};
      default: break;
    }
    if (const std::optional<Conclusion> index = judge_index(largest, /*existing=*/true)) return *index;
    return judge_plan().value_or(judge_work(largest));
  }

  // A source that is only handing over rows is faster than this.
  bool was_busy_sending(const Share& source) const {
    constexpr double kRowsPerMillisecond = 100;
    return static_cast<double>(review_.rows_fetched) > source.ms * kRowsPerMillisecond;
  }

  // With `existing`, only an index that the source has and cannot use, which is a surer cause than any estimate.
  std::optional<Conclusion> judge_index(const Share& largest, bool existing) const {
    for (const auto& [source, advice] : review_.index_advice) {
      if (largest.subject != "source " + source || was_busy_sending(largest)) continue;
      for (const IndexAdvice& one : advice) {
        if (!existing || !one.index.empty()) return Conclusion{largest.subject, one.text() + ".", one.remedy()};
      }
    }
    return std::nullopt;
  }

  // A fault of the plan that explains the time, if there is one.
  std::optional<Conclusion> judge_plan() const {
    if (command_.figures.replanned && !command_.is_censored) {
      return Conclusion{"statistics", "A table had far more rows than its statistics say, and the query started over.",
                        "Run ANALYZE on the table that the warning names, or call sys.set_table_stats."};
    }
    for (const PlanReview::LocalWork& work : review_.not_pushed) {
      const bool discards_most =
          work.rows_in >= kManyRows && work.rows_in >= 2 * work.rows_out && 2 * work.rows_in >= review_.rows_fetched;
      if (!discards_most || work.by_cost) continue;
      return Conclusion{
          "pushdown",
          fmt::format("{} took {} rows to give {}. {}", work.node, work.rows_in, work.rows_out, work.reason),
          "Rewrite that expression with what sys.capabilities lists, add a filter that the source can run, "
          "or map the function in the source's capability file."};
    }
    // Expecting too many rows does harm only by making a join fetch more than it needs.
    if (const auto& miss = review_.worst_estimate; miss && (miss->actual > miss->estimated || review_.has_join)) {
      const std::string cause = fmt::format("{} {}.", miss->node, estimate_text(*miss));
      if (miss->source.empty()) {
        return Conclusion{"estimate", cause,
                          "If the join order or method is wrong, give a JOIN_ORDER, MAKEDEP or MAKENOTDEP hint."};
      }
      return Conclusion{
          "statistics", cause,
          fmt::format("Run ANALYZE on the tables of {} that it reads, or call sys.set_table_stats.", miss->source)};
    }
    if (review_.spilled_bytes == 0) return std::nullopt;
    return Conclusion{"memory",
                      fmt::format("{} kB did not fit in memory and went to disk.", review_.spilled_bytes >> 10U),
                      "Raise pdqpriority or query_max_memory, or memory_limit in the configuration."};
  }

  Conclusion judge_work(const Share& largest) const {
    if (command_.is_censored) {
      return {largest.subject, "Most of the time went to running the query, at its sources or in the gateway.",
              "It reads rows or tables that are hidden from you. Ask an admin to diagnose this request."};
    }
    if (largest.place == Place::Gateway) {
      return {"gateway", "Most of the time went to work in the gateway.",
              "EXPLAIN ANALYZE shows each operator's time."};
    }
    if (was_busy_sending(largest)) {
      return {largest.subject, fmt::format("Most of the time went to fetching {} rows.", review_.rows_fetched),
              "Filter or aggregate sooner, or let a join send its keys with a MAKEDEP hint."};
    }
    if (const std::optional<Conclusion> index = judge_index(largest, /*existing=*/false)) return *index;
    return {largest.subject, "Most of the time went to waiting for the source, which sent few rows.",
            "Explain the SQL in sys.source_commands at the source: it may lack an index, or have waited for a lock."};
  }

  const CommandFacts& command_;
  const double total_;
  PlanReview review_;
  std::vector<Share> shares_;
};

std::vector<Finding> findings_in_memory(const Request& reader, std::optional<std::int64_t> id) {
  std::vector<Finding> findings;
  const auto traces = reader.gateway().history().all();
  for (auto trace = traces.rbegin(); trace != traces.rend() && findings.empty(); ++trace) {
    (*trace)->read([&](const CommandFacts& command) {
      const bool wanted = id ? command.id == static_cast<std::uint64_t>(*id)
                             : command.session == reader.connection().backend_pid && command.elapsed.has_value();
      if (wanted) with_visible_facts(reader.user(), command, [&](const auto& seen) { findings = diagnose(seen); });
    });
  }
  return findings;
}

std::vector<Finding> findings_in_log(const Request& reader, std::uint64_t id) {
  const std::unique_ptr<LogLines> lines = reader.gateway().log().lines();
  if (!lines) return {};
  std::optional<LoggedCommand> command = LoggedCommands(std::move(*lines), {.source_queries = true, .request = id})
                                             .previous(*reader.evaluation().cancellation);
  if (!command || !may_see(reader.user(), command->facts.user)) return {};
  if (!command->findings.empty() && may_see_inside(reader.user(), command->facts)) return command->findings;
  if (!command->facts.elapsed) return {{"state", "unfinished", std::nullopt, "The gateway stopped before it ended."}};
  std::erase_if(command->facts.source_queries, [](const SourceQueryFacts& query) { return !query.elapsed; });
  std::vector<Finding> findings;
  with_visible_facts(reader.user(), command->facts, [&](const auto& seen) { findings = diagnose(seen); });
  return findings;
}

}  // namespace

std::vector<Finding> diagnose(const CommandFacts& command) { return Diagnosis(command).findings(); }

std::vector<Finding> diagnose_request(const Request& reader, std::optional<std::int64_t> id) {
  std::vector<Finding> findings = findings_in_memory(reader, id);
  if (findings.empty() && id) findings = findings_in_log(reader, static_cast<std::uint64_t>(*id));
  if (!findings.empty()) return findings;
  throw SqlError(SqlState::UndefinedObject, "no such request is known")
      .with_hint("sys.commands lists the requests that are kept.");
}

}  // namespace sluice
