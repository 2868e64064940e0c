#include <sys/resource.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "gateway/commands/commands.h"
#include "gateway/gateway.h"
#include "gateway/net/server.h"
#include "gateway/wire/client_connection.h"
#include "gateway/wire/scram.h"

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

void reload(Gateway& gateway) {
  const std::shared_ptr<const Config> current = gateway.setup()->config;
  if (current->path.empty()) return;
  try {
    Config config = load_config(current->path);
    config.listen.host = current->listen.host;
    config.listen.port = current->listen.port;
    gateway.reconfigure(std::move(config));
    report_to_operator(fmt::format("reloaded {}", current->path));
  } catch (const std::exception& failure) {
    report_to_operator(fmt::format("kept the running configuration: {}", failure.what()));
  }
}

// Ends early on a further request to stop.
bool await_clients(const Server& server, const sigset_t& signals, std::chrono::milliseconds patience) {
  const Instant deadline = Clock::now() + patience;
  constexpr timespec kPollInterval = {0, 10'000'000};
  while (server.connections() > 0 && Clock::now() < deadline) {
    if (const int signal = sigtimedwait(&signals, nullptr, &kPollInterval); signal == SIGINT || signal == SIGTERM)
      break;
  }
  return server.connections() == 0;
}

void drain(Gateway& gateway, Server& server, const sigset_t& signals) {
  server.stop_accepting();
  gateway.start_draining();
  if (await_clients(server, signals, gateway.setup()->config->listen.drain_timeout)) return;
  for (const auto& activity : gateway.activities().all()) activity->terminate(terminated_by_administrator());
  if (await_clients(server, signals, kCancelTime)) return;
  report_to_operator("exiting although a statement has not stopped");
  gateway.log().flush();
  std::_Exit(EXIT_FAILURE);
}

int serve(Config config, const Address& address, const std::function<void(const ListenConfig&)>& announce) {
  const sigset_t signals = block_signals();
  allow_many_sockets();
  config.listen.host = address.host.value_or(config.listen.host);
  std::optional<Gateway> gateway;  // outlives the server's connections
  Server server(config.listen.host, address.port.value_or(config.listen.port));
  config.listen.port = server.port();
  gateway.emplace(config);
  server.start(
      [&](int descriptor, Peer peer) { return make_client_connection(*gateway, descriptor, std::move(peer)); });
  report_to_operator(fmt::format("listening on {}:{}", config.listen.host, config.listen.port));
  announce(config.listen);
  for (int signal = 0; sigwait(&signals, &signal) == 0 && signal == SIGHUP;) reload(*gateway);
  drain(*gateway, server, signals);
  return EXIT_SUCCESS;
}

}  // namespace

int serve_file(const std::string& path, const Address& address) {
  return serve(load_config(path), address, [](const ListenConfig&) {});
}

int serve_sources(const std::vector<std::string>& sources, const Address& address) {
  return serve_without_file(sources, address, "");
}

int serve_without_file(const std::vector<std::string>& sources, const Address& address, std::string_view advice) {
  const char* given = std::getenv("SLUICE_PASSWORD");
  const bool generated = given == nullptr || *given == '\0';
  const std::string password = generated ? random_token() : given;
  return serve(config_from_arguments(sources, password), address, [&](const ListenConfig& listen) {
    const std::string host = listen.host.find(':') == std::string::npos ? listen.host : "[" + listen.host + "]";
    fmt::print("Connect with:\n\n  psql postgresql://sluice{}@{}:{}/sluice\n\n{}{}", generated ? ":" + password : "",
               host, listen.port, generated ? "" : "The password is that of SLUICE_PASSWORD.\n\n", advice);
    std::fflush(stdout);
  });
}

}  // namespace sluice
