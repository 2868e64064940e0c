#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdlib>

#include "core/error.h"
#include "gateway/commands/commands.h"
#include "gateway/log/operator_report.h"

// jemalloc's options. Freed memory counts for the system but for no account, so it goes back within a second.
extern "C" const char* const malloc_conf = "background_thread:true,dirty_decay_ms:1000,muzzy_decay_ms:0";

namespace sluice {
namespace {

void add_address_options(CLI::App& command, Address& address) {
  command.add_option("--host", address.host, "The address to listen on (127.0.0.1)");
  command.add_option("--port", address.port, "The port to listen on (5433); 0 picks a free one");
  command.add_option("--console-port", address.console_port, "Serve the web console and the metrics on this port");
}

int run_command(int argc, char** argv) {
  CLI::App app("Sluice makes several databases look like one PostgreSQL.", "sluice");
  app.set_version_flag("--version", "sluice " SLUICE_VERSION);
  app.require_subcommand(1);
  app.failure_message(CLI::FailureMessage::help);
  std::string path;
  std::vector<std::string> sources;
  Address address;

  CLI::App& serve = *app.add_subcommand("serve", "Run the gateway. SIGHUP reloads the file; SIGTERM drains and exits.");
  CLI::Option* file = serve.add_option("-c,--config", path, "The configuration file");
  serve.add_option("sources", sources, "Sources as NAME=URL, in place of a file")->excludes(file);
  add_address_options(serve, address);
  CLI::App& demo = *app.add_subcommand("demo", "Serve small sample sources, and print queries to try.");
  add_address_options(demo, address);
  CLI::App& check = *app.add_subcommand("check", "Validate a configuration file and try each source.");
  check.add_option("-c,--config", path, "The configuration file")->required();
  CLI::Option* probe = check.add_flag("--probe")->description("Also try each source's capabilities on awkward values");
  const CLI::Option* offline =
      check.add_flag("--offline")->description("Validate the file only, and try no source")->excludes(probe);
  CLI::App& exported =
      *app.add_subcommand("export", "Print a configuration file, with all that was defined through SQL.");
  exported.add_option("-c,--config", path, "The configuration file")->required();
  const CLI::App& settings = *app.add_subcommand("settings", "Describe the settings.");

  try {
    app.parse(argc, argv);
    if (serve.parsed() && path.empty() && sources.empty()) throw CLI::RequiredError("--config FILE or NAME=URL");
  } catch (const CLI::ParseError& error) {
    return app.exit(error);
  }
  if (demo.parsed()) return serve_demo(address);
  if (check.parsed()) {
    if (*offline) return check_file(path, CheckDepth::File);
    return check_file(path, *probe ? CheckDepth::Capabilities : CheckDepth::Sources);
  }
  if (exported.parsed()) return export_file(path);
  if (settings.parsed()) return print_settings();
  return sources.empty() ? serve_file(path, address) : serve_sources(sources, address);
}

}  // namespace
}  // namespace sluice

int main(int argc, char** argv) {
  try {
    return sluice::run_command(argc, argv);
  } catch (const sluice::SqlError& error) {
    sluice::report_to_operator(error.what());
    for (const std::string& more : {error.detail(), error.hint()}) {
      if (!more.empty()) sluice::report_to_operator(more);
    }
  } catch (const std::exception& failure) {
    sluice::report_to_operator(failure.what());
  }
  return EXIT_FAILURE;
}
