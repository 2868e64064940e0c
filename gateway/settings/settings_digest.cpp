#include "gateway/settings/settings_digest.h"

#include <cstdint>
#include <utility>

#include "core/text/query_band.h"
#include "core/time/time_zone.h"

namespace sluice {
namespace {

EvalContext formats_of(const Settings& settings) {
  EvalContext formats;
  if (const std::string& zone = settings.text("timezone"); zone != "UTC") formats.time_zone = TimeZone::find(zone);
  const std::string& dates = settings.text("datestyle");
  if (dates.starts_with("Postgres")) formats.date_style = DateStyle::Postgres;
  if (dates.starts_with("SQL")) formats.date_style = DateStyle::Sql;
  if (dates.starts_with("German")) formats.date_style = DateStyle::German;
  if (dates.ends_with("DMY")) formats.date_order = DateOrder::Dmy;
  if (dates.ends_with("YMD")) formats.date_order = DateOrder::Ymd;
  formats.interval_style = static_cast<IntervalStyle>(settings.integer("intervalstyle"));
  formats.bytea_as_escapes = settings.text("bytea_output") == "escape";
  formats.extra_float_digits = static_cast<int>(settings.integer("extra_float_digits"));
  formats.xml_is_document = settings.text("xmloption") == "document";
  formats.xml_binary_as_hex = settings.text("xmlbinary") == "hex";
  return formats;
}

std::size_t in_bytes(std::int64_t kilobytes) {
  return kilobytes < 0 ? SIZE_MAX : static_cast<std::size_t>(kilobytes) << 10U;
}

}  // namespace

SettingsDigest::SettingsDigest(Settings all)
    : settings(std::move(all)),
      formats(formats_of(settings)),
      application(settings.text("application_name")),
      statement_timeout(settings.integer("statement_timeout")),
      max_disk(in_bytes(settings.integer("temp_file_limit"))),
      plan_cache_bytes(in_bytes(settings.integer("query_cache"))),
      holds_snapshots(!settings.text("transaction_isolation").starts_with("read")),
      band(combined_band(settings.text("transaction_query_band"), settings.text("query_band"))),
      keeps_plan(settings.text("showplan") != "off"),
      debugs_planner(settings.text("showplan") == "debug"),
      traces(settings.flag("trace")),
      plans_only(settings.flag("noexec")),
      drops_rows(settings.flag("last0_mode")),
      allows_partial(settings.flag("partial_results")),
      warns_of_retries(settings.flag("auto_query_retry_warnings")),
      tags_source_queries(settings.flag("tag_source_queries")),
      sets_refresh_intervals(settings.is_set("metadata_refresh_interval") ||
                             settings.is_set("cache_histograms_refresh_interval")),
      fetch_rows(static_cast<std::size_t>(settings.integer("fetch_rows"))) {
  if (const std::int64_t least = settings.integer("log_plan_min_duration"); least >= 0) log_plan_from.emplace(least);
}

}  // namespace sluice
