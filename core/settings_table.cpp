#include "core/settings_table.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <climits>
#include <limits>
#include <thread>

#include "core/settings_values.h"
#include "core/text/ascii.h"
#include "core/text/query_band.h"

namespace sluice {
namespace {

using Text = std::string_view;
using Rows = std::vector<SettingInfo>;

constexpr double kLargest = INT_MAX;
constexpr std::pair<const char*, const char*> kOtherSpellings[] = {
    {"schema", "search_path"}, {"isolation_level", "default_transaction_isolation"}};

SettingInfo flag(Text name, Text initial, Text description, unsigned traits = 0) {
  return {name, SettingKind::Bool, initial, description, traits};
}

SettingInfo integer(Text name, Text initial, double min, double max, Text unit, Text description, unsigned traits = 0) {
  return {name, SettingKind::Integer, initial, description, traits, min, max, unit};
}

SettingInfo real(Text name, Text initial, double min, double max, Text description, unsigned traits = 0) {
  return {name, SettingKind::Real, initial, description, traits, min, max};
}

SettingInfo choice(Text name, Text initial, std::vector<Text> choices, Text description, unsigned traits = 0) {
  return {name, SettingKind::Enum, initial, description, traits, 0, 0, {}, std::move(choices)};
}

SettingInfo text(Text name, Text initial, Text description, unsigned traits = 0) {
  return {name, SettingKind::String, initial, description, traits};
}

SettingInfo checked(SettingInfo::Check check, SettingInfo setting) {
  setting.check = check;
  return setting;
}

Rows pushdown_settings() {
  return {
      flag("pushdown", "on", "Send work to sources. When off, they only choose columns and do what nobody else can.",
           kShapesPlans),
      flag("filter_pushdown", "on", "Send filters to sources.", kShapesPlans),
      flag("aggregate_pushdown", "on", "Send grouping and aggregates to sources.", kShapesPlans),
      flag("join_pushdown", "on", "Send joins to sources.", kShapesPlans),
      integer("max_keys_per_query", "0", 0, kLargest, "",
              "Most keys that a dependent join sends in one source query. 0 is the source's own limit.", kShapesPlans),
      flag("mdam_scan_method", "on",
           "Enumerate the few values of an index's leading column when a filter misses it, so the index is used.",
           kShapesPlans),
      integer("mdam_no_stats_positions_threshold", "10", 0, 1000, "",
              "Most values that are enumerated for a column without statistics.", kShapesPlans),
      choice("trino_delegation", "auto", {"auto", "on", "off"},
             "Hand cross-source queries to a Trino cluster that sees their sources: when they outgrow the gateway, "
             "always, or never.",
             kShapesPlans),
      integer("trino_delegation_threshold", "8388608", 0, kLargest, "kB",
              "With trino_delegation = auto, the estimated size of the rows that a query would move through the "
              "gateway from which it is handed to Trino.",
              kShapesPlans),
      integer("fetch_rows", "10000", 1, 1 << 20, "", "Rows per round trip, where a driver asks its source for them."),
      integer("write_batch_rows", "1024", 1, 1 << 20, "", "Rows that one statement of a batched write carries."),
  };
}

Rows planning_settings() {
  return {
      flag("hash_joins", "on", "Allow hash joins.", kShapesPlans),
      flag("merge_joins", "on", "Allow merge and enhanced sort joins.", kShapesPlans),
      flag("nested_joins", "on", "Allow dependent and nested-loop joins.", kShapesPlans),
      flag("join_order_by_user", "off", "Join in the order of the FROM clause.", kShapesPlans),
      checked(check_optimization_level,
              integer("optimization_level", "3", 0, 5, "",
                      "Effort of the search for a plan: 0 (rules only), 2, 3 or 5 (exhaustive).", kShapesPlans)),
      flag("subquery_unnesting", "on", "Turn correlated subqueries into joins.", kShapesPlans),
      real("risk_premium_nj", "1.2", 1, 1000, "The cost of a dependent or nested-loop join is multiplied by this.",
           kShapesPlans),
      real("risk_premium_serial", "1.2", 1, 1000,
           "The cost of a serial plan with a large operator is multiplied by this.", kShapesPlans),
      integer("risk_premium_serial_scaleback_maxcard_threshold", "10000", 0, kLargest, "",
              "Estimated rows above which an operator is large.", kShapesPlans),
      integer("hist_missing_stats_warning_level", "4", 0, 4, "",
              "Warn of missing statistics: 0 never; 1 for columns; also for groups of them, 2 in scans, 3 in joins, 4 "
              "everywhere.",
              kShapesPlans),
      integer("hist_rowcount_requiring_stats", "50000", 0, kLargest, "",
              "Tables up to this many rows get no such warning.", kShapesPlans),
      flag("hist_use_sample_for_cardinality_estimation", "on",
           "Estimate hard predicates by trying them on a column's sampled values.", kShapesPlans),
      integer("ustat_min_rowcount_for_sample", "10000", 0, kLargest, "",
              "ANALYZE reads a table with fewer rows whole, and samples a larger one."),
      choice("robust_query_optimization", "system", {"system", "min", "high", "maximum"},
             "Sets risk_premium_nj to 1.2, 1, 2.5 or 5, and risk_premium_serial to 1.2, 1, 1.5 or 2."),
      integer("query_cache", "16384", 0, kLargest, "kB", "Size of the plan cache. 0 turns it off."),
      integer("cache_histograms_refresh_interval", "3600", -1, kLargest, "s",
              "How long a source's statistics are trusted. 0 is not at all, and -1 for ever."),
      integer("metadata_refresh_interval", "60", -1, kLargest, "s",
              "How long a source's table definitions are trusted. 0 is not at all, and -1 for ever."),
  };
}

Rows execution_settings() {
  static const std::string cores = std::to_string(std::max(1U, std::thread::hardware_concurrency()));
  return {
      integer("default_degree_of_parallelism", cores, 1, 1024, "", "Workers that a parallel plan starts from.",
              kShapesPlans),
      checked(check_worker_limit,
              integer("parallel_num_esps", "system", 0, 1024, "",
                      "Most workers that one operator may use. With system, the gateway decides.", kShapesPlans)),
      real("skew_sensitivity_threshold", "0.1", -1, 1000,
           "A join key more frequent than this times the rows per partition is handled apart. -1 is off.",
           kShapesPlans),
      integer("skew_rowcount_threshold", "1000000", 0, kLargest, "", "Input size from which skewed keys are sought.",
              kShapesPlans),
      flag("skew_explain", "off", "Show skewed join keys in plans.", kShapesPlans),
      integer("batch_rows", "2048", 1, 1 << 20, "", "Rows that operators handle at once."),
      integer("pdqpriority", "-1", -1, 100, "",
              "Percent of the memory pool that a statement is granted. -1 goes by its estimate; 0 is the least, and "
              "one thread."),
      integer("max_pdqpriority", "100", 0, 100, "", "Percent of the memory pool that pdqpriority is a share of."),
      flag("auto_query_retry_warnings", "off", "Warn when a read was retried because it had lost its source."),
      flag("partial_results", "off",
           "A source that fails gives no rows and a warning, in place of an error. Needs a role that allows it."),
      integer("result_cache_size", "262144", 0, kLargest, "kB",
              "Memory for the results that the CACHE hint keeps. 0 keeps none.", kConfigured),
  };
}

Rows limit_settings() {
  return {
      integer("statement_timeout", "0", 0, kLargest, "ms", "Cancel a statement that runs longer. 0 is no limit."),
      integer("idle_in_transaction_session_timeout", "0", 0, kLargest, "ms",
              "End a session that waits longer inside a transaction. 0 is no limit."),
      integer("idle_session_timeout", "0", 0, kLargest, "ms",
              "End a session that waits longer outside a transaction. 0 is no limit."),
      integer("query_max_memory", "0", 0, kLargest, "kB",
              "Most memory that one statement may hold. With 0, only the gateway's own limit applies."),
      integer("admission_timeout", "300000", 0, kLargest, "ms", "How long a statement may wait for its memory."),
      integer("query_max_rows", "0", 0, kLargest, "", "End a statement whose result has more rows. 0 is no limit."),
      integer("query_max_source_bytes", "0", 0, kLargest, "kB",
              "End a statement that reads more from its sources. 0 is no limit."),
      integer("query_limit_sql_process_cpu", "0", 0, kLargest, "s",
              "End a statement that uses more of the gateway's processor time. 0 is no limit."),
      integer("temp_file_limit", "16777216", -1, kLargest, "kB",
              "Most disk space for the rows of one cursor, temporary table or unread result. -1 is no limit."),
      integer("idle_source_transaction_timeout", "3600000", 0, kLargest, "ms",
              "End a session that waits longer while its transaction holds a snapshot or locks at a source. 0 is no "
              "limit."),
      integer("stalled_client_timeout", "5000", 1, kLargest, "ms",
              "When a client reads nothing for this long, the rest of its result goes to disk and sources are let go."),
  };
}

std::string check_query_band(const SettingInfo& /*setting*/, Text value, Text /*current*/) {
  return QueryBand(value).text();
}

Rows diagnosis_settings() {
  return {
      checked(check_query_band,
              text("query_band", "", "The session's labels for the command log: key=value;key=value;")),
      checked(check_query_band,
              text("transaction_query_band", "", "The labels of SET QUERY_BAND ... FOR TRANSACTION.")),
      choice("showplan", "off", {"off", "on", "debug"},
             "Keep the last query's plan for SHOW PLAN; with debug, also the planner's steps."),
      flag("noexec", "off", "Plan queries without running them."),
      flag("last0_mode", "off", "Run queries to their end, and return no rows."),
      flag("trace", "off", "Log the planner's steps and the figures of each operator and every source fetch."),
      flag("tag_source_queries", "off", "Begin the SQL for sources with a comment that has the request id and band."),
      integer("log_plan_min_duration", "1000", -1, kLargest, "ms",
              "Log the plan of a command that takes this long. With -1, only failed commands have theirs logged."),
      integer("log_retention", "2592000", 0, kLargest, "s",
              "Files of the command log are deleted once their last line is this old. With 0, only their number is "
              "limited.",
              kConfigured),
  };
}

Rows session_settings() {
  const std::vector<Text> levels = {"serializable", "repeatable read", "read committed", "read uncommitted"};
  return {
      checked(check_application_name,
              text("application_name", "", "The client's name, for the command log.", kReported)),
      checked(check_name_list, text("search_path", "\"$user\", public",
                                    "Schemas in which bare names are sought. Until it is set, all are searched.",
                                    kShapesPlans | kList | kQuotedList)),
      choice("client_min_messages", "notice",
             {"debug5", "debug4", "debug3", "debug2", "debug1", "log", "notice", "warning", "error"},
             "Least severe messages that the client gets."),
      choice("default_transaction_isolation", "read committed", levels, "Isolation level of new transactions."),
      choice("isolation_level_for_updates", "read committed", levels,
             "Isolation level of writes; read uncommitted forbids them. Until it is set, it follows isolation_level."),
      flag("default_transaction_read_only", "off", "Whether new transactions are read-only.", kReported),
      flag("default_transaction_deferrable", "off", "Whether new transactions are deferrable."),
      choice("transaction_isolation", "read committed", levels, "Isolation level of this transaction.", kNotReset),
      flag("transaction_read_only", "off", "Whether this transaction is read-only.", kNotReset),
      flag("transaction_deferrable", "off", "Whether this transaction is deferrable.", kNotReset),
      flag("row_security", "on", "When off, a query that a row policy would filter is an error.", kShapesPlans),
      text("session_authorization", "", "The user. It cannot be set to another.", kReported | kNotReset),
      text("role", "none", "The role whose rights the session has. With none, it is the user.",
           kNotReset | kShapesPlans),
  };
}

Rows format_settings() {
  return {
      checked(check_client_encoding, text("client_encoding", "UTF8", "The client's character set.", kReported)),
      checked(check_time_zone,
              text("TimeZone", "UTC", "Time zone in which timestamps are read and shown.", kReported | kShapesPlans)),
      checked(check_date_style, text("DateStyle", "ISO, MDY", "Format of dates, and the order of their fields.",
                                     kReported | kShapesPlans | kList)),
      choice("IntervalStyle", "postgres", {"postgres", "postgres_verbose", "sql_standard", "iso_8601"},
             "Format of intervals.", kReported | kShapesPlans),
      integer("extra_float_digits", "1", -15, 3, "", "Above 0, floats are shown exactly; otherwise they are rounded.",
              kShapesPlans),
      choice("bytea_output", "hex", {"escape", "hex"}, "Format of binary strings.", kShapesPlans),
      choice("xmloption", "content", {"content", "document"}, "Whether text that becomes xml must be a whole document.",
             kShapesPlans),
      choice("xmlbinary", "base64", {"base64", "hex"}, "Format of binary strings in XML.", kShapesPlans),
      checked(check_locale, text("lc_messages", "C.UTF-8", "Language of messages: C or English.")),
      checked(check_locale, text("lc_monetary", "C.UTF-8", "Locale of amounts: C.")),
      checked(check_locale, text("lc_numeric", "C.UTF-8", "Locale of numbers: C.")),
      checked(check_locale, text("lc_time", "C.UTF-8", "Locale of dates: C or English.")),
      flag("standard_conforming_strings", "on", "A backslash in '...' is itself.", kReported | kDefaultOnly),
      flag("array_nulls", "on", "NULL in an array's text is a null element.", kDefaultOnly),
      flag("transform_null_equals", "off", "Whether = NULL means IS NULL.", kDefaultOnly),
      flag("quote_all_identifiers", "off", "Whether printed SQL quotes every name.", kDefaultOnly),
      text("timezone_abbreviations", "Default", "The set of time zone abbreviations.", kDefaultOnly),
  };
}

Rows fixed_settings() {
  return {
      text("server_version", "15.0", "The PostgreSQL version that Sluice answers as.", kFixed | kReported),
      integer("server_version_num", "150000", 150000, 150000, "", "That version as a number.", kFixed),
      text("server_encoding", "UTF8", "The character set of all text.", kFixed | kReported),
      text("lc_collate", "C.UTF-8", "The default order of text.", kFixed),
      text("lc_ctype", "C.UTF-8", "The default classes and cases of characters.", kFixed),
      flag("integer_datetimes", "on", "Times are whole microseconds.", kFixed | kReported),
      flag("in_hot_standby", "off", "Whether this is a standby server.", kFixed | kReported),
      flag("is_superuser", "off", "Whether the user is an admin.", kFixed | kReported | kNotReset),
      flag("ssl", "off", "Whether the gateway offers TLS.", kFixed),
      integer("port", "5433", 0, 65535, "", "The port on which the gateway listens.", kFixed),
      integer("max_connections", "10000", 1, kLargest, "", "Most clients at once.", kFixed),
      integer("max_identifier_length", "63", 63, 63, "", "Most bytes in a name.", kFixed),
      integer("max_index_keys", "32", 32, 32, "", "Most columns in an index.", kFixed),
      integer("max_function_args", "100", 100, 100, "", "Most arguments of a function.", kFixed),
      integer("max_prepared_transactions", "0", 0, 0, "", "Most transactions in two-phase commit.", kFixed),
      integer("block_size", "8192", 8192, 8192, "", "Bytes in a page, as pg_class counts them.", kFixed),
      choice("password_encryption", "scram-sha-256", {"scram-sha-256"}, "How passwords are checked.", kFixed),
  };
}

// Drivers, pools and pg_dump set these unasked. None of them can change an answer.
Rows ignored_settings() {
  constexpr Text kIgnored = "Accepted for the sake of PostgreSQL's clients.";
  return {
      integer("work_mem", "4096", 64, kLargest, "kB", kIgnored),
      integer("maintenance_work_mem", "65536", 1024, kLargest, "kB", kIgnored),
      integer("lock_timeout", "0", 0, kLargest, "ms", kIgnored),
      integer("tcp_keepalives_idle", "0", 0, kLargest, "s", kIgnored),
      integer("tcp_keepalives_interval", "0", 0, kLargest, "s", kIgnored),
      integer("tcp_keepalives_count", "0", 0, kLargest, "", kIgnored),
      integer("max_parallel_workers_per_gather", "2", 0, 1024, "", kIgnored),
      choice("synchronous_commit", "on", {"local", "remote_write", "remote_apply", "on", "off"}, kIgnored),
      choice("backslash_quote", "safe_encoding", {"safe_encoding", "on", "off"}, kIgnored),
      text("default_tablespace", "", kIgnored),
      text("default_table_access_method", "heap", kIgnored),
      flag("check_function_bodies", "on", kIgnored),
      flag("escape_string_warning", "on", kIgnored),
      flag("synchronize_seqscans", "on", kIgnored),
      real("hash_mem_multiplier", "2", 1, 1000, kIgnored),
      integer("temp_buffers", "1024", 100, 1'073'741'823, "8kB", kIgnored),
      integer("max_parallel_workers", "8", 0, 1024, "", kIgnored),
  };
}

// Scripts that were tuned for PostgreSQL set these. They steer neither Sluice's planner nor a source's.
Rows postgres_planner_settings() {
  constexpr Text kIgnored = "Accepted, and without effect.";
  constexpr double kAnyCost = std::numeric_limits<double>::max();
  Rows rows = {
      choice("constraint_exclusion", "partition", {"partition", "on", "off"}, kIgnored),
      choice("plan_cache_mode", "auto", {"auto", "force_generic_plan", "force_custom_plan"}, kIgnored),
      choice("force_parallel_mode", "off", {"off", "on", "regress"}, kIgnored),
      integer("default_statistics_target", "100", 1, 10'000, "", kIgnored),
      integer("effective_cache_size", "524288", 1, kLargest, "8kB", kIgnored),
      integer("min_parallel_index_scan_size", "64", 0, 715'827'882, "8kB", kIgnored),
      integer("min_parallel_table_scan_size", "1024", 0, 715'827'882, "8kB", kIgnored),
      integer("from_collapse_limit", "8", 1, kLargest, "", kIgnored),
      integer("join_collapse_limit", "8", 1, kLargest, "", kIgnored),
      integer("geqo_effort", "5", 1, 10, "", kIgnored),
      integer("geqo_generations", "0", 0, kLargest, "", kIgnored),
      integer("geqo_pool_size", "0", 0, kLargest, "", kIgnored),
      integer("geqo_threshold", "12", 2, kLargest, "", kIgnored),
      real("geqo_seed", "0", 0, 1, kIgnored),
      real("geqo_selection_bias", "2", 1.5, 2, kIgnored),
      real("cursor_tuple_fraction", "0.1", 0, 1, kIgnored),
      real("recursive_worktable_factor", "10", 0.001, 1e6, kIgnored),
      real("cpu_index_tuple_cost", "0.005", 0, kAnyCost, kIgnored),
      real("cpu_operator_cost", "0.0025", 0, kAnyCost, kIgnored),
      real("cpu_tuple_cost", "0.01", 0, kAnyCost, kIgnored),
      real("parallel_setup_cost", "1000", 0, kAnyCost, kIgnored),
      real("parallel_tuple_cost", "0.1", 0, kAnyCost, kIgnored),
      real("random_page_cost", "4", 0, kAnyCost, kIgnored),
      real("seq_page_cost", "1", 0, kAnyCost, kIgnored),
      real("jit_above_cost", "100000", -1, kAnyCost, kIgnored),
      real("jit_inline_above_cost", "500000", -1, kAnyCost, kIgnored),
      real("jit_optimize_above_cost", "500000", -1, kAnyCost, kIgnored),
  };
  for (const Text name :
       {"enable_async_append", "enable_bitmapscan", "enable_gathermerge", "enable_hashagg", "enable_hashjoin",
        "enable_incremental_sort", "enable_indexonlyscan", "enable_indexscan", "enable_material", "enable_memoize",
        "enable_mergejoin", "enable_nestloop", "enable_parallel_append", "enable_parallel_hash",
        "enable_partition_pruning", "enable_seqscan", "enable_sort", "enable_tidscan", "geqo"}) {
    rows.push_back(flag(name, "on", kIgnored));
  }
  for (const Text name : {"enable_partitionwise_aggregate", "enable_partitionwise_join", "jit"})
    rows.push_back(flag(name, "off", kIgnored));
  return rows;
}

Rows make_table() {
  const std::pair<Text, Rows> categories[] = {
      {"Pushdown", pushdown_settings()},      {"Planning", planning_settings()},
      {"Execution", execution_settings()},    {"Limits", limit_settings()},
      {"Session", session_settings()},        {"Diagnosis", diagnosis_settings()},
      {"Formats", format_settings()},         {"Fixed", fixed_settings()},
      {"Without effect", ignored_settings()}, {"PostgreSQL's planner", postgres_planner_settings()},
  };
  Rows table;
  for (const auto& [category, rows] : categories) {
    for (const SettingInfo& row : rows) table.emplace_back(row).category = category;
  }
  return table;
}

}  // namespace

std::span<const SettingInfo> all_settings() {
  static const Rows table = make_table();
  return table;
}

const SettingInfo* find_setting(std::string_view name) {
  static const auto by_name = [] {
    absl::flat_hash_map<std::string, const SettingInfo*> index;
    for (const SettingInfo& setting : all_settings()) index[ascii_lower(setting.name)] = &setting;
    for (const auto& [alias, setting] : kOtherSpellings) {
      const SettingInfo* known = index.at(setting);
      index[alias] = known;
    }
    return index;
  }();
  const absl::string_view key(name.data(), name.size());
  auto found = by_name.find(key);
  if (found == by_name.end()) found = by_name.find(absl::AsciiStrToLower(key));
  return found == by_name.end() ? nullptr : found->second;
}

std::string_view name_of(SettingKind kind) {
  constexpr Text kNames[] = {"bool", "integer", "real", "enum", "string"};
  return kNames[static_cast<std::size_t>(kind)];
}

SqlError unknown_setting(std::string_view name) {
  return {SqlState::UndefinedObject, "unrecognized configuration parameter {}", quoted(name)};
}

}  // namespace sluice
