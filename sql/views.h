#pragma once

#include "sql/binder.h"

namespace sluice {

// The query of a view or materialised view of the gateway's, with its owner's rights. Its result is the table's
// columns.
BoundQuery bind_view_query(const TablePtr& view, const BindContext& context);

}  // namespace sluice
