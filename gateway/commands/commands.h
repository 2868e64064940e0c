#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "catalog/config.h"

namespace sluice {

// The subcommands of the program. Each gives its exit status, and throws what keeps it from starting.

struct Address {
  std::optional<std::string> host;
  std::optional<std::uint16_t> port;
  std::optional<std::uint16_t> console_port;  // also turns the console on
};

int serve_file(const std::string& path, const Address& address);
int serve_sources(const std::vector<std::string>& sources, const Address& address);
int serve_demo(const Address& address);
enum class CheckDepth : std::uint8_t { File, Sources, Capabilities };
int check_file(const std::string& path, CheckDepth depth);
int export_file(const std::string& path);
int print_settings();

// Serves sources given as NAME=URL to the user "sluice", and prints how to connect, followed by `advice`. `console` may
// be null.
int serve_without_file(const std::vector<std::string>& sources, const Address& address,
                       std::shared_ptr<const ConsoleConfig> console, std::string_view advice);

}  // namespace sluice
