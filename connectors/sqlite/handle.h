#pragma once

#include <sqlite3.h>

#include <memory>
#include <string>

namespace sluice {

struct CloseSqlite {
  void operator()(sqlite3* database) const { sqlite3_close_v2(database); }
  void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
};
using SqliteHandle = std::unique_ptr<sqlite3, CloseSqlite>;
using SqliteStatement = std::unique_ptr<sqlite3_stmt, CloseSqlite>;

// For one thread at a time. There is a handle even when `status` is a failure.
inline SqliteHandle open_sqlite(const std::string& path, int mode, int& status) {
  // Counting memory takes a lock that all connections share. This has no effect once SQLite is in use.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  sqlite3* database = nullptr;
  status = sqlite3_open_v2(path.c_str(), &database, mode | SQLITE_OPEN_NOMUTEX, nullptr);
  return SqliteHandle(database);
}

}  // namespace sluice
