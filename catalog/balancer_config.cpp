#include "catalog/balancer_config.h"

#include <charconv>

#include "catalog/config_node.h"

namespace sluice {
namespace {

BalancerConfig::Member read_member(const ConfigNode& node) {
  const std::string text = node.text();
  const std::size_t colon = text.rfind(':');
  BalancerConfig::Member member = {text.substr(0, colon), 0};
  const char* end = text.data() + text.size();
  const bool has_port = colon != std::string::npos && std::from_chars(&text[colon + 1], end, member.port).ptr == end;
  if (member.host.starts_with('[') && member.host.ends_with(']')) member.host = text.substr(1, colon - 2);
  if (!has_port || member.port == 0 || member.host.empty()) throw node.error(R"(must be "host:port")");
  return member;
}

}  // namespace

BalancerConfig read_balancer(const ConfigNode& node) {
  node.allow_keys({"gateways", "drain_delay"});
  BalancerConfig balancer;
  for (const ConfigNode& member : node.at("gateways").elements()) balancer.gateways.push_back(read_member(member));
  if (const auto delay = node.find("drain_delay")) balancer.drain_delay = delay->duration();
  return balancer;
}

}  // namespace sluice
