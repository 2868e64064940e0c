#include "connectors/driver/catalog_queries.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "connectors/waiting.h"

namespace sluice {
namespace {

constexpr double kFewRows = 1000;

void count_rows(CatalogReader& reader, const TableName& name, TableFigures& figures) {
  const std::string sql = fmt::format("{} count(*) FROM (SELECT 1 FROM {} LIMIT {}) AS t", reader.server().brief_select,
                                      reader.quote(name), kMaxCountedRows);
  reader.try_read(sql, 1, [&](const CatalogRow& row) { figures.rows = row.number(0); });
}

void find_range(CatalogReader& reader, const TableName& name, const std::string& column, ColumnFigures& figures) {
  const std::string sql = fmt::format("{0} (SELECT min({1}) FROM {2}), (SELECT max({1}) FROM {2})",
                                      reader.server().brief_select, reader.quote(column), reader.quote(name));
  reader.try_read(sql, 2, [&](const CatalogRow& row) {
    figures.min = row.value(0);
    figures.max = row.value(1);
  });
}

void probe_table(CatalogReader& reader, const TableName& name, const TableDescription& table, TableFigures& figures) {
  if (figures.rows.value_or(0) < kFewRows) count_rows(reader, name, figures);
  if (figures.rows.value_or(0) < kFewRows) return;
  for (const IndexDescription& index : table.indexes) {
    const ColumnDescription* leader = table.find_column(index.columns.front());
    if (!index.ordered || leader == nullptr || leader->type.physical() == Physical::Bytes) continue;
    if (ColumnFigures& column = figures.columns[leader->name]; !column.min)
      find_range(reader, name, leader->name, column);
  }
}

}  // namespace

std::optional<std::string> CatalogRow::value(std::size_t column) const {
  const Vector& values = batch_.columns[column];
  return values.is_null(row_) ? std::nullopt : std::optional(std::string(values.get<std::string_view>(row_)));
}

std::optional<double> CatalogRow::number(std::size_t column) const {
  double parsed = 0;
  return absl::SimpleAtod(text(column), &parsed) && std::isfinite(parsed) ? std::optional(parsed) : std::nullopt;
}

bool CatalogRow::flag(std::size_t column) const {
  const std::string word = text(column);
  return word == "t" || word == "1";
}

std::string CatalogReader::quote(std::string_view name) const {
  const char mark = server().identifier_quote;
  if (mark == ' ') return std::string(name);
  std::string result(1, mark);
  for (const char letter : name) result.append(letter == mark ? 2 : 1, letter);
  return result + mark;
}

std::string CatalogReader::quote(const TableName& table) const {
  return table.first.empty() ? quote(table.second) : quote(table.first) + "." + quote(table.second);
}

void CatalogReader::read(const SourceQuery& query, const std::function<void(Batch)>& visit) {
  connection_.start(query, cancellation_);
  while (connection_.busy()) {
    cancellation_.check();
    if (std::optional<Batch> batch = connection_.next()) visit(std::move(*batch));
  }
}

void CatalogReader::read(std::string sql, std::size_t columns, const Visitor& visit, std::vector<Value> parameters) {
  SourceQuery query;
  query.sql = std::move(sql);
  query.parameters = std::move(parameters);
  query.columns.resize(columns);  // of type Unknown, which takes anything as text
  read(query, [&](const Batch& batch) {
    for (std::size_t row = 0; row < batch.rows; ++row) visit(CatalogRow(batch, row));
  });
}

bool CatalogReader::try_read(std::string sql, std::size_t columns, const Visitor& visit,
                             std::vector<Value> parameters) {
  try {
    read(std::move(sql), columns, visit, std::move(parameters));
    return true;
  } catch (const SqlError&) {
    if (cancellation_.cancelled()) throw;
    if (connection_.busy()) connection_.stop();
    if (connection_.broken()) throw;
    return false;
  }
}

CatalogReader::Visitor for_each_table(SourceDescription& description, TableVisitor visit) {
  return [&description, visit = std::move(visit)](const CatalogRow& row) {
    const auto table = description.tables.find(row.table_name());
    if (table != description.tables.end()) visit(table->second, row);
  };
}

void probe_tables(CatalogReader& reader, const SourceDescription& description, SourceFigures& figures) {
  const Deadline deadline = deadline_after(std::chrono::seconds(1));
  for (const auto& [name, table] : description.tables) {
    if (time_until(deadline).count() == 0) return;
    if (table.kind == TableKind::Table && !description.is_other_database(name.first))
      probe_table(reader, name, table, figures[name]);
  }
}

bool is_picked(const SourceConfig& config, const std::string& schema) {
  return config.schemas.empty() || config.schemas.contains(schema);
}

}  // namespace sluice
