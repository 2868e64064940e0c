#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "catalog/config.h"
#include "core/cancellation.h"

namespace sluice {

// The HTTP side of Trino's client protocol, on one kept-alive connection.
class TrinoClient {
 public:
  TrinoClient(const SourceConfig& config, const std::optional<std::string>& password);
  ~TrinoClient();

  void note_connected() { connected_ = true; }  // until then, a failure to reach the server is 08001

  // Each returns the answer's body, which lasts until the next call. A busy server is asked again.
  std::string& submit(const std::string& sql, Cancellation& cancellation, std::string_view session_property = {});
  std::string& get(std::string_view uri, Cancellation& cancellation);
  void cancel(std::string_view uri) noexcept;

 private:
  struct Handles;

  SqlError lost(std::string_view reason) const;
  std::string& exchange(std::string_view uri, const std::string* body, Cancellation& cancellation);
  long transfer(const char* method, std::string_view uri, const std::string* body, Cancellation& cancellation,
                std::chrono::milliseconds timeout);

  std::string source_;
  std::string origin_;  // scheme, host and port
  std::chrono::milliseconds timeout_;
  std::unique_ptr<Handles> handles_;
  std::string answer_;
  bool connected_ = false;
};

}  // namespace sluice
