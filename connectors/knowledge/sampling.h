#pragma once

#include "connectors/driver/catalog_queries.h"

namespace sluice {

// Counts a table's rows at its source, and works out its columns' figures from a random sample of them.
// A table with fewer rows than `whole_below` is read whole.
TableFigures sample_table(CatalogReader& reader, const Table& table, double whole_below);

// The same figures from a sample that is at hand, of a table with this many rows.
TableFigures figures_of_sample(const Table& table, const Batch& sample, double rows);

}  // namespace sluice
