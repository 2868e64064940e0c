#include "connectors/driver/driver.h"

#include <arpa/inet.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "catalog/config_node.h"
#include "catalog/source_url.h"
#include "connectors/driver/source_errors.h"
#include "connectors/files/file_driver.h"
#include "connectors/mysql/mysql_driver.h"
#include "connectors/odbc/odbc_driver.h"
#include "connectors/postgres/postgres_driver.h"
#include "connectors/sqlite/sqlite_driver.h"
#include "connectors/trino/trino_driver.h"

namespace sluice {
namespace {

constexpr Driver kPostgres{connect_to_postgres, describe_postgres, read_postgres_statistics, true, true};
constexpr Driver kMysql{connect_to_mysql, describe_mysql, read_mysql_statistics, false, true};
constexpr Driver kOdbc{connect_to_odbc, describe_odbc, read_odbc_statistics, false};
constexpr Driver kTrino{connect_to_trino, describe_trino, read_trino_statistics, false};
constexpr Driver kFiles{connect_to_files, describe_files, read_file_statistics, true};
constexpr Driver kSqlite{connect_to_sqlite, describe_sqlite, read_sqlite_statistics, false, true};

constexpr std::pair<std::string_view, const Driver*> kSchemes[] = {
    {"postgresql", &kPostgres}, {"postgres", &kPostgres}, {"mysql", &kMysql}, {"mariadb", &kMysql},
    {"sqlite", &kSqlite},       {"file", &kFiles},        {"odbc", &kOdbc},   {"trino", &kTrino},
};

}  // namespace

const Driver& driver_for(const SourceConfig& config) {
  const std::string scheme = parse_url(config.url).scheme;
  std::vector<std::string_view> known;
  for (const auto& [name, driver] : kSchemes) {
    if (name == scheme) return *driver;
    known.push_back(name);
  }
  throw SqlError(SqlState::ConfigFileError, "sources.{}.url: there is no kind of source called {}; the nearest is {}",
                 config.name, quoted(scheme), quoted(nearest_word(scheme, known)));
}

std::chrono::milliseconds silence_limit(const SourceConfig& config) {
  constexpr std::chrono::hours kYear{24 * 365};
  return config.statement_timeout.count() == 0 ? kYear : config.statement_timeout + std::chrono::seconds(2);
}

bool is_local_host(std::string_view host) {
  if (host.empty() || host == "localhost" || host == "::1" || host.starts_with('/')) return true;
  in_addr address{};
  return inet_pton(AF_INET, std::string(host).c_str(), &address) == 1 && ntohl(address.s_addr) >> 24U == IN_LOOPBACKNET;
}

void require_one_of(const std::string& source, std::string_view kind, const std::string& word,
                    std::span<const std::string_view> known) {
  if (std::find(known.begin(), known.end(), word) != known.end()) return;
  throw source_unreachable(source, fmt::format("its URL has the unknown {} {}; the nearest valid one is {}", kind,
                                               quoted(word), quoted(nearest_word(word, known))));
}

}  // namespace sluice
