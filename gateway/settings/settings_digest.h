#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>

#include "core/eval_context.h"
#include "core/settings.h"

namespace sluice {

// What nearly every statement needs of the settings, looked up once.
struct SettingsDigest {
  explicit SettingsDigest(Settings all);

  Settings settings;
  EvalContext formats;
  std::string application;
  std::chrono::milliseconds statement_timeout;
  std::size_t max_disk;
  std::size_t plan_cache_bytes;
  bool holds_snapshots;  // REPEATABLE READ or above

  std::string band;  // the transaction's and the session's
  bool keeps_plan;   // showplan
  bool debugs_planner;
  bool traces;
  bool plans_only;  // noexec
  bool drops_rows;  // last0_mode
  bool allows_partial;
  bool warns_of_retries;
  bool tags_source_queries;
  bool sets_refresh_intervals;
  std::size_t fetch_rows;
  std::optional<std::chrono::milliseconds> log_plan_from;
};

}  // namespace sluice
