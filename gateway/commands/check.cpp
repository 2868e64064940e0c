#include <absl/strings/str_join.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <set>

#include "catalog/login_config.h"
#include "catalog/partition_config.h"
#include "catalog/partitioning.h"
#include "gateway/commands/commands.h"
#include "gateway/gateway.h"
#include "gateway/model/definitions.h"
#include "gateway/model/model_views.h"
#include "pushdown/probe.h"

namespace sluice {
namespace {

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

// Nothing is known of the tables of a source that is down.
bool may_name_something(const RelationName& pattern, const Catalog& catalog) {
  return std::any_of(catalog.schemas().begin(), catalog.schemas().end(), [&](const auto& schema) {
    const bool takes_any_table = pattern.name == kEveryName;
    return (pattern.schema == kEveryName || pattern.schema == schema->name) &&
           (takes_any_table || !schema->load_error.empty() || schema->tables.contains(pattern.name));
  });
}

// A slip of the pen in a grant shows nowhere else.
void warn_of_idle_grants(const Model& model, const Catalog& catalog) {
  std::set<std::string> warnings;
  for (const auto& [role, holdings] : model.holdings) {
    for (const Grant& grant : holdings.grants) {
      if (grant.on.name.empty() || may_name_something(grant.on, catalog)) continue;
      warnings.insert(fmt::format("the grant on {} to {} matches no table", grant.on.dotted(), role));
    }
  }
  for (const std::string& warning : warnings) fmt::print("warning: {}\n", warning);
}

void print_source(const SourceStatus& source) {
  fmt::print("{}: {}\n", source.name, source.url);
  if (source.state != "up") {
    fmt::print("  {}: {}\n", source.state, source.error.empty() ? "it has not answered" : source.error);
    return;
  }
  fmt::print("  up: {} {}, {:.1f} ms away\n", source.dialect, source.version, source.round_trip_ms);
  fmt::print("  {}, {} with statistics, in: {}\n", counted(source.tables, "table"), source.tables_with_statistics,
             absl::StrJoin(source.schemas, ", "));
  for (const std::string& warning : source.warnings) fmt::print("  warning: {}\n", warning);
}

// Whether the source computes all that its capabilities promise as PostgreSQL does.
bool probe_source(Federation& federation, const std::string& name, Cancellation& cancellation) {
  const auto catalog = federation.catalog(cancellation);
  const auto schema = std::find_if(catalog->schemas().begin(), catalog->schemas().end(),
                                   [&](const auto& each) { return each->source && each->source->name == name; });
  if (schema == catalog->schemas().end()) return true;
  const SourceUse use{(*schema)->source};
  const ProbeReport report = probe_capabilities(*use.source, [&](SourceQuery query) {
    const auto access = federation.access({&use, 1}, cancellation);
    const auto stream = access->open(*use.source, std::move(query), cancellation);
    std::vector<Batch> batches;
    while (std::optional<Batch> batch = stream->next()) batches.push_back(std::move(*batch));
    return batches;
  });
  fmt::print("  probe: {} functions agree with PostgreSQL, {} differ\n", report.agreed, report.differences.size());
  if (!report.untried.empty()) fmt::print("  not tried: {}\n", absl::StrJoin(report.untried, " "));
  for (const ProbeDifference& found : report.differences) fmt::print("  {} {}\n", found.signature, found.detail);
  if (!report.differences.empty()) fmt::print("  a capability file without them:\n{}\n", report.corrected_file);
  return report.differences.empty();
}

// Returns whether all of it can be read.
bool check_partitions(const Table& table) {
  const Partitioning& partitioning = *table.partitioning;
  std::vector<std::optional<SqlError>> problems = {partitioning.problem};
  if (!partitioning.problem) {
    for (const Partition& partition : partitioning.partitions) problems.push_back(partition.problem);
  }
  std::erase_if(problems, [](const auto& problem) { return !problem; });
  for (const auto& problem : problems) fmt::print("{}\n", problem->what());
  if (problems.empty()) fmt::print("{}.{}: {} partitions\n", table.schema, table.name, partitioning.partitions.size());
  return problems.empty();
}

}  // namespace

int check_file(const std::string& path, CheckDepth depth) {
  std::signal(SIGPIPE, SIG_IGN);
  Config config = with_stored_definitions(load_config(path));
  config.state.clear();  // nothing is written there, and a cached catalog would hide a source that is down
  const Setup checked(config);
  fmt::print("{} is valid: {}, {}\n", path, counted(config.users.size(), "user"),
             counted(config.sources.size(), "source"));
  if (config.users.empty() && !config.logins->ldap) fmt::print("warning: there is no user who could log in\n");
  if (depth == CheckDepth::File) return EXIT_SUCCESS;
  const bool probe = depth == CheckDepth::Capabilities;
  Federation federation(config);
  Cancellation never;
  const std::shared_ptr<const Catalog> catalog = federation.catalog(never);
  bool all_sound = true;
  for (const SourceStatus& source : federation.status()) {
    print_source(source);
    const bool is_sound = source.state == "up" && (!probe || probe_source(federation, source.name, never));
    all_sound = all_sound && is_sound;
  }
  for (const auto& table : config.partitioned_tables) {
    all_sound = check_partitions(*catalog->find_schema(table->name.schema)->tables.at(table->name.name)) && all_sound;
  }
  const std::vector<std::string> problems = model_problems(federation);
  for (const std::string& problem : problems) fmt::print("{}\n", problem);
  warn_of_idle_grants(*config.model, *federation.latest_catalog());
  return all_sound && problems.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace sluice
