#pragma once

#include "executor/aggregation/call_input.h"
#include "executor/runtime/context.h"
#include "functions/windows/window_partition.h"

namespace sluice::execution {

// The aggregate over each row's frame, in O(n log n) at worst.
Vector aggregate_frames(const CallInput& call, const Batch& rows, std::span<const FramePieces> frames,
                        const Context& context);

}  // namespace sluice::execution
