#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "executor/execution.h"
#include "gateway/session/prepared_statement.h"

namespace sluice {

struct PlanReport;

// A query on its way: planned, granted its connections, and read as far as its first rows.
class QueryRun : public RowStream {
 public:
  struct Options {
    bool as_text = false;  // the rows are only printed
    bool timed = false;    // for EXPLAIN ANALYZE
    bool plan_only = false;
    // False when the gateway needs the rows: all of them and fresh, whatever settings and hints say.
    bool for_client = true;
  };
  // A query with the values of its parameters, lifted literals included.
  struct Bound {
    std::shared_ptr<const CachedQuery> query;
    std::vector<Value> parameters;
  };
  // Binds under the request's view of the catalog. It is called again when a source turns out to have changed.
  using Binder = std::function<Bound()>;

  QueryRun(std::shared_ptr<Request> request, const Binder& bind, Options options);
  ~QueryRun() override;
  QueryRun(const QueryRun&) = delete;
  QueryRun& operator=(const QueryRun&) = delete;

  std::optional<Batch> next() override;

  const Bound& bound() const { return bound_; }
  const PhysicalPlan& plan() const { return *plan_; }
  const RunProfile& profile() const { return profile_; }  // of a timed run that has ended

 private:
  struct Attempts;
  struct ReadAhead;

  void attempt(const Binder& bind, Attempts& attempts);
  bool may_try_again(const SqlError& error, Attempts& attempts);
  bool may_plan_again(const StalePlan& stale, Attempts& attempts);
  bool consult_cache(Attempts& attempts);
  void make_plan(const Attempts& attempts);
  void begin_report();
  void start();
  void read_ahead(Attempts& attempts);
  std::optional<Batch> execute();
  Secrecy secrecy() const;
  [[noreturn]] void fail(const SqlError& error);
  void stop(bool complete = false);
  void offer_plan_to_log();

  std::shared_ptr<Request> request_;
  Options options_;
  Bound bound_;
  std::shared_ptr<const PhysicalPlan> plan_;
  std::optional<MemoryGrant> memory_;
  std::unique_ptr<SourceAccess> access_;
  std::optional<Execution> execution_;
  std::optional<Batch> first_;
  std::unique_ptr<ReadAhead> ahead_;
  RunProfile profile_;
  std::shared_ptr<PlanReport> report_;  // under showplan or trace
};

QueryRun::Binder binder_of(PreparedStatement& statement, std::span<const Value> parameters, Request& request);

}  // namespace sluice
