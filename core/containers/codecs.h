#pragma once

#include "core/codec.h"
#include "core/compare.h"

namespace sluice {

extern const Codec kArrayCodec;
extern const Codec kVectorCodec;  // of int2vector and oidvector
extern const Codec kRecordCodec;

extern const Ordering kArrayOrdering;  // also of int2vector and oidvector
extern const Ordering kRecordOrdering;

}  // namespace sluice
