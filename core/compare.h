#pragma once

#include <cstdint>
#include <span>

#include "core/vector.h"

namespace sluice {

// SQL's order and equality for one type, with its collation, over values that are not NULL. Equal values hash alike
// (1.5 and 1.50, 0 and -0, '1 mon' and '30 days'), and all integer types agree with each other.
struct Ordering {
  int (*compare)(Datum left, Datum right, Type type);
  bool (*equal)(Datum left, Datum right, Type type);
  std::uint64_t (*hash)(Datum datum, Type type);
};

bool has_ordering(Type type);  // false for json, xml and carried types
// Look it up once per column. A type without an order gets that of its bytes.
const Ordering& ordering_for(Type type);

// Whether values are equal and ordered exactly as their bytes are (memcmp, then length).
bool orders_by_bytes(Type type);

// Mixes each row's hash into `hashes`. NULLs hash alike.
void mix_hashes(const Vector& column, std::span<std::uint64_t> hashes);

int compare(const Value& left, const Value& right);  // neither is NULL

}  // namespace sluice
