#include "catalog/partitioning.h"

#include <algorithm>
#include <boost/crc.hpp>
#include <cstdlib>

#include "core/compare.h"

namespace sluice {
namespace {

// What applications shard by, and what MySQL's PARTITION BY HASH (key) and HASH (CRC32(key)) would give.
std::uint64_t hash_remainder(const Value& value, std::uint64_t modulus) {
  if (value.is_null()) return 0;
  if (is_integer(value.type())) {
    return static_cast<std::uint64_t>(std::abs(value.as<std::int64_t>() % static_cast<std::int64_t>(modulus)));
  }
  const auto text = value.as<std::string_view>();
  boost::crc_32_type crc;
  crc.process_bytes(text.data(), text.size());
  return crc.checksum() % modulus;
}

}  // namespace

int KeyBounds::order(const Value& left, const Value& right) const {
  return ordering_for(type).compare(left.datum(), right.datum(), type);
}

bool KeyBounds::admits(const Value& value) const {
  if (kind == Kind::Hash) return hash_remainder(value, modulus) == remainder;
  if (kind == Kind::Range) {
    return !value.is_null() && (from.is_null() || order(from, value) <= 0) && (to.is_null() || order(value, to) < 0);
  }
  const auto less = [&](const Value& left, const Value& right) { return order(left, right) < 0; };
  const bool listed = value.is_null() ? lists_null : std::binary_search(values.begin(), values.end(), value, less);
  return listed == (kind == Kind::Among);
}

bool KeyBounds::same_as(const KeyBounds& other) const {
  const auto same = [&](const Value& left, const Value& right) {
    return left.is_null() || right.is_null() ? left.is_null() == right.is_null() : order(left, right) == 0;
  };
  return kind == other.kind && key == other.key && compares_as(type, other.type) && same(from, other.from) &&
         same(to, other.to) &&
         std::equal(values.begin(), values.end(), other.values.begin(), other.values.end(), same) &&
         lists_null == other.lists_null && modulus == other.modulus && remainder == other.remainder;
}

bool compares_as(Type left, Type right) {
  const auto is_textual = [](Type type) { return is_string(type) && type.id != TypeId::Bpchar; };
  return left.collation == right.collation &&
         (left.same_base(right) || (is_integer(left) && is_integer(right)) || (is_textual(left) && is_textual(right)));
}

}  // namespace sluice
