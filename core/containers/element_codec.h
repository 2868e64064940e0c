#pragma once

#include <string>

#include "core/array.h"
#include "core/big_endian.h"
#include "core/codec.h"

namespace sluice {

// An element of an array or a field of a record, in the binary format: its length, or -1 for NULL, and its bytes.
Element read_binary_element(BigEndianReader& reader, Type type, const EvalContext& context, Arena& arena);
void write_binary_element(const Element& element, Type type, const EvalContext& context, std::string& out);

// Throws 42804 when binary input names another built-in type than `expected`.
void check_binary_type(Oid given, Type expected);

}  // namespace sluice
