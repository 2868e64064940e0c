#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "core/eval_context.h"
#include "core/settings.h"
#include "functions/system/finding.h"

namespace sluice {

class CatalogInfo;      // functions/system/catalog_info.h
class RandomGenerator;  // functions/numbers/random_generator.h

struct ConnectionFacts {
  std::string session_user;
  std::int32_t backend_pid = 0;
  std::int64_t server_start = 0;  // timestamptz
  std::string client_address;     // empty when the client is not on TCP
  int client_port = 0;
  std::string server_address;
  int server_port = 0;
};

// What functions and system tables can ask of the session. Any thread of a running statement may call it.
class SessionInfo {
 public:
  virtual ~SessionInfo() = default;

  virtual const CatalogInfo& catalog() const = 0;  // the statement's SessionCatalog
  virtual const ConnectionFacts& connection() const = 0;
  virtual std::string current_query() const = 0;
  virtual std::int64_t transaction_id() = 0;  // from 3 up, and the same throughout a transaction
  virtual RandomGenerator& random_generator() = 0;

  virtual Settings settings() const = 0;
  virtual Settings reset_settings() const = 0;  // what RESET goes back to
  // SET, or RESET when there is no value. `local` ends with the transaction.
  virtual void change_setting(std::string_view name, std::optional<std::string_view> value, bool local) = 0;

  virtual void notice(const SqlError& notice) = 0;  // reaches the client before the statement completes

  // False when there is no such session. Throws 42501 when it is not this user's to stop.
  virtual bool stop_backend(std::int32_t pid, bool terminate) = 0;
  // Of a request by its id, or else of the session's last one.
  virtual std::vector<Finding> diagnose(std::optional<std::int64_t> request) const = 0;
};

SessionInfo& session_of(const EvalContext& context);  // throws 0A000 outside a session

}  // namespace sluice
