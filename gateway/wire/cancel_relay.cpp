#include "gateway/wire/cancel_relay.h"

#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "catalog/balancer_config.h"
#include "core/big_endian.h"
#include "gateway/clock.h"

namespace sluice {
namespace {

constexpr std::uint32_t kPacketBytes = 16;
constexpr std::chrono::seconds kPatience{2};
// Anybody can send cancel requests, so those beyond this many at once are dropped.
constexpr int kMaxRelays = 64;

std::atomic<int> running_relays = 0;

// One request on its way to every gateway at once.
class Relay {
 public:
  Relay(std::int32_t pid, std::int32_t key, int client) : client_(dup(client)) {
    append_big_endian<std::uint32_t>(packet_, kPacketBytes);
    append_big_endian<std::uint32_t>(packet_, kRelayedCancelRequest);
    append_big_endian<std::int32_t>(packet_, pid);
    append_big_endian<std::int32_t>(packet_, key);
    ++running_relays;
  }
  ~Relay() {
    for (const pollfd& gateway : gateways_) close(gateway.fd);
    close(client_);
    --running_relays;
  }
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;

  // A name may stand for several gateways.
  void connect_to(const BalancerConfig::Member& member) {
    addrinfo wanted{};
    wanted.ai_socktype = SOCK_STREAM;
    addrinfo* found = nullptr;
    if (getaddrinfo(member.host.c_str(), std::to_string(member.port).c_str(), &wanted, &found) != 0) return;
    const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> addresses(found, freeaddrinfo);
    for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
      const int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
      if (descriptor < 0) continue;
      gateways_.push_back({descriptor, POLLOUT, 0});
      (void)connect(descriptor, address->ai_addr, address->ai_addrlen);  // a failure shows in send()
    }
  }

  // A gateway answers by closing the connection.
  void deliver() {
    const Instant deadline = Clock::now() + kPatience;
    while (!gateways_.empty()) {
      const int left_ms = std::max(0, static_cast<int>(in_milliseconds(deadline - Clock::now())));
      if (poll(gateways_.data(), gateways_.size(), left_ms) <= 0) return;
      for (pollfd& gateway : gateways_) {
        if (gateway.revents == 0) continue;
        if (gateway.events == POLLOUT && send(gateway.fd, packet_.data(), packet_.size(), MSG_NOSIGNAL) > 0) {
          gateway.events = POLLIN;
        } else {
          close(gateway.fd);
          gateway.fd = -1;
        }
      }
      std::erase_if(gateways_, [](const pollfd& gateway) { return gateway.fd < 0; });
    }
  }

 private:
  int client_;
  std::string packet_;
  std::vector<pollfd> gateways_;
};

}  // namespace

void relay_cancel(std::shared_ptr<const BalancerConfig> balancer, std::int32_t pid, std::int32_t key, int client) {
  if (running_relays >= kMaxRelays) return;
  std::thread([balancer = std::move(balancer), relay = std::make_unique<Relay>(pid, key, client)] {
    for (const BalancerConfig::Member& member : balancer->gateways) relay->connect_to(member);
    relay->deliver();
  }).detach();
}

}  // namespace sluice
