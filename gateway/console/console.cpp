#include "gateway/console/console.h"

#include <absl/strings/escaping.h>
#include <arpa/inet.h>

#include <algorithm>

#include "catalog/console_config.h"
#include "core/embedded_file.h"
#include "core/text/ascii.h"
#include "gateway/console/api.h"
#include "gateway/console/metrics.h"
#include "gateway/gateway.h"
#include "gateway/login/authenticator.h"

namespace sluice {

std::span<const EmbeddedFile> console_page();

namespace {

constexpr std::string_view kCalls = "/api/";
constexpr std::string_view kBasic = "Basic ";

// Of a Host header.
std::string host_name(std::string_view authority) {
  const bool is_bracketed = authority.starts_with('[');
  return ascii_lower(is_bracketed ? authority.substr(1, authority.find(']') - 1)
                                  : authority.substr(0, authority.find(':')));
}

bool is_listed(const std::string& name, const ConsoleConfig& config) {
  return std::find(config.hostnames.begin(), config.hostnames.end(), name) != config.hostnames.end();
}

// Another site can point a name of its own at this address, and its scripts would then pass for the console's.
void check_host(const HttpRequest& request, const ConsoleConfig& config) {
  const std::string name = host_name(request.host);
  in6_addr address{};
  if (inet_pton(AF_INET, name.c_str(), &address) == 1 || inet_pton(AF_INET6, name.c_str(), &address) == 1) return;
  if (name == "localhost" || name == ascii_lower(config.host) || is_listed(name, config)) return;
  throw HttpResponse{HttpStatus::Misdirected, "This host name is not among the configuration's console.hostnames."};
}

// Another site's page cannot post JSON without a preflight request, which nothing here answers, nor hide its origin.
void check_call(const HttpRequest& request) {
  if (request.method != "POST")
    throw HttpResponse{.status = HttpStatus::MethodNotAllowed, .headers = {{"Allow", "POST"}}};
  if (!request.origin.empty() && !request.origin.ends_with(fmt::format("://{}", request.host)))
    throw HttpResponse{HttpStatus::Forbidden, "Calls from other sites are refused."};
  if (request.content_type.substr(0, request.content_type.find(';')) != "application/json")
    throw HttpResponse{HttpStatus::UnsupportedMediaType, "A call is JSON."};
}

HttpResponse page_file(std::string_view path) {
  constexpr std::pair<std::string_view, std::string_view> kMediaTypes[] = {{".html", "text/html; charset=utf-8"},
                                                                           {".css", "text/css; charset=utf-8"},
                                                                           {".js", "text/javascript; charset=utf-8"},
                                                                           {".svg", "image/svg+xml"}};
  for (const EmbeddedFile& file : console_page()) {
    if (fmt::format("/{}{}", file.name, file.extension) != (path == "/" ? "/index.html" : path)) continue;
    for (const auto& [extension, type] : kMediaTypes) {
      if (extension == file.extension) return {HttpStatus::Ok, std::string(file.text), type};
    }
  }
  return {HttpStatus::NotFound, "There is no such page."};
}

}  // namespace

Console::Console(Gateway& gateway, Server& sql_server)
    : gateway_(gateway),
      visits_(gateway, sql_server),
      server_(gateway.setup()->config->console->host, gateway.setup()->config->console->port, "--console-port") {
  server_.start([this](int descriptor, Peer peer) {
    return make_http_connection(gateway_, descriptor, std::move(peer), handler_);
  });
}

HttpResponse Console::handle(const HttpRequest& request) {
  const bool is_call = request.path.starts_with(kCalls);
  if (!is_call && request.method != "GET")
    return {.status = HttpStatus::MethodNotAllowed, .headers = {{"Allow", "GET, HEAD"}}};
  if (request.path == "/healthz") return {HttpStatus::Ok, "alive\n"};
  if (request.path == "/readyz") return readiness();

  const std::shared_ptr<const Setup> setup = gateway_.setup();
  const ConsoleConfig& config = *setup->config->console;
  check_host(request, config);
  if (request.path == "/metrics" && config.public_metrics) return metrics();
  try {
    setup->authenticator->admit_transport(request.peer.address, request.encrypted);
  } catch (const SqlError&) {
    return {HttpStatus::Forbidden, "This server takes only TLS connections. Use https://."};
  }
  if (request.path == "/metrics") {
    require_admin(request);
    return metrics();
  }
  if (!is_call) return page_file(request.path);
  check_call(request);
  return answer_call(request.path.substr(kCalls.size()), request, gateway_, visits_);
}

// A source that is down costs only its own queries, and would take every gateway out of service at once.
HttpResponse Console::readiness() {
  if (leaving_) return {HttpStatus::Unavailable, "shutting down\n"};
  for (const SourceStatus& source : gateway_.federation().status()) {
    if (source.state == "loading") return {HttpStatus::Unavailable, "loading catalogs\n"};
  }
  return {HttpStatus::Ok, "ready\n"};
}

HttpResponse Console::metrics() {
  return {HttpStatus::Ok, metrics_of(gateway_), "text/plain; version=0.0.4; charset=utf-8"};
}

// By basic authentication, which is what Prometheus sends.
void Console::require_admin(const HttpRequest& request) {
  try {
    std::string pair;
    if (!request.authorization.starts_with(kBasic) ||
        !absl::Base64Unescape(std::string(request.authorization.substr(kBasic.size())), &pair) ||
        pair.find(':') == std::string::npos) {
      throw HttpResponse{HttpStatus::Unauthorized, "The metrics need an admin's name and password."};
    }
    const std::size_t colon = pair.find(':');
    if (!log_in_over_http(gateway_, request, pair.substr(0, colon), pair.substr(colon + 1)).user->admin)
      throw HttpResponse{HttpStatus::Forbidden, "Only admins may read the metrics."};
  } catch (HttpResponse& refusal) {
    if (refusal.status == HttpStatus::Unauthorized)
      refusal.headers.emplace_back("WWW-Authenticate", R"(Basic realm="Sluice", charset="UTF-8")");
    throw;
  }
}

}  // namespace sluice
