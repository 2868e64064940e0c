#include "catalog/network.h"

#include <absl/strings/numbers.h>
#include <arpa/inet.h>

#include <algorithm>

namespace sluice {
namespace {

constexpr unsigned kAddressBits = 128;
constexpr unsigned kMappingBits = 96;

bool lies_in(const Network& address, std::string_view range) {
  const std::optional<Network> network = Network::parse(range);
  return network && network->contains(address);
}

}  // namespace

std::optional<Network> Network::parse(std::string_view text) {
  const std::string address(text.substr(0, text.find_first_of("%/")));  // % starts the zone of a link-local address
  Network network;
  unsigned implied_bits = 0;
  if (inet_pton(AF_INET, address.c_str(), &network.bytes_[kMappingBits / 8]) == 1) {
    network.bytes_[10] = network.bytes_[11] = 0xff;
    implied_bits = kMappingBits;
  } else if (inet_pton(AF_INET6, address.c_str(), network.bytes_.data()) != 1) {
    return std::nullopt;
  }
  unsigned bits = kAddressBits - implied_bits;
  if (const std::size_t slash = text.find('/'); slash != std::string_view::npos) {
    if (!absl::SimpleAtoi(std::string(text.substr(slash + 1)), &bits) || bits > kAddressBits - implied_bits)
      return std::nullopt;
  }
  network.bits_ = implied_bits + bits;
  return network;
}

bool Network::contains(const Network& other) const {
  const unsigned whole = bits_ / 8;
  const unsigned rest = bits_ % 8;
  return other.bits_ >= bits_ && std::equal(bytes_.begin(), bytes_.begin() + whole, other.bytes_.begin()) &&
         (rest == 0 || (bytes_[whole] ^ other.bytes_[whole]) >> (8 - rest) == 0);
}

std::string Network::site() const {
  std::string bytes(bytes_.begin(), bytes_.end());
  if (!lies_in(*this, "0.0.0.0/0")) std::fill(bytes.begin() + 8, bytes.end(), '\0');
  return bytes;
}

bool is_loopback(std::string_view host) {
  const std::optional<Network> address = Network::parse(host);
  return address ? lies_in(*address, "127.0.0.0/8") || lies_in(*address, "::1") : host == "localhost";
}

}  // namespace sluice
