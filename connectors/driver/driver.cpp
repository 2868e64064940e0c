#include "connectors/driver/driver.h"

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

constexpr Driver kPostgres{.connect = connect_to_postgres,
                           .describe = describe_postgres,
                           .read_statistics = read_postgres_statistics,
                           .writes = true};
constexpr Driver kMysql{
    .connect = connect_to_mysql, .describe = describe_mysql, .read_statistics = read_mysql_statistics, .writes = true};
constexpr Driver kSqlite{.connect = connect_to_sqlite,
                         .describe = describe_sqlite,
                         .read_statistics = read_sqlite_statistics,
                         .writes = true};
constexpr Driver kFiles{
    .connect = connect_to_files, .describe = describe_files, .read_statistics = read_file_statistics};
constexpr Driver kOdbc{.connect = connect_to_odbc, .describe = describe_odbc, .read_statistics = read_odbc_statistics};
constexpr Driver kTrino{
    .connect = connect_to_trino, .describe = describe_trino, .read_statistics = read_trino_statistics};

constexpr std::pair<std::string_view, const Driver*> kSchemes[] = {
    {"postgresql", &kPostgres}, {"postgres", &kPostgres}, {"mysql", &kMysql}, {"mariadb", &kMysql},
    {"sqlite", &kSqlite},       {"file", &kFiles},        {"odbc", &kOdbc},   {"trino", &kTrino},
};

}  // namespace

void Connection::start(const SourceQuery& query, Cancellation& cancellation) {
  if (broken_) throw connection_lost(source_, "it had failed");
  query_ = &query;
  cancellation_ = &cancellation;
  busy_ = true;
}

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

}  // namespace sluice
