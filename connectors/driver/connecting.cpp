#include "connectors/driver/connecting.h"

#include <arpa/inet.h>

#include <algorithm>

#include "catalog/config_node.h"
#include "core/error.h"

namespace sluice {
namespace {

void require_one_of(std::span<const std::string_view> known, std::string_view kind, const std::string& word) {
  if (std::find(known.begin(), known.end(), word) != known.end()) return;
  throw SqlError(SqlState::ConfigFileError, "there is no {} {}; the nearest is {}", kind, quoted(word),
                 quoted(nearest_word(word, known)));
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

void check_url_options(const SourceUrl& url, std::span<const std::string_view> names,
                       std::span<const std::string_view> tls_modes) {
  for (const auto& [name, value] : url.options) {
    require_one_of(names, "option", name);
    if (name == "sslmode") require_one_of(tls_modes, name, value);
  }
}

}  // namespace sluice
