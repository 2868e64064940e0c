#include "connectors/state_store.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "connectors/sqlite/handle.h"
#include "core/error.h"

namespace sluice {
namespace {

constexpr int kFormatVersion = 1;

SqlError state_error(const std::string& path, SqlState state, std::string_view reason) {
  return {state, "could not use the state file {}: {}", quoted(path), reason};
}

// Statistics hold values from the sources, so only the owner may read the file.
void create_private_file(const std::string& path) {
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  std::error_code error;
  if (std::filesystem::create_directories(folder, error))
    std::filesystem::permissions(folder, std::filesystem::perms::owner_all, error);
  if (error) throw state_error(path, SqlState::IoError, error.message());
  const int descriptor = open(path.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
  if (descriptor < 0 && errno != EEXIST)
    throw state_error(path, SqlState::IoError, std::generic_category().message(errno));
  if (descriptor >= 0) close(descriptor);
}

// Its first two parameters are the list's source and kind. Null if it does not compile.
SqliteStatement prepare(sqlite3* database, const char* sql, std::string_view source = {}, std::string_view kind = {}) {
  sqlite3_stmt* statement = nullptr;
  sqlite3_prepare_v2(database, sql, -1, &statement, nullptr);
  if (statement != nullptr && !kind.empty()) {
    sqlite3_bind_text64(statement, 1, source.empty() ? "" : source.data(), source.size(), SQLITE_STATIC, SQLITE_UTF8);
    sqlite3_bind_text64(statement, 2, kind.data(), kind.size(), SQLITE_STATIC, SQLITE_UTF8);
  }
  return SqliteStatement(statement);
}

}  // namespace

StateStore::StateStore(const std::string& folder) {
  if (folder.empty()) return;
  path_ = folder + "/state.db";
  create_private_file(path_);
  int status = SQLITE_OK;
  database_ = open_sqlite(path_, SQLITE_OPEN_READWRITE, status);
  check(status);
  sqlite3_busy_timeout(database_.get(), 5000);  // `sluice check` may run beside a gateway
  SqliteStatement query = prepare(database_.get(), "PRAGMA user_version");
  check(sqlite3_step(query.get()));
  const int version = sqlite3_column_int(query.get(), 0);
  query.reset();
  if (version > kFormatVersion) {
    throw state_error(path_, SqlState::IoError,
                      fmt::format("it has format {}, and this program knows only up to {}", version, kFormatVersion));
  }
  if (version == kFormatVersion) return;
  run(fmt::format(R"(BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS records (source TEXT NOT NULL, kind TEXT NOT NULL, record BLOB NOT NULL);
    CREATE INDEX IF NOT EXISTS records_by_list ON records (source, kind);
    PRAGMA user_version = {}; COMMIT)",
                  kFormatVersion)
          .c_str());
}

void StateStore::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
  throw state_error(path_, status == SQLITE_FULL ? SqlState::DiskFull : SqlState::IoError,
                    sqlite3_errmsg(database_.get()));
}

void StateStore::run(const char* sql) const { check(sqlite3_exec(database_.get(), sql, nullptr, nullptr, nullptr)); }

std::vector<std::string> StateStore::load(std::string_view source, std::string_view kind) {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> records;
  if (!database_) return records;
  const SqliteStatement query =
      prepare(database_.get(), "SELECT record FROM records WHERE source = ? AND kind = ? ORDER BY rowid", source, kind);
  int status = SQLITE_OK;
  while ((status = sqlite3_step(query.get())) == SQLITE_ROW) {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(query.get(), 0));
    records.emplace_back(bytes, bytes + sqlite3_column_bytes(query.get(), 0));
  }
  check(status);
  return records;
}

void StateStore::save(std::string_view source, std::string_view kind, std::span<const std::string> records) {
  const std::lock_guard lock(mutex_);
  if (!database_) return;
  run("BEGIN IMMEDIATE");
  try {
    check(sqlite3_step(
        prepare(database_.get(), "DELETE FROM records WHERE source = ? AND kind = ?", source, kind).get()));
    const SqliteStatement insert = prepare(database_.get(), "INSERT INTO records VALUES (?, ?, ?)", source, kind);
    for (const std::string& record : records) {
      check(sqlite3_bind_blob64(insert.get(), 3, record.data(), record.size(), SQLITE_STATIC));
      check(sqlite3_step(insert.get()));
      sqlite3_reset(insert.get());
    }
    run("COMMIT");
  } catch (const SqlError&) {
    sqlite3_exec(database_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

}  // namespace sluice
