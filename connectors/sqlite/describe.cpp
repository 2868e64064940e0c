#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "connectors/driver/catalog_queries.h"
#include "connectors/sqlite/sqlite_driver.h"
#include "connectors/sqlite/values.h"
#include "core/text/ascii.h"

// The database is in this process, so a query for each table costs next to nothing, and a view that no longer compiles
// spoils only its own.

namespace sluice {
namespace {

// SQLite's names ignore case, and a key may spell one differently from its table.
std::string column_named(const TableDescription& table, const std::string& name) {
  for (const ColumnDescription& column : table.columns) {
    if (sqlite3_stricmp(column.name.c_str(), name.c_str()) == 0) return column.name;
  }
  return name;
}

// Whether values that SQLite tells apart are different to Sluice. Dates have several spellings, decimals are rounded,
// and a column with no affinity may hold both 1 and '1'.
bool keeps_values_apart(const ColumnDescription& column) {
  const std::string& declared = column.native_type;
  const auto has = [&](std::string_view part) { return declared.find(part) != std::string::npos; };
  if (is_string(column.type)) return has("char") || has("text") || has("clob");
  return is_integer(column.type) || is_float(column.type);
}

class SqliteDescriber {
 public:
  SqliteDescriber(Connection& connection, Cancellation& cancellation) : reader_(connection, cancellation) {}

  SourceDescription describe() {
    description_.schemas = {""};
    reader_.read("SELECT encoding = 'UTF-8' FROM pragma_encoding", 1,
                 [&](const CatalogRow& row) { is_utf8_ = row.flag(0); });
    reader_.read(R"(SELECT name, type = 'view', sql FROM sqlite_schema
                    WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\')",
                 3, [&](const CatalogRow& row) {
                   TableDescription& table = description_.tables[{"", row.text(0)}];
                   table.kind = row.flag(1) ? TableKind::View : TableKind::Table;
                   if (row.flag(1)) table.view_definition = row.text(2);
                   names_[ascii_lower(row.text(0))] = row.text(0);
                 });
    for (auto& [name, table] : description_.tables) read_columns(name.second, table);
    description_.drop_tables_without_columns();
    for (auto& [name, table] : description_.tables) read_indexes(name.second, table);
    for (auto& [name, table] : description_.tables) read_foreign_keys(name.second, table);
    return std::move(description_);
  }

 private:
  void read_columns(const std::string& name, TableDescription& table) {
    std::map<int, std::string> key;
    const auto add = [&](const CatalogRow& row) {
      ColumnDescription& column = table.columns.emplace_back();
      column.name = row.text(0);
      const std::string declared = ascii_lower(row.text(1));
      column.type = type_of_declaration(declared);
      column.native_type = std::string(absl::StripAsciiWhitespace(declared.substr(0, declared.find('('))));
      column.not_null = row.flag(2);
      column.default_expression = row.text(3);
      if (is_string(column.type)) set_collation(column, row.text(5));
      if (row.integer(6) > 1) column.generated = 's';
      if (row.integer(4) > 0) key[row.integer(4)] = column.name;
    };
    if (!reader_.try_read(R"(SELECT name, type, "notnull", dflt_value, pk, sluice_collation(?1, name), hidden
                               FROM pragma_table_xinfo(?1) WHERE hidden <> 1)",
                          7, add, {Value::text(name)})) {
      description_.warnings.push_back(
          fmt::format("{} is left out, as SQLite cannot read its definition", quoted(name)));
    }
    reader_.try_read("SELECT type = 'table' AND NOT wr FROM pragma_table_list(?)", 1,
                     [&](const CatalogRow& row) { table.row_ids = row.flag(0); }, {Value::text(name)});
    if (key.empty()) return;
    IndexDescription& index = table.indexes.emplace_back(
        IndexDescription{.name = kUnnamedPrimaryKey, .unique = true, .primary = true, .constraint = true});
    for (const auto& part : key) index.columns.push_back(part.second);
  }

  // It is unknown for a view.
  void set_collation(ColumnDescription& column, const std::string& collation) const {
    column.collation = ascii_upper(collation);
    column.character_set = is_utf8_ ? "utf8" : "utf16";
    column.deterministic = column.collation == "BINARY";
    column.binary_order = column.deterministic && is_utf8_;
  }

