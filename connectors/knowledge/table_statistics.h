#pragma once

#include <memory>

#include "catalog/config.h"
#include "catalog/statistics.h"
#include "connectors/driver/description.h"

namespace sluice {

// The figures that there are for one table. Any may be null.
struct FigureSources {
  const TableFigures* reported = nullptr;
  const TableFigures* sampled = nullptr;
  const ManualStatistics* configured = nullptr;
  const ManualStatistics* set_in_sql = nullptr;
};

// What the planner is to believe: the source's own figures, or a sample's where it has none, with the manual ones on
// top. Null when nothing is known.
std::shared_ptr<const TableStatistics> statistics_for(const Table& table, const FigureSources& figures);

// Replaces the figures that `changes` has.
void merge_into(ManualStatistics& statistics, const ManualStatistics& changes);

// The positions of these columns; empty unless the table has them all.
std::vector<int> positions_of(const Table& table, const std::vector<std::string>& names);

}  // namespace sluice
