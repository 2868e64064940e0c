#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/driver/driver.h"

namespace sluice {

// A row of a query on a source's catalog, with every value as text.
class CatalogRow {
 public:
  CatalogRow(const Batch& batch, std::size_t row) : batch_(batch), row_(row) {}

  std::optional<std::string> value(std::size_t column) const;
  std::string text(std::size_t column) const { return value(column).value_or(""); }
  std::optional<double> number(std::size_t column) const;
  int integer(std::size_t column) const { return static_cast<int>(number(column).value_or(0)); }
  bool flag(std::size_t column) const;
  // The schema in this column, and the table in the next.
  TableName table_name(std::size_t column = 0) const { return {text(column), text(column + 1)}; }

 private:
  const Batch& batch_;
  std::size_t row_;
};

// Runs the queries by which a driver learns about its source.
class CatalogReader {
 public:
  using Visitor = std::function<void(const CatalogRow&)>;

  CatalogReader(Connection& connection, Cancellation& cancellation)
      : connection_(connection), cancellation_(cancellation) {}

  const ServerInfo& server() const { return connection_.server(); }
  std::string quote(std::string_view name) const;
  std::string quote(const TableName& table) const;

  void read(const SourceQuery& query, const std::function<void(Batch)>& visit);
  void read(std::string sql, std::size_t columns, const Visitor& visit, std::vector<Value> parameters = {});
  // For what the source may lack or refuse. False when it did; only a lost connection or a cancel throws.
  bool try_read(std::string sql, std::size_t columns, const Visitor& visit, std::vector<Value> parameters = {});

 private:
  Connection& connection_;
  Cancellation& cancellation_;
};

using TableVisitor = std::function<void(TableDescription&, const CatalogRow&)>;

// For rows that begin with a table's schema and name. One of a table that is not described is skipped: the table was
// made after the list was read, and is left for the next refresh.
CatalogReader::Visitor for_each_table(SourceDescription& description, TableVisitor visit);

inline constexpr double kMaxCountedRows = 20'000;

// Fills gaps in `figures` by queries that cost a source next to nothing, for about a second in all: it counts the rows
// of tables that seem small, up to kMaxCountedRows, and finds the least and greatest values of columns that lead an
// index.
void probe_tables(CatalogReader& reader, const SourceDescription& description, SourceFigures& figures);

// Whether the configuration's `schemas` key lets this one of the source's schemas be seen.
bool is_picked(const SourceConfig& config, const std::string& schema);

}  // namespace sluice
