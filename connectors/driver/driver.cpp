#include "connectors/driver/driver.h"

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "connectors/driver/source_errors.h"
#include "connectors/files/file_driver.h"
#include "connectors/mysql/mysql_driver.h"
#include "connectors/odbc/odbc_driver.h"
#include "connectors/postgres/postgres_driver.h"
#include "connectors/sqlite/sqlite_driver.h"
#include "connectors/trino/trino_driver.h"

namespace sluice {
namespace {

constexpr Driver kPostgres{.check_options = check_postgres_options,
                           .connect = connect_to_postgres,
                           .describe = describe_postgres,
                           .read_statistics = read_postgres_statistics,
                           .writes = true};
constexpr Driver kMysql{.check_options = check_mysql_options,
                        .connect = connect_to_mysql,
                        .describe = describe_mysql,
                        .read_statistics = read_mysql_statistics,
                        .writes = true};
constexpr Driver kSqlite{.check_options = check_sqlite_options,
                         .connect = connect_to_sqlite,
                         .describe = describe_sqlite,
                         .read_statistics = read_sqlite_statistics,
                         .writes = true};
constexpr Driver kFiles{.check_options = check_file_options,
                        .connect = connect_to_files,
                        .describe = describe_files,
                        .read_statistics = read_file_statistics};
constexpr Driver kOdbc{.check_options = nullptr,
                       .connect = connect_to_odbc,
                       .describe = describe_odbc,
                       .read_statistics = read_odbc_statistics};
constexpr Driver kTrino{.check_options = check_trino_options,
                        .connect = connect_to_trino,
                        .describe = describe_trino,
                        .read_statistics = read_trino_statistics};

constexpr std::pair<std::string_view, const Driver*> kSchemes[] = {
    {"postgresql", &kPostgres}, {"postgres", &kPostgres}, {"mysql", &kMysql}, {"mariadb", &kMysql},
    {"sqlite", &kSqlite},       {"file", &kFiles},        {"odbc", &kOdbc},   {"trino", &kTrino},
};

const Driver& driver_named(const std::string& scheme) {
  std::vector<std::string_view> known;
  for (const auto& [name, driver] : kSchemes) {
    if (name == scheme) return *driver;
    known.push_back(name);
  }
  throw SqlError(SqlState::ConfigFileError, "there is no kind of source called {}; the kinds are {}", quoted(scheme),
                 fmt::to_string(fmt::join(known, ", ")));
}

}  // namespace

void Connection::start(const SourceQuery& query, Cancellation& cancellation) {
  if (broken_) throw connection_lost(source_, "it had failed");
  query_ = &query;
  cancellation_ = &cancellation;
  busy_ = true;
}

std::vector<TableColumn> Connection::describe_native(const SourceQuery& /*query*/, Cancellation& /*cancellation*/) {
  throw unsupported(fmt::format("sys.native on source {}, which has no SQL of its own,", quoted(source_)));
}

void Connection::start_native(const SourceQuery& query, Cancellation& cancellation) {
  retire();
  start(query, cancellation);
}

const Driver& driver_for(const SourceConfig& config) {
  try {
    const SourceUrl url = parse_url(config.url);
    const Driver& driver = driver_named(url.scheme);
    if (driver.check_options != nullptr) driver.check_options(url);
    return driver;
  } catch (const SqlError& error) {
    throw SqlError(error.state(), "sources.{}.url: {}", config.name, error.what());
  }
}

}  // namespace sluice
