#include "core/time/calendar.h"
#include "gateway/cache/result_cache.h"
#include "gateway/diagnostics/views.h"
#include "gateway/matviews/materialized_views.h"
#include "gateway/session/session.h"

namespace sluice {
namespace {

// In the text that the type interval reads.
std::string as_interval(std::int64_t microseconds) { return fmt::format("{} microseconds", microseconds); }

// clang-format off
void add_view(SystemRows& rows, const MaterializedViewStatus& status, const User& user) {
  const Table& view = *status.view;
  rows.add({{"schema_name", view.schema}, {"view_name", view.name}, {"owner", null_if_empty(status.owner)},
            {"populated", status.as_of.has_value()}, {"last_refresh", status.as_of}, {"refreshing", status.refreshing},
            {"next_refresh", status.next_refresh}, {"refreshes", status.refreshes}, {"failures", status.failures},
            {"last_failure", status.failed_at}});
  if (status.interval.count() > 0) rows.set({{"refresh_interval", as_interval(status.interval.count())}});
  if (status.as_of) {
    rows.set({{"age", as_interval(current_timestamp() - *status.as_of)},
              {"refresh_ms", in_milliseconds(status.refresh_time)}});
  }
  if (status.as_of && user.reads_freely(view)) rows.set({{"rows", status.rows}, {"bytes", status.bytes}});
  if (status.error) rows.set({{"sqlstate", code_of(status.error->state())}});
  // The message can name the tables behind the view, and quote their values.
  if (status.error && user.owns(status.owner)) rows.set({{"error", status.error->what()}});
}

void list_plan_cache(SystemRows& rows, const Request& reader) {
  std::optional<SessionPlans::Status> status = reader.session().plans().own_status();
  if (!status) {
    if (!reader.user().admin) return;
    const CommandTotals totals = reader.gateway().history().totals();
    status = {reader.gateway().plan_cache().status(), totals.plans_reused, totals.plans_made};
  }
  const PlanCache::Status& cache = status->cache;
  rows.add({{"shapes", cache.shapes}, {"bytes", cache.bytes}, {"capacity", cache.capacity},
            {"hits", status->hits}, {"misses", status->misses}, {"evictions", cache.evictions}});
}

void list_result_cache(SystemRows& rows, const Request& reader) {
  if (!reader.user().admin) return;
  const ResultCache::Status cache = reader.gateway().result_cache().status();
  rows.add({{"entries", cache.entries}, {"bytes", cache.bytes}, {"capacity", cache.capacity}, {"hits", cache.hits},
            {"misses", cache.misses}, {"evictions", cache.evictions}});
}
// clang-format on

void list_views(SystemRows& rows, const Request& reader) {
  for (const MaterializedViewStatus& status : reader.gateway().materialized_views().status()) {
    if (reader.user().sees(*status.view)) add_view(rows, status, reader.user());
  }
}

}  // namespace

void add_cache_views(SystemTables& tables) {
  tables.define("matviews",
                "schema_name name, view_name name, owner name, populated bool, rows int8, bytes int8, "
                "last_refresh timestamptz, age interval, refresh_ms float8, refresh_interval interval, "
                "next_refresh timestamptz, refreshing bool, refreshes int8, failures int8, last_failure timestamptz, "
                "sqlstate text, error text",
                for_request(list_views));
  tables.define("plan_cache", "shapes int8, bytes int8, capacity int8, hits int8, misses int8, evictions int8",
                for_request(list_plan_cache));
  tables.define("result_cache", "entries int8, bytes int8, capacity int8, hits int8, misses int8, evictions int8",
                for_request(list_result_cache));
}

}  // namespace sluice
