#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/cancellation.h"
#include "gateway/net/server.h"

namespace sluice {

class Gateway;

enum class HttpStatus : std::uint16_t {
  Ok = 200,
  BadRequest = 400,
  Unauthorized = 401,
  Forbidden = 403,
  NotFound = 404,
  MethodNotAllowed = 405,
  Conflict = 409,
  PayloadTooLarge = 413,
  UnsupportedMediaType = 415,
  Misdirected = 421,
  HeadersTooLarge = 431,
  Unavailable = 503,
};

// Headers that were not sent are empty.
struct HttpRequest {
  std::string_view method;  // GET for a HEAD too
  std::string_view path;    // without the query string
  std::string_view host;
  std::string_view origin;
  std::string_view authorization;
  std::string_view content_type;
  std::string_view body;

  const Peer& peer;
  bool encrypted;
  std::optional<std::string> certificate_name;
  Cancellation& abandoned;  // by a client that hangs up
};

// A handler may also throw one.
struct HttpResponse {
  HttpStatus status = HttpStatus::Ok;
  std::string body = {};
  std::string_view content_type = "text/plain; charset=utf-8";
  std::vector<std::pair<std::string_view, std::string_view>> headers = {};
};

using HttpHandler = std::function<HttpResponse(const HttpRequest&)>;

// HTTP/1.1 with one client, through TLS if it begins so. `handler` outlives the result. It may wait only for a POST or
// a request with credentials: all others are answered even when every worker is busy.
std::unique_ptr<Conversation> make_http_connection(Gateway& gateway, int descriptor, Peer peer,
                                                   const HttpHandler& handler);

}  // namespace sluice
