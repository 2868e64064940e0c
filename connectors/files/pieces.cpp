#include "connectors/files/pieces.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <limits>
#include <set>

#include "connectors/driver/result_builder.h"
#include "connectors/sqlite/handle.h"
#include "core/text/ascii.h"
#include "core/text/identifier.h"

namespace sluice::files {
namespace {

constexpr std::uint64_t kPageBytes = std::uint64_t{4} << 20U;
constexpr std::string_view kSelect = "SELECT ";

std::string quote_name(const std::string& name) { return '"' + absl::StrReplaceAll(name, {{"\"", "\"\""}}) + '"'; }

struct Page {
  const DataFile* file;
  std::uint64_t number;
};

class PageTable {
 public:
  PageTable(const std::string& table, const FileList& files, const TableShape& shape) {
    int status = SQLITE_OK;
    database_ = open_sqlite(":memory:", SQLITE_OPEN_READWRITE, status);
    check(status);
    sqlite3_db_config(database_.get(), SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
    std::string definitions = "\"=page\" INTEGER PRIMARY KEY";  // no folder can name a key so
    std::string marks = "?";
    std::vector<std::string> keys;
    for (const FileColumn& column : shape.columns) {
      if (!column.is_partition) continue;
      definitions += ", " + quote_name(column.name) + (is_integer(column.type) ? " INTEGER" : " TEXT");
      marks += ", ?";
      keys.push_back(column.name);
    }
    std::set<std::string> taken;  // SQLite's names ignore case
    for (const std::string& key : keys) taken.insert(ascii_lower(key));
    for (const FileColumn& column : shape.columns) {
      if (!taken.insert(ascii_lower(column.name)).second) continue;
      definitions += ", " + quote_name(column.name);
      marks += ", NULL";
    }
    step(prepare(fmt::format("CREATE TABLE {} ({})", quote_name(table), definitions)));
    const SqliteStatement insert = prepare(fmt::format("INSERT INTO {} VALUES ({})", quote_name(table), marks));
    for (const DataFile& file : files) add_pages(file, keys, insert);
  }

  SqliteStatement prepare(const std::string& sql) const {
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(database_.get(), sql.c_str(), -1, &statement, nullptr));
    return SqliteStatement(statement);
  }

  bool step(const SqliteStatement& statement) const {
    const int status = sqlite3_step(statement.get());
    if (status != SQLITE_ROW && status != SQLITE_DONE) check(status);
    return status == SQLITE_ROW;
  }

  Page page(std::size_t index) const { return pages_[index]; }

 private:
  void check(int status) const {
    if (status == SQLITE_OK) return;
    throw SqlError(SqlState::SourceError, "could not choose the files: {}", sqlite3_errmsg(database_.get()));
  }

  void add_pages(const DataFile& file, const std::vector<std::string>& keys, const SqliteStatement& insert) {
    sqlite3_clear_bindings(insert.get());
    for (int i = 0; i < std::ssize(keys); ++i) {
      const auto found = file.partition.find(keys[i]);
      if (found == file.partition.end() || !found->second) continue;
      check(sqlite3_bind_text(insert.get(), i + 2, found->second->c_str(), -1, SQLITE_STATIC));
    }
    for (std::uint64_t number = 0; number < count_pages(file); ++number) {
      check(sqlite3_bind_int64(insert.get(), 1, std::ssize(pages_)));
      step(insert);
      sqlite3_reset(insert.get());
      pages_.push_back({&file, number});
    }
  }

  SqliteHandle database_;
  std::vector<Page> pages_;
};

Value constant_of(sqlite3_stmt* row, int position, Type type) {
  const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(row, position));
  Arena arena;
  return text == nullptr ? Value::null(type) : Value(type, ValueReader(type).from_string(text, arena));
}

}  // namespace

std::uint64_t count_pages(const DataFile& file) {
  return file.compressed || file.format == Format::Xml ? 1 : file.size / kPageBytes + 1;
}

std::optional<std::string> table_of(std::string_view sql) {
  constexpr std::string_view kFrom = " FROM ";
  for (; !sql.empty(); sql.remove_prefix(1)) {
    if (sql.starts_with(kFrom)) {
      sql.remove_prefix(kFrom.size());
      return take_quoted_identifier(sql);
    }
    if (sql[0] == '\'' || sql[0] == '"') sql.remove_prefix(std::min(sql.find(sql[0], 1), sql.size() - 1));
  }
  return std::nullopt;
}

std::optional<std::string_view> stored_name(const SourceColumn& column, const std::string& table) {
  if (column.origin.empty()) return std::nullopt;
  return std::string_view(column.origin).substr(table.size() + 1);
}

std::vector<Piece> select_pieces(const SourceQuery& query, const std::string& table, const FileList& files,
                                 const TableShape& shape) {
  const PageTable pages(table, files, shape);
  const SqliteStatement rows = pages.prepare("SELECT \"=page\", " + query.sql.substr(kSelect.size()));
  std::vector<Piece> pieces;
  while (pages.step(rows)) {
    const Page page = pages.page(sqlite3_column_int64(rows.get(), 0));
    const std::uint64_t first = page.number * kPageBytes;
    if (pieces.empty() || pieces.back().file != page.file || pieces.back().end != first) {
      Piece& piece = pieces.emplace_back(Piece{page.file, first, 0, {}});
      for (const SourceColumn& column : query.columns) {
        const std::optional<std::string_view> name = stored_name(column, table);
        const bool is_constant = !name || (shape.find(*name) != nullptr && shape.find(*name)->is_partition);
        const int position = static_cast<int>(piece.constants.size()) + 1;
        piece.constants.push_back(is_constant ? constant_of(rows.get(), position, column.type) : Value());
      }
    }
    const bool is_last = page.number + 1 == count_pages(*page.file);
    pieces.back().end = is_last ? std::numeric_limits<std::uint64_t>::max() : first + kPageBytes;
  }
  return pieces;
}

}  // namespace sluice::files
