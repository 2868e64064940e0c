#include "core/compare.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/collation.h"
#include "core/containers/codecs.h"
#include "core/hash.h"
#include "core/json/codecs.h"
#include "core/numeric/numeric.h"
#include "core/text/codecs.h"
#include "core/three_way.h"
#include "core/time/codecs.h"

namespace sluice {
namespace {

constexpr std::uint64_t kHashOfNull = 0x8f3f73b5cf1c9ade;

int compare_values(std::int64_t left, std::int64_t right) { return three_way(left, right); }

// NaN equals NaN, and is above everything else.
int compare_values(double left, double right) {
  if (left < right) return -1;
  if (left > right) return 1;
  return static_cast<int>(std::isnan(left)) - static_cast<int>(std::isnan(right));
}

int compare_values(NumericValue left, NumericValue right) { return numeric_compare(left, right); }
int compare_values(std::string_view left, std::string_view right) { return std::clamp(left.compare(right), -1, 1); }

// Bits that are the same for equal values, and seldom for others.
std::uint64_t fingerprint(std::int64_t value) { return static_cast<std::uint64_t>(value); }
std::uint64_t fingerprint(double value) { return std::isnan(value) ? 1 : std::bit_cast<std::uint64_t>(value + 0.0); }
std::uint64_t fingerprint(NumericValue value) { return numeric_hash(value); }
std::uint64_t fingerprint(std::string_view value) { return hash_bytes(value); }

template <class T>
constexpr Ordering kOrderingOf{
    [](Datum left, Datum right, Type) { return compare_values(left.as<T>(), right.as<T>()); },
    [](Datum left, Datum right, Type) {
      if constexpr (std::is_same_v<T, std::string_view>) {
        return left.as<T>() == right.as<T>();
      } else {
        return compare_values(left.as<T>(), right.as<T>()) == 0;
      }
    },
    [](Datum datum, Type) { return combine_hashes(0, fingerprint(datum.as<T>())); }};

template <class RowHash>
void mix_rows(const Vector& column, std::span<std::uint64_t> hashes, RowHash hash_of_row) {
  if (hashes.empty()) return;
  if (column.is_constant()) {
    const std::uint64_t same = column.is_null(0) ? kHashOfNull : hash_of_row(0);
    for (std::uint64_t& hash : hashes) hash = combine_hashes(hash, same);
    return;
  }
  const std::uint8_t* nulls = column.nulls();
  for (std::size_t row = 0; row < hashes.size(); ++row) {
    hashes[row] = combine_hashes(hashes[row], nulls != nullptr && nulls[row] != 0 ? kHashOfNull : hash_of_row(row));
  }
}

template <class T>
void mix_values(const Vector& column, std::span<std::uint64_t> hashes) {
  mix_rows(column, hashes, [values = column.values<T>()](std::size_t row) { return fingerprint(values[row]); });
}

}  // namespace

bool has_ordering(Type type) {
  switch (type.id) {
    case TypeId::Json:
    case TypeId::JsonPath:
    case TypeId::Xml:
    case TypeId::Carried:
    case TypeId::Void: return false;
    case TypeId::Record:
      return type.detail == nullptr || std::all_of(type.detail->fields.begin(), type.detail->fields.end(),
                                                   [](const Field& field) { return has_ordering(field.type); });
    default: return true;
  }
}

const Ordering& ordering_for(Type type) {
  switch (type.physical()) {
    case Physical::Int: return kOrderingOf<std::int64_t>;
    case Physical::Float: return kOrderingOf<double>;
    case Physical::Numeric: return kOrderingOf<NumericValue>;
    case Physical::Interval: return kIntervalOrdering;
    case Physical::Bytes: break;
  }
  if (type.is_array) return kArrayOrdering;
  switch (type.id) {
    case TypeId::Bpchar: return kBpcharOrdering;
    case TypeId::Jsonb: return kJsonbOrdering;
    case TypeId::Int2Vector:
    case TypeId::OidVector: return kArrayOrdering;
    case TypeId::Record: return kRecordOrdering;
    default: return is_string(type) && is_icu(type.collation) ? kCollatedOrdering : kOrderingOf<std::string_view>;
  }
}

bool orders_by_bytes(Type type) { return &ordering_for(type) == &kOrderingOf<std::string_view>; }

void mix_hashes(const Vector& column, std::span<std::uint64_t> hashes) {
  const Type type = column.type();
  if (type.physical() == Physical::Int) return mix_values<std::int64_t>(column, hashes);
  if (type.physical() == Physical::Float) return mix_values<double>(column, hashes);
  if (type.physical() == Physical::Numeric) return mix_values<NumericValue>(column, hashes);
  const Ordering& ordering = ordering_for(type);
  if (orders_by_bytes(type) || (&ordering == &kCollatedOrdering && is_deterministic(type.collation))) {
    return mix_values<std::string_view>(column, hashes);
  }
  mix_rows(column, hashes, [&](std::size_t row) { return ordering.hash(column.datum(row), type); });
}

int compare(const Value& left, const Value& right) {
  return ordering_for(left.type()).compare(left.datum(), right.datum(), left.type());
}

}  // namespace sluice
