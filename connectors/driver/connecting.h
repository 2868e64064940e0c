#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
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

// These two throw 08001 for a name or a mode that is not `known`.
void check_option_names(std::string_view source, const SourceUrl& url, std::span<const std::string_view> known);
std::optional<std::string> chosen_tls_mode(std::string_view source, const SourceUrl& url,
                                           std::span<const std::string_view> known);

}  // namespace sluice
