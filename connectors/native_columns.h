#pragma once

#include <string>
#include <vector>

#include "connectors/statement_access.h"

namespace sluice {

// The columns that a query in the source's own SQL gives. Throws unless the text is one query that returns rows.
std::vector<TableColumn> native_columns(Federation& federation, const Source& source, const std::string& sql,
                                        const AccessOptions& options, Cancellation& cancellation);

}  // namespace sluice
