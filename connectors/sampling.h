#pragma once

#include "connectors/catalog_queries.h"

namespace sluice {

// Counts a table's rows at its source, and works out its columns' figures from a random sample of them.
TableFigures sample_table(CatalogReader& reader, const Table& table);

}  // namespace sluice
