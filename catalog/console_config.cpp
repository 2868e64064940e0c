#include "catalog/console_config.h"

#include <absl/strings/ascii.h>

#include "catalog/config_node.h"

namespace sluice {

ConsoleConfig read_console(const ConfigNode& node) {
  node.allow_keys({"host", "port", "hostnames", "public_metrics", "idle_timeout"});
  ConsoleConfig console;
  if (const auto host = node.find("host")) console.host = host->text();
  if (const auto port = node.find("port")) console.port = port->port();
  for (const ConfigNode& name : node.elements_of("hostnames")) {
    if (name.text().find_first_of(":/*") != std::string::npos)
      throw name.error("must be a host's name alone, without scheme, port or wildcard");
    console.hostnames.push_back(absl::AsciiStrToLower(name.text()));
  }
  if (const auto value = node.find("public_metrics")) console.public_metrics = value->flag();
  if (const auto value = node.find("idle_timeout")) console.idle_timeout = value->positive_duration();
  return console;
}

}  // namespace sluice
