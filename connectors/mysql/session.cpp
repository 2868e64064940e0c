#include "connectors/mysql/session.h"

#include <fmt/format.h>

#include "connectors/driver/connecting.h"

namespace sluice {
namespace {

// These timeouts cannot be turned off.
std::int64_t seconds_or_year(std::chrono::milliseconds time) {
  return whole_seconds(time.count() == 0 ? std::chrono::days(365) : time);
}

}  // namespace

// The server's defaults are for its own applications, and may be anything.
std::vector<std::string> mysql_session_statements(const SourceConfig& config, bool is_mariadb) {
  std::vector<std::string> settings = {
      "character_set_client = utf8mb4",
      "character_set_results = utf8mb4",
      fmt::format("collation_connection = {}", is_mariadb ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin"),
      "autocommit = 1",
      fmt::format("sql_mode = 'NO_UNSIGNED_SUBTRACTION{}'",
                  config.writable ? ",STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION" : ""),
      "time_zone = '+00:00'",
      "lc_time_names = 'en_US'",
      "max_sort_length = 8192",
      "div_precision_increment = 30",
      "sql_auto_is_null = 0",
      "sql_select_limit = 18446744073709551615",
      "sql_big_selects = 1",
      fmt::format("lock_wait_timeout = {}", seconds_or_year(config.lock_timeout)),
      fmt::format("net_write_timeout = {}", seconds_or_year(config.statement_timeout)),
  };
  if (config.writable) {
    settings.push_back(fmt::format("innodb_lock_wait_timeout = {}", seconds_or_year(config.lock_timeout)));
    settings.emplace_back("completion_type = 0");
  }
  if (is_mariadb) {
    const std::chrono::duration<double> seconds = config.statement_timeout;
    settings.push_back(fmt::format("max_statement_time = {}", seconds.count()));
    settings.emplace_back("in_predicate_conversion_threshold = 0");
    settings.emplace_back("optimizer_switch = 'subquery_cache=off'");  // the cache takes 'x' for 'X'
  } else {
    settings.push_back(fmt::format("max_execution_time = {}", config.statement_timeout.count()));
    settings.emplace_back("range_optimizer_max_mem_size = 268435456");
    settings.emplace_back("information_schema_stats_expiry = 0");
  }
  return {fmt::format("SET {}", fmt::join(settings, ", ")),
          "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"};
}

}  // namespace sluice
