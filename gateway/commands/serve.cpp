#include <sys/resource.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <set>

#include "catalog/balancer_config.h"
#include "catalog/console_config.h"
#include "gateway/commands/commands.h"
#include "gateway/console/console.h"
#include "gateway/gateway.h"
#include "gateway/log/operator_report.h"
#include "gateway/login/authenticator.h"
#include "gateway/login/crypto.h"
#include "gateway/net/server.h"
#include "gateway/wire/client_connection.h"

namespace sluice {
namespace {

constexpr std::chrono::seconds kCancelTime{5};

// Threads inherit the mask, so this comes before any is started, and only the main thread takes these signals.
sigset_t block_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

void allow_many_sockets() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

// Both ports stay as they were opened.
void keep_addresses(const Config& running, Config& loaded, const Address& address) {
  loaded.listen.host = running.listen.host;
  loaded.listen.port = running.listen.port;
  if (!address.console_port && (running.console == nullptr) != (loaded.console == nullptr))
    report_to_operator("turning the console on or off takes a restart");
  if (!running.console || !loaded.console) {
    loaded.console = running.console;
    return;
  }
  auto console = std::make_shared<ConsoleConfig>(*loaded.console);
  console->host = running.console->host;
  console->port = running.console->port;
  loaded.console = std::move(console);
}

void reload(Gateway& gateway, const Address& address) {
  const std::shared_ptr<const Config> running = gateway.setup()->config;
  if (running->path.empty()) return;
  try {
    Config config = load_config(running->path);
    keep_addresses(*running, config, address);
    gateway.reconfigure(std::move(config));
    report_to_operator(fmt::format("reloaded {}", running->path));
  } catch (const std::exception& failure) {
    report_to_operator(fmt::format("kept the running configuration: {}", failure.what()));
  }
}

// Tells the operator when a source stops answering, and when it is back.
class SourceWatch {
 public:
  void look(const Federation& federation) {
    std::set<std::string> down;
    for (const SourceStatus& source : federation.status()) {
      const bool was_down = down_.contains(source.name);
      if (source.state == "down") {
        down.insert(source.name);
        if (!was_down) report_to_operator(source.error);
      } else if (was_down && source.state == "up") {
        report_to_operator(fmt::format("source {} answers again", quoted(source.name)));
      }
    }
    down_ = std::move(down);
  }

 private:
  std::set<std::string> down_;
};

void run_until_stopped(Gateway& gateway, const Address& address, const sigset_t& signals) {
  constexpr timespec kWatchInterval = {0, 500'000'000};
  for (SourceWatch sources;; sources.look(gateway.federation())) {
    const int signal = sigtimedwait(&signals, nullptr, &kWatchInterval);
    if (signal == SIGINT || signal == SIGTERM) return;
    if (signal == SIGHUP) reload(gateway, address);
  }
}

// Says whether `done` came true. Ends early on a further request to stop.
bool await(const std::function<bool()>& done, const sigset_t& signals, std::chrono::milliseconds patience) {
  const Instant deadline = Clock::now() + patience;
  constexpr timespec kPollInterval = {0, 10'000'000};
  while (!done() && Clock::now() < deadline) {
    if (const int signal = sigtimedwait(&signals, nullptr, &kPollInterval); signal == SIGINT || signal == SIGTERM)
      break;
  }
  return done();
}

void drain(Gateway& gateway, Server& server, const sigset_t& signals) {
  const std::shared_ptr<const Config> config = gateway.setup()->config;
  if (config->balancer) {
    // The port stays open to the end, for the cancel requests that the other gateways pass on.
    await([] { return false; }, signals, config->balancer->drain_delay);
  } else {
    server.stop_accepting();
  }
  gateway.start_draining();
  const auto sessions_have_ended = [&] { return gateway.activities().all().empty(); };
  if (await(sessions_have_ended, signals, config->listen.drain_timeout)) return;
  for (const auto& activity : gateway.activities().all()) activity->terminate(terminated_by_administrator());
  if (await(sessions_have_ended, signals, kCancelTime)) return;
  report_to_operator("exiting although a statement has not stopped");
  gateway.log().flush();
  std::_Exit(EXIT_FAILURE);
}

void apply_address(const Address& address, Config& config) {
  config.listen.host = address.host.value_or(config.listen.host);
  config.listen.port = address.port.value_or(config.listen.port);
  if (!config.console && !address.console_port) return;
  auto console = std::make_shared<ConsoleConfig>(config.console ? *config.console : ConsoleConfig());
  if (console->host.empty()) console->host = config.listen.host;
  console->port = address.console_port.value_or(console->port);
  config.console = std::move(console);
}

std::string authority(const std::string& host, std::uint16_t port) {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port) : fmt::format("[{}]:{}", host, port);
}

// Gets the address for SQL clients, and the console's URL, which is empty when there is no console.
using Announcement = std::function<void(const std::string& authority, const std::string& console_url)>;

int serve(Config config, const Address& address, const Announcement& announce) {
  const sigset_t signals = block_signals();
  allow_many_sockets();
  apply_address(address, config);
  std::optional<Gateway> gateway;  // outlives the server's connections
  Server server(config.listen.host, config.listen.port, "--port");
  config.listen.port = server.port();
  gateway.emplace(config);
  server.start(
      [&](int descriptor, Peer peer) { return make_client_connection(*gateway, descriptor, std::move(peer)); });

  std::optional<Console> console;
  std::string console_url;
  if (config.console) {
    console.emplace(*gateway, server);
    const std::string_view scheme = Authenticator::offers_tls(config) ? "https" : "http";
    console_url = fmt::format("{}://{}/", scheme, authority(config.console->host, console->port()));
    report_to_operator(fmt::format("console on {}", console_url));
  }
  report_to_operator(fmt::format("listening on {}:{}", config.listen.host, config.listen.port));
  announce(authority(config.listen.host, config.listen.port), console_url);

  run_until_stopped(*gateway, address, signals);
  if (console) console->stop_being_ready();
  drain(*gateway, server, signals);
  return EXIT_SUCCESS;
}

}  // namespace

int serve_file(const std::string& path, const Address& address) {
  return serve(load_config(path), address, [](const std::string&, const std::string&) {});
}

int serve_sources(const std::vector<std::string>& sources, const Address& address) {
  return serve_without_file(sources, address, nullptr, "");
}

int serve_without_file(const std::vector<std::string>& sources, const Address& address,
                       std::shared_ptr<const ConsoleConfig> console, std::string_view advice) {
  const char* given = std::getenv("SLUICE_PASSWORD");
  const bool generated = given == nullptr || *given == '\0';
  const std::string password = generated ? random_token() : given;
  Config config = config_from_arguments(sources, password);
  config.console = std::move(console);
  return serve(std::move(config), address, [&](const std::string& place, const std::string& console_url) {
    fmt::print("Connect with:\n\n  psql postgresql://sluice{}@{}/sluice\n\n", generated ? ":" + password : "", place);
    if (!console_url.empty())
      fmt::print("or open {} and log in as sluice{}\n\n", console_url,
                 generated ? ", with the password " + password : "");
    fmt::print("{}{}", generated ? "" : "The password is that of SLUICE_PASSWORD.\n\n", advice);
    std::fflush(stdout);
  });
}

}  // namespace sluice
