#include "connectors/knowledge/sampling.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "core/codec.h"
#include "core/compare.h"

namespace sluice {
namespace {

constexpr double kSampleRows = 30'000;
constexpr std::size_t kMaxSampleBytes = std::size_t{128} << 20U;
constexpr std::size_t kTargetValues = 100;  // common values, and buckets
constexpr std::size_t kMaxValueBytes = 256;
constexpr std::size_t kMaxPairedColumns = 8;

struct Run {
  RowIndex row;  // one that has the value
  std::size_t count;
};

// Haas and Stokes's estimator, from how many values the sample has, and how many of them just once.
double estimate_distinct(const std::vector<Run>& runs, double scale) {
  double sampled = 0;
  double singles = 0;
  for (const Run& run : runs) {
    sampled += static_cast<double>(run.count);
    singles += run.count == 1 ? 1 : 0;
  }
  return runs.empty() ? 0
                      : std::round(sampled * static_cast<double>(runs.size()) / (sampled - singles + singles / scale));
}

template <class Equal>
std::vector<Run> runs_of(const std::vector<RowIndex>& sorted, Equal equal) {
  std::vector<Run> runs;
  for (const RowIndex row : sorted) {
    if (runs.empty() || !equal(runs.back().row, row)) runs.push_back({row, 0});
    ++runs.back().count;
  }
  return runs;
}

// Of each value's rank with its place in the sample, which came in storage order.
double correlation_of(const std::vector<RowIndex>& sorted, std::size_t rows) {
  const auto count = static_cast<double>(sorted.size());
  double squares = 0;
  for (std::size_t rank = 0; rank < sorted.size(); ++rank) {
    squares += std::pow(static_cast<double>(rank) - sorted[rank] * count / static_cast<double>(rows), 2);
  }
  return count < 2 ? 1 : std::clamp(1 - 6 * squares / (count * (count * count - 1)), -1.0, 1.0);
}

void describe_values(const Vector& values, std::vector<Run> runs, std::size_t present, ColumnFigures& figures) {
  const auto text = [&](const Run& run) { return to_text(values.value(run.row)).substr(0, kMaxValueBytes); };
  figures.min = text(runs.front());
  figures.max = text(runs.back());
  std::vector<Run*> by_count;
  by_count.reserve(runs.size());
  for (Run& run : runs) by_count.push_back(&run);
  std::stable_sort(by_count.begin(), by_count.end(),
                   [](const Run* left, const Run* right) { return left->count > right->count; });
  const double usual = static_cast<double>(present) / static_cast<double>(runs.size());
  const double least = runs.size() <= kTargetValues ? 0 : usual + 3 * std::sqrt(usual);  // beyond chance
  by_count.resize(std::min(by_count.size(), kTargetValues));
  for (Run* run : by_count) {
    if (static_cast<double>(run->count) < least) break;
    figures.common_values.emplace_back(text(*run),
                                       static_cast<double>(run->count) / static_cast<double>(values.size()));
    present -= std::exchange(run->count, 0);
  }
  if (present < 2) return;
  const std::size_t buckets = std::min(kTargetValues, present - 1);
  std::size_t passed = 0;
  for (const Run& run : runs) {
    passed += run.count;
    while (figures.histogram.size() <= buckets && figures.histogram.size() * (present - 1) / buckets < passed) {
      figures.histogram.push_back(text(run));
    }
  }
}

ColumnFigures figures_of(const Vector& values, double scale) {
  const Type type = values.type();
  std::vector<RowIndex> rows;
  double bytes = 0;
  for (RowIndex row = 0; row < values.size(); ++row) {
    if (values.is_null(row)) continue;
    rows.push_back(row);
    bytes += static_cast<double>(type.physical() == Physical::Bytes ? values.get<std::string_view>(row).size()
                                                                    : sizeof(std::int64_t));
  }
  ColumnFigures figures;
  figures.null_fraction = 1 - static_cast<double>(rows.size()) / static_cast<double>(values.size());
  if (rows.empty()) return figures;
  figures.width = bytes / static_cast<double>(rows.size());
  const auto order = [&, compare = ordering_for(type).compare](RowIndex left, RowIndex right) {
    return compare(values.datum(left), values.datum(right), type);
  };
  std::stable_sort(rows.begin(), rows.end(), [&](RowIndex left, RowIndex right) { return order(left, right) < 0; });
  std::vector<Run> runs = runs_of(rows, [&](RowIndex left, RowIndex right) { return order(left, right) == 0; });
  figures.distinct = estimate_distinct(runs, scale);
  if (!has_ordering(type)) return figures;
  figures.correlation = correlation_of(rows, values.size());
  describe_values(values, std::move(runs), rows.size(), figures);
  return figures;
}

double distinct_combinations(const Batch& sample, const std::vector<int>& columns, double scale) {
  std::vector<std::uint64_t> hashes(sample.rows);
  for (const int column : columns) mix_hashes(sample.columns[column], hashes);
  std::vector<RowIndex> rows(sample.rows);
  std::iota(rows.begin(), rows.end(), 0);
  std::sort(rows.begin(), rows.end(), [&](RowIndex left, RowIndex right) { return hashes[left] < hashes[right]; });
  return estimate_distinct(runs_of(rows, [&](RowIndex left, RowIndex right) { return hashes[left] == hashes[right]; }),
                           scale);
}

// The columns that are joined on together, and pairs of those with few values, which are filtered and grouped by.
std::set<std::vector<int>> groups_of(const Table& table, const TableFigures& figures) {
  std::set<std::vector<int>> groups;
  for (const Index& index : table.indexes) {
    for (std::vector<int> prefix = index.columns; prefix.size() > 1; prefix.pop_back()) groups.insert(prefix);
  }
  for (const ForeignKey& key : table.foreign_keys) {
    if (key.columns.size() > 1) groups.insert(key.columns);
  }
  std::vector<int> few;
  for (int column = 0; column < std::ssize(table.columns) && few.size() < kMaxPairedColumns; ++column) {
    const double distinct = figures.columns.at(table.columns[column].name).distinct.value_or(0);
    if (distinct < 2 || distinct * distinct > *figures.rows) continue;
    for (const int other : few) groups.insert({other, column});
    few.push_back(column);
  }
  return groups;
}

Batch read_sample(CatalogReader& reader, const Table& table, const std::string& name, double share) {
  SourceQuery query;
  std::vector<VectorBuilder> builders;
  for (const TableColumn& column : table.columns) {
    query.sql += (builders.empty() ? "SELECT " : ", ") + reader.quote(column.name);
    query.columns.push_back({column.type, table.name + "." + column.name, false, column.retyped});
    builders.emplace_back(column.type);
  }
  query.sql += " FROM " + name;
  const std::string& random = reader.server().random_fraction;
  if (share < 1 && !random.empty()) query.sql += fmt::format(" WHERE {} < {:.12f}", random, share);
  double due = 0;  // a source that cannot pick rows at random sends them all, and evenly spaced ones are kept
  Batch sample;
  std::size_t bytes = 0;
  reader.read(query, [&](const Batch& batch) {
    std::vector<RowIndex> kept;
    for (RowIndex row = 0; row < batch.rows && bytes < kMaxSampleBytes; ++row) {
      due += random.empty() ? share : 1;
      if (due < 1) continue;
      due -= 1;
      kept.push_back(row);
    }
    bytes += batch.footprint() * kept.size() / batch.rows;
    sample.rows += kept.size();
    for (std::size_t column = 0; column < builders.size(); ++column)
      builders[column].append_rows(batch.columns[column], kept);
  });
  for (VectorBuilder& builder : builders) sample.columns.push_back(builder.finish());
  return sample;
}

}  // namespace

TableFigures sample_table(CatalogReader& reader, const Table& table, double whole_below) {
  const std::string name = reader.quote(TableName{table.source_schema, table.name});
  double rows = 0;
  reader.read("SELECT count(*) FROM " + name, 1, [&](const CatalogRow& row) { rows = row.number(0).value_or(0); });
  const double sampled = rows < whole_below ? rows : std::min(kSampleRows, std::max(whole_below, rows / 2));
  const double share = sampled < rows ? sampled / rows : 1;
  return figures_of_sample(table, table.columns.empty() ? Batch() : read_sample(reader, table, name, share), rows);
}

TableFigures figures_of_sample(const Table& table, const Batch& sample, double rows) {
  TableFigures figures;
  figures.analyzed = true;
  figures.rows = rows;
  if (sample.rows == 0) return figures;
  const double scale = std::max(1.0, rows / static_cast<double>(sample.rows));
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    figures.columns[table.columns[column].name] = figures_of(sample.columns[column], scale);
  }
  for (const std::vector<int>& group : groups_of(table, figures)) {
    std::vector<std::string> names;
    names.reserve(group.size());
    for (const int column : group) names.push_back(table.columns[column].name);
    figures.groups[names] = distinct_combinations(sample, group, scale);
  }
  return figures;
}

}  // namespace sluice
