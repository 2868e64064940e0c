#include "connectors/knowledge/table_statistics.h"

#include <algorithm>

#include "core/codec.h"
#include "core/compare.h"
#include "core/error.h"
#include "core/text/utf8.h"

namespace sluice {
namespace {

// NULL when the text is none of the type's values.
Value value_or_null(const std::optional<std::string>& text, Type type) {
  try {
    if (text && is_valid_utf8(*text)) return value_from_text(*text, type);
  } catch (const SqlError&) {
    return {};
  }
  return {};
}

void add_values(const ColumnFigures& figures, Type type, ColumnStatistics& column) {
  column.min = value_or_null(figures.min, type);
  column.max = value_or_null(figures.max, type);
  const auto widen_range = [&](const Value& value) {
    if (column.min.is_null() || compare(value, column.min) < 0) column.min = value;
    if (column.max.is_null() || compare(value, column.max) > 0) column.max = value;
  };
  for (const auto& [text, frequency] : figures.common_values) {
    if (Value value = value_or_null(text, type); !value.is_null())
      column.common_values.push_back({std::move(value), frequency});
  }
  for (const std::string& text : figures.histogram) {
    if (Value value = value_or_null(text, type); !value.is_null()) column.histogram.push_back(std::move(value));
  }
  // The source may order text differently.
  std::stable_sort(column.histogram.begin(), column.histogram.end(),
                   [](const Value& left, const Value& right) { return compare(left, right) < 0; });
  for (const CommonValue& common : column.common_values) widen_range(common.value);
  if (column.histogram.empty()) return;
  widen_range(column.histogram.front());
  widen_range(column.histogram.back());
}

void apply(const Table& table, const TableFigures& figures, TableStatistics& statistics) {
  statistics.rows = figures.rows;
  if (figures.pages) statistics.pages = figures.pages;
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    const auto found = figures.columns.find(table.columns[index].name);
    if (found == figures.columns.end()) continue;
    const ColumnFigures& known = found->second;
    ColumnStatistics& column = statistics.columns[index] = {
        known.distinct, known.null_fraction, known.width, known.correlation, {}, {}, {}, {}};
    if (has_ordering(table.columns[index].type)) add_values(known, table.columns[index].type, column);
  }
  statistics.groups.clear();
  for (const auto& [names, distinct] : figures.groups) {
    if (std::vector<int> columns = positions_of(table, names); !columns.empty())
      statistics.groups.push_back({std::move(columns), distinct});
  }
}

// A key has as many values as the table has rows, whatever an estimate says.
void apply_keys(const Table& table, TableStatistics& statistics) {
  for (const Index& index : table.indexes) {
    if (!statistics.rows || !index.unique || index.columns.size() != 1) continue;
    ColumnStatistics& column = statistics.columns[index.columns.front()];
    column.distinct = *statistics.rows * (1 - column.null_fraction.value_or(0));
  }
}

void apply(const ManualColumnStatistics& manual, Type type, std::optional<double> rows, ColumnStatistics& column) {
  if (manual.distinct || manual.min || manual.max) {
    column.common_values.clear();  // they would speak against what was set
    column.histogram.clear();
  }
  if (manual.distinct) column.distinct = manual.distinct;
  if (manual.nulls && rows > 0) column.null_fraction = std::min(*manual.nulls / *rows, 1.0);
  if (manual.min) column.min = value_or_null(manual.min, type);
  if (manual.max) column.max = value_or_null(manual.max, type);
}

}  // namespace

std::shared_ptr<const TableStatistics> statistics_for(const Table& table, const FigureSources& figures) {
  const bool has_manual = figures.configured != nullptr || figures.set_in_sql != nullptr;
  const bool has_reported = figures.reported != nullptr && *figures.reported != TableFigures();
  if (!has_manual && !has_reported && figures.sampled == nullptr) return nullptr;
  auto statistics = std::make_shared<TableStatistics>();
  statistics->columns.resize(table.columns.size());
  const bool uses_sample = figures.sampled != nullptr && !(has_reported && figures.reported->analyzed);
  statistics->origin = has_manual ? "manual" : uses_sample ? "sample" : "source";
  if (has_reported) apply(table, *figures.reported, *statistics);
  if (uses_sample) apply(table, *figures.sampled, *statistics);

  ManualStatistics manual;
  for (const ManualStatistics* layer : {figures.configured, figures.set_in_sql}) {
    if (layer != nullptr) merge_into(manual, *layer);
  }
  if (manual.rows) statistics->rows = manual.rows;
  apply_keys(table, *statistics);
  for (const auto& [name, column] : manual.columns) {
    if (const std::optional<int> index = table.position_of(name))
      apply(column, table.columns[*index].type, statistics->rows, statistics->columns[*index]);
  }
  return statistics;
}

void merge_into(ManualStatistics& statistics, const ManualStatistics& changes) {
  if (changes.rows) statistics.rows = changes.rows;
  for (const auto& [name, changed] : changes.columns) {
    ManualColumnStatistics& column = statistics.columns[name];
    if (changed.distinct) column.distinct = changed.distinct;
    if (changed.nulls) column.nulls = changed.nulls;
    if (changed.min) column.min = changed.min;
    if (changed.max) column.max = changed.max;
  }
}

std::vector<int> positions_of(const Table& table, const std::vector<std::string>& names) {
  std::vector<int> positions;
  for (const std::string& name : names) {
    const std::optional<int> position = table.position_of(name);
    if (!position) return {};
    positions.push_back(*position);
  }
  return positions;
}

}  // namespace sluice
