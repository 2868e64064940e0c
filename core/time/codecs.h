#pragma once

#include "core/codec.h"
#include "core/compare.h"

namespace sluice {

extern const Codec kDateCodec, kTimeCodec, kTimeTzCodec, kTimestampCodec, kTimestampTzCodec, kIntervalCodec;
extern const Ordering kIntervalOrdering;

}  // namespace sluice
