#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace sluice {

class ConfigNode;

// The HTTP port: the console, the metrics and the health checks.
struct ConsoleConfig {
  std::string host;                    // empty is that of `listen`
  std::uint16_t port = 5480;           // 0 picks a free one
  std::vector<std::string> hostnames;  // by which browsers may ask for it, besides addresses; in lower case
  bool public_metrics = false;
  std::chrono::milliseconds idle_timeout = std::chrono::minutes(30);  // of a login
  std::string example;                                                // what the query box starts with in the demo
};

ConsoleConfig read_console(const ConfigNode& node);

}  // namespace sluice
