#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sluice {

// A range of IP addresses. IPv4 is held as IPv6 maps it, so a client is the same through either kind of socket.
class Network {
 public:
  // From "10.0.0.0/8", "2001:db8::/32" or one address.
  static std::optional<Network> parse(std::string_view text);

  bool contains(const Network& other) const;
  // The bytes that stand for one site: an IPv4 address, or the /64 of an IPv6 address.
  std::string site() const;

 private:
  std::array<std::uint8_t, 16> bytes_ = {};
  unsigned bits_ = 0;
};

// Of an address, or the name localhost.
bool is_loopback(std::string_view host);

}  // namespace sluice
