#include <csignal>
#include <cstdlib>

#include "gateway/commands/commands.h"
#include "gateway/gateway.h"

namespace sluice {
namespace {

void print_source(const SourceStatus& source) {
  fmt::print("{}: {}\n", source.name, source.url);
  if (source.state != "up") {
    fmt::print("  {}: {}\n", source.state, source.error.empty() ? "it has not answered" : source.error);
    return;
  }
  fmt::print("  up: {} {}, {:.1f} ms away\n", source.dialect, source.version, source.round_trip_ms);
  std::string schemas;
  for (const std::string& schema : source.schemas) schemas += (schemas.empty() ? "" : ", ") + schema;
  fmt::print("  {} tables, {} with statistics, in: {}\n", source.tables, source.tables_with_statistics, schemas);
  for (const std::string& warning : source.warnings) fmt::print("  warning: {}\n", warning);
}

}  // namespace

int check_file(const std::string& path) {
  std::signal(SIGPIPE, SIG_IGN);
  Config config = *Setup(load_config(path)).config;
  fmt::print("{} is valid: {} users, {} sources\n", path, config.users.size(), config.sources.size());
  config.state.clear();  // a cached catalog would hide a source that is down
  Federation federation(config);
  Cancellation never;
  federation.catalog(never);
  bool all_up = true;
  for (const SourceStatus& source : federation.status()) {
    print_source(source);
    all_up = all_up && source.state == "up";
  }
  return all_up ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace sluice
