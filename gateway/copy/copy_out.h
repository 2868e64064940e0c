#pragma once

#include "connectors/row_stream.h"
#include "core/eval_context.h"
#include "gateway/copy/copy_options.h"

namespace sluice {

// Sends a whole COPY, from CopyOutResponse to CopyDone, and gives the number of rows.
std::uint64_t copy_out(RowStream& rows, std::span<const ResultColumn> columns, const CopyOptions& options,
                       Client& client, const EvalContext& context);

}  // namespace sluice
