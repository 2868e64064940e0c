#pragma once

#include <cstdint>
#include <memory>

#include "catalog/table.h"
#include "core/cancellation.h"
#include "gateway/matviews/row_file.h"

namespace sluice {

class InternalSession;

// Differs between two definitions of a materialised view unless the rows of one are good for the other.
std::uint64_t identity_of(const Table& view);

// Runs the view's query in the session, as a command of its own, and writes all its rows.
std::shared_ptr<const RowFile> write_view_rows(const TablePtr& view, InternalSession& session, RowFileWriter& writer,
                                               Cancellation& cancellation);

}  // namespace sluice
