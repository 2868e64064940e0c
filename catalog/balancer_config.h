#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace sluice {

class ConfigNode;

// For a gateway that is one of several behind a balancer.
struct BalancerConfig {
  struct Member {
    std::string host;
    std::uint16_t port = 0;
  };

  std::vector<Member> gateways;  // this one may be among them
  // How long it still takes clients after SIGTERM, while /readyz tells the balancer to send none.
  std::chrono::milliseconds drain_delay = std::chrono::seconds(5);
};

BalancerConfig read_balancer(const ConfigNode& node);

}  // namespace sluice