  // A primary key that has no index is the rowid.
  void read_indexes(const std::string& name, TableDescription& table) {
    bool key_has_index = false;
    reader_.try_read(
        R"(SELECT i.name, i."unique", i.origin, c.name FROM pragma_index_list(?) i, pragma_index_info(i.name) c
                        WHERE NOT i.partial ORDER BY i.name, c.seqno)",
        4,
        [&](const CatalogRow& row) {
          key_has_index |= row.text(2) == "pk";
          if (row.text(2) == "pk") return;
          table.add_index_column({.name = row.text(0), .unique = row.flag(1), .constraint = row.text(2) == "u"},
                                 row.text(3));
        },
        {Value::text(name)});
    for (IndexDescription& index : table.indexes) {
      index.clustered = index.primary && !key_has_index;
      for (ColumnDescription& column : table.columns) {
        if (std::find(index.columns.begin(), index.columns.end(), column.name) == index.columns.end()) continue;
        index.unique &= keeps_values_apart(column);
        if (!index.clustered || index.columns.size() > 1 || column.native_type != "integer") continue;
        column.native_type = "rowid";
        column.generated = 'd';
        column.not_null = true;
      }
    }
  }

  // They never count as enforced, since each writer chooses whether to check them.
  void read_foreign_keys(const std::string& name, TableDescription& table) {
    const auto add = [&](const CatalogRow& row) {
      const auto target = description_.tables.find({"", names_[ascii_lower(row.text(1))]});
      if (target == description_.tables.end()) return;
      const auto place = static_cast<std::size_t>(row.integer(0));
      if (place == 0) {
        table.foreign_keys.push_back({fmt::format("{}_{}_fkey", name, row.text(2)),
                                      {},
                                      target->first,
                                      {},
                                      referential_action_code(row.text(4)),
                                      referential_action_code(row.text(5))});
      }
      const auto& indexes = target->second.indexes;
      const bool means_key =
          !row.value(3) && !indexes.empty() && indexes.front().primary && place < indexes.front().columns.size();
      table.foreign_keys.back().columns.push_back(column_named(table, row.text(2)));
      table.foreign_keys.back().target_columns.push_back(means_key ? indexes.front().columns[place]
                                                                   : column_named(target->second, row.text(3)));
    };
    reader_.try_read(
        R"(SELECT seq, "table", "from", "to", on_update, on_delete FROM pragma_foreign_key_list(?) ORDER BY id, seq)",
        6, add, {Value::text(name)});
  }

  CatalogReader reader_;
  SourceDescription description_;
  std::map<std::string, std::string> names_;  // by their lower case
  bool is_utf8_ = true;
};

// A row of sqlite_stat1 has the table's rows, and then how many share each prefix of the index.
void read_index_figures(const CatalogRow& row, const TableDescription& table, TableFigures& figures) {
  std::vector<double> numbers;
  for (const std::string& word : std::vector<std::string>(absl::StrSplit(row.text(2), ' '))) {
    if (double number = 0; absl::SimpleAtod(word, &number)) numbers.push_back(number);
  }
  if (numbers.empty()) return;
  figures.rows = std::max(figures.rows.value_or(0), numbers.front());  // a partial index has fewer
  for (const IndexDescription& index : table.indexes) {
    if (index.name != row.text(1)) continue;
    for (std::size_t length = 1; length < numbers.size() && length <= index.columns.size(); ++length) {
      figures.add_distinct({index.columns.begin(), index.columns.begin() + static_cast<std::ptrdiff_t>(length)},
                           numbers.front() / std::max(numbers[length], 1.0));
    }
  }
}

// Counting stops early, so a large table is sized by the span of its rowids, when that seems dense enough for the file.
void size_large_tables(CatalogReader& reader, SourceFigures& figures) {
  constexpr double kLeastRowBytes = 8;
  double file_bytes = 0;
  reader.read("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size", 1,
              [&](const CatalogRow& row) { file_bytes = row.number(0).value_or(0); });
  for (auto& entry : figures) {
    std::optional<double>& rows = entry.second.rows;
    if (rows != kMaxCountedRows) continue;
    const std::string table = reader.quote(entry.first);
    reader.try_read(fmt::format("SELECT (SELECT max(_rowid_) FROM {0}) - (SELECT min(_rowid_) FROM {0}) + 1", table), 1,
                    [&](const CatalogRow& row) { rows = row.number(0); });
    if (rows > kMaxCountedRows && rows < file_bytes / kLeastRowBytes) continue;
    reader.try_read("SELECT count(*) FROM " + table, 1, [&](const CatalogRow& row) { rows = row.number(0); });
  }
}

}  // namespace

SourceDescription describe_sqlite(Connection& connection, const SourceConfig& /*config*/, Cancellation& cancellation) {
  return SqliteDescriber(connection, cancellation).describe();
}

SourceFigures read_sqlite_statistics(Connection& connection, const SourceDescription& description,
                                     Cancellation& cancellation) {
  CatalogReader reader(connection, cancellation);
  SourceFigures figures;
  reader.try_read("SELECT tbl, idx, stat FROM sqlite_stat1", 3, [&](const CatalogRow& row) {
    const auto table = description.tables.find({"", row.text(0)});
    if (table != description.tables.end()) read_index_figures(row, table->second, figures[table->first]);
  });
  probe_tables(reader, description, figures);
  size_large_tables(reader, figures);
  return figures;
}

}  // namespace sluice
