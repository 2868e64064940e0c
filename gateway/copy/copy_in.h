#pragma once

#include <memory>

#include "connectors/row_stream.h"
#include "core/eval_context.h"
#include "gateway/copy/copy_options.h"

namespace sluice {

// Sends CopyInResponse, and gives the rows that the client then sends, to its CopyDone. Everything given outlives it.
std::unique_ptr<RowStream> copy_in(std::span<const Type> column_types, const CopyOptions& options, Client& client,
                                   const EvalContext& context);

}  // namespace sluice
