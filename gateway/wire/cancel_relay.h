#pragma once

#include <cstdint>
#include <memory>

namespace sluice {

struct BalancerConfig;

// In place of a CancelRequest's code, with the same fields. A request with it is not passed on again.
inline constexpr std::uint32_t kRelayedCancelRequest = 1234U << 16U | 5700U;

// Passes a cancel request that fits no session here to all the balancer's gateways, without waiting for them.
// The socket `client` stays open until they have acted, since a client takes its end as leave to send the next query.
void relay_cancel(std::shared_ptr<const BalancerConfig> balancer, std::int32_t pid, std::int32_t key, int client);

}  // namespace sluice
