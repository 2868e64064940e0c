#pragma once

#include <atomic>

#include "gateway/console/http.h"
#include "gateway/console/visits.h"

namespace sluice {

// The HTTP port: the console's page and its calls, /metrics, /healthz and /readyz.
class Console {
 public:
  // Serves at once, at the address in the gateway's configuration, which must keep its `console`. Users' sessions are
  // clients of `sql_server`. Throws when the address cannot be used.
  Console(Gateway& gateway, Server& sql_server);

  std::uint16_t port() const { return server_.port(); }
  void stop_being_ready() { leaving_ = true; }

 private:
  HttpResponse handle(const HttpRequest& request);
  HttpResponse readiness();
  HttpResponse metrics();
  void require_admin(const HttpRequest& request);

  Gateway& gateway_;
  std::atomic<bool> leaving_ = false;
  Visits visits_;
  HttpHandler handler_ = [this](const HttpRequest& request) { return handle(request); };
  Server server_;  // last, since its threads use all the others
};

}  // namespace sluice
