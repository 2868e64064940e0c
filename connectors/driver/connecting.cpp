#include "connectors/driver/connecting.h"

#include <arpa/inet.h>

#include <algorithm>

#include "catalog/config_node.h"
#include "connectors/driver/source_errors.h"

namespace sluice {
namespace {

void require_one_of(std::string_view source, std::string_view kind, const std::string& word,
                    std::span<const std::string_view> known) {
  if (std::find(known.begin(), known.end(), word) != known.end()) return;
  throw source_unreachable(source, fmt::format("its URL has the unknown {} {}; the nearest valid one is {}", kind,
                                               quoted(word), quoted(nearest_word(word, known))));
}

}  // namespace

std::chrono::milliseconds silence_limit(const SourceConfig& config) {
  constexpr std::chrono::hours kYear{24 * 365};
  return config.statement_timeout.count() == 0 ? kYear : config.statement_timeout + std::chrono::seconds(2);
}

bool is_local_host(std::string_view host) {
  if (host.empty() || host == "localhost" || host == "::1" || host.starts_with('/')) return true;
  in_addr address{};
  return inet_pton(AF_INET, std::string(host).c_str(), &address) == 1 && ntohl(address.s_addr) >> 24U == IN_LOOPBACKNET;
}

void check_option_names(std::string_view source, const SourceUrl& url, std::span<const std::string_view> known) {
  for (const auto& option : url.options) require_one_of(source, "option", option.first, known);
}

std::optional<std::string> chosen_tls_mode(std::string_view source, const SourceUrl& url,
                                           std::span<const std::string_view> known) {
  const auto mode = url.options.find("sslmode");
  if (mode == url.options.end()) return std::nullopt;
  require_one_of(source, "sslmode", mode->second, known);
  return mode->second;
}

}  // namespace sluice
