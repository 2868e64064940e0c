#pragma once

#include "core/codec.h"
#include "core/compare.h"

namespace sluice {

extern const Codec kTextCodec;  // also of unknown, aclitem, pg_node_tree and most carried types
extern const Codec kVarcharCodec;
extern const Codec kBpcharCodec;
extern const Codec kNameCodec;
extern const Codec kCharCodec;  // a "char" is stored as one byte, or as none when it is zero
extern const Codec kByteaCodec;
extern const Codec kXmlCodec;  // takes any text: casts check it

extern const Ordering kBpcharOrdering;    // in any collation
extern const Ordering kCollatedOrdering;  // of text, varchar and name in an ICU collation

}  // namespace sluice
