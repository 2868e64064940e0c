#pragma once

#include <mysql.h>

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "catalog/source_url.h"

namespace sluice {

struct CloseMysql {
  void operator()(MYSQL* handle) const { mysql_close(handle); }
  void operator()(MYSQL_STMT* statement) const { mysql_stmt_close(statement); }
};
using MysqlHandle = std::unique_ptr<MYSQL, CloseMysql>;
using MysqlStatement = std::unique_ptr<MYSQL_STMT, CloseMysql>;

// Where and how to connect.
struct MysqlEndpoint {
  std::string source;
  std::string folder;
  SourceUrl url;

  // To the first of the URL's hosts that answers, which is then its only one: a connection's id means nothing at the
  // others. Throws as Driver::connect does.
  MysqlHandle connect(std::chrono::milliseconds timeout);
};

}  // namespace sluice
