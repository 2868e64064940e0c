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

// Spares SQLite its locks: each connection is used by one thread at a time, also one that an ODBC driver has opened
// with the same library, and memory is not counted. This has no effect once SQLite is in use.
inline void configure_sqlite() {
  [[maybe_unused]] static const bool configured =
      sqlite3_config(SQLITE_CONFIG_MULTITHREAD) == SQLITE_OK && sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0) == SQLITE_OK;
}

// For one thread at a time. There is a handle even when `status` is a failure.
inline SqliteHandle open_sqlite(const std::string& path, int mode, int& status) {
  configure_sqlite();
  sqlite3* database = nullptr;
  status = sqlite3_open_v2(path.c_str(), &database, mode | SQLITE_OPEN_NOMUTEX, nullptr);
  return SqliteHandle(database);
}

}  // namespace sluice
