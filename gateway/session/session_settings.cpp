#include "gateway/session/session_settings.h"

#include <cstdint>

#include "core/settings_table.h"
#include "core/text/identifier.h"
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

// The settings with which the next transaction starts.
std::shared_ptr<const SettingsDigest> with_default_modes(Settings settings) {
  for (const std::string mode : {"transaction_isolation", "transaction_read_only", "transaction_deferrable"}) {
    const std::string wanted = settings.text("default_" + mode);
    if (settings.text(mode) != wanted) settings = settings.with(mode, wanted);
  }
  return std::make_shared<const SettingsDigest>(std::move(settings));
}

}  // namespace

SettingsDigest::SettingsDigest(Settings all)
    : settings(std::move(all)),
      formats(formats_of(settings)),
      application(settings.text("application_name")),
      statement_timeout(settings.integer("statement_timeout")),

      max_disk(in_bytes(settings.integer("temp_file_limit"))),
      uses_plan_cache(settings.integer("query_cache") > 0),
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

SessionSettings::SessionSettings(const Settings& initial, std::shared_ptr<const SettingsPolicy> policy)
    : initial_(initial),
      policy_(std::move(policy)),
      state_{with_default_modes(initial), std::nullopt},
      committed_(state_.current) {}

std::shared_ptr<const SettingsDigest> SessionSettings::current() const {
  const std::lock_guard lock(mutex_);
  return state_.current;
}

void SessionSettings::check_identity(std::string_view name, std::string_view value) const {
  const SettingInfo* setting = find_setting(name);
  if (setting == nullptr || setting->name != "session_authorization" || value == initial_.text(setting->name)) return;
  throw unsupported("SET SESSION AUTHORIZATION to another user").with_hint("Use SET ROLE.");
}

void SessionSettings::change(std::string_view name, std::optional<std::string_view> value, bool local) {
  if (value) check_identity(name, *value);
  const std::lock_guard lock(mutex_);
  const Settings before = state_.current->settings;
  const Settings after = value ? policy_->changed(before, name, *value) : policy_->reset(before, name, initial_);
  if (local && !state_.after_commit) state_.after_commit = before;
  if (!local && state_.after_commit) {
    state_.after_commit = policy_->settle(*state_.after_commit, state_.after_commit->with_value_of(name, after));
  }
  state_.current = std::make_shared<const SettingsDigest>(after);
}

void SessionSettings::reset_all() {
  const std::lock_guard lock(mutex_);
  if (state_.after_commit) state_.after_commit = state_.after_commit->with_values_of(initial_);
  state_.current = std::make_shared<const SettingsDigest>(state_.current->settings.with_values_of(initial_));
}

SessionSettings::State SessionSettings::state() const {
  const std::lock_guard lock(mutex_);
  return state_;
}

void SessionSettings::restore(State state) {
  const std::lock_guard lock(mutex_);
  state_ = std::move(state);
}

void SessionSettings::end_transaction(bool commit) {
  const std::lock_guard lock(mutex_);
  if (state_.current == committed_) return;
  if (commit) committed_ = with_default_modes(state_.after_commit.value_or(state_.current->settings));
  state_ = {committed_, std::nullopt};
}

std::string join_setting_values(std::string_view name, std::span<const std::string> values) {
  const SettingInfo* setting = find_setting(name);
  if (values.size() > 1 && (setting == nullptr || !setting->has(kList))) {
    throw SqlError(SqlState::InvalidParameterValue, "SET {} takes only one argument", name);
  }
  std::string text;
  for (const std::string& value : values) {
    if (&value != values.data()) text += ", ";
    text += setting != nullptr && setting->has(kQuotedList) ? quote_identifier(value) : value;
  }
  return text;
}

}  // namespace sluice
