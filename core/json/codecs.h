#pragma once

#include "core/codec.h"
#include "core/compare.h"

namespace sluice {

extern const Codec kJsonCodec;
extern const Codec kJsonbCodec;
extern const Codec kJsonPathCodec;

extern const Ordering kJsonbOrdering;

}  // namespace sluice
