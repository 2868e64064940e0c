#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string_view>

#include "catalog/config.h"
#include "catalog/source_url.h"

// The rules by which every driver reads its URL and sets up its connection.

namespace sluice {

// Together, these notice within a minute that a host has vanished.
inline constexpr int kKeepAliveIdleSeconds = 30;
inline constexpr int kKeepAliveIntervalSeconds = 10;
inline constexpr int kKeepAliveProbes = 3;
inline constexpr int kUnacknowledgedMilliseconds = 60'000;

// How long a driver waits for a silent source, whose own statement timeout should have spoken by then.
std::chrono::milliseconds silence_limit(const SourceConfig& config);

// Rounded up, since 0 means no limit.
constexpr std::int64_t whole_seconds(std::chrono::milliseconds time) {
  return std::chrono::ceil<std::chrono::seconds>(time).count();
}

// Whether a connection to this host, address or socket path stays on the machine.
bool is_local_host(std::string_view host);

// Throws F0000 for an option that is not among `names`, or an sslmode that is not among `tls_modes`.
void check_url_options(const SourceUrl& url, std::span<const std::string_view> names,
                       std::span<const std::string_view> tls_modes);

}  // namespace sluice
