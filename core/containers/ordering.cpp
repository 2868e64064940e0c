// Arrays and records are ordered element by element. NULL equals NULL, and comes after every value.

#include <algorithm>

#include "core/array_shape.h"
#include "core/containers/codecs.h"
#include "core/hash.h"
#include "core/three_way.h"

namespace sluice {
namespace {

int compare_elements(const Element& left, const Element& right, const Ordering& ordering, Type type) {
  if (left && right) return ordering.compare(*left, *right, type);
  return three_way(right.has_value(), left.has_value());
}

std::uint64_t mix_element(std::uint64_t hash, const Element& element, const Ordering& ordering, Type type) {
  return combine_hashes(hash, element ? ordering.hash(*element, type) : 1);
}

int compare_shapes(const ArrayView& left, const ArrayView& right) {
  if (left.size() != right.size()) return three_way(left.size(), right.size());
  if (left.rank() != right.rank()) return three_way(left.rank(), right.rank());
  for (const auto member : {&Dimension::length, &Dimension::lower_bound}) {
    for (std::size_t i = 0; i < left.rank(); ++i) {
      if (const int order = three_way(left.dimension(i).*member, right.dimension(i).*member); order != 0) return order;
    }
  }
  return 0;
}

int compare_arrays(Datum left_array, Datum right_array, Type type) {
  const Type element = element_type_of(type).value_or(type);
  const Ordering& ordering = ordering_for(element);
  const ArrayView left = view_array(left_array, type);
  const ArrayView right = view_array(right_array, type);
  if (type.is(TypeId::OidVector) && left.size() != right.size()) return compare_shapes(left, right);
  Arena scratch;
  for (std::size_t i = 0; i < std::min(left.size(), right.size()); ++i) {
    const int order = compare_elements(left.at(i, scratch), right.at(i, scratch), ordering, element);
    if (order != 0) return order;
  }
  return compare_shapes(left, right);
}

std::uint64_t hash_array(Datum datum, Type type) {
  const Type element = element_type_of(type).value_or(type);
  const Ordering& ordering = ordering_for(element);
  const ArrayView array = view_array(datum, type);
  Arena scratch;
  std::uint64_t hash = array.size();
  for (std::size_t i = 0; i < array.size(); ++i) hash = mix_element(hash, array.at(i, scratch), ordering, element);
  return hash;
}

int compare_records(Datum left, Datum right, Type type) {
  const std::vector<Field>& fields = fields_of(type);
  Arena scratch;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const int order = compare_elements(record_field(left.as<std::string_view>(), type, i, scratch),
                                       record_field(right.as<std::string_view>(), type, i, scratch),
                                       ordering_for(fields[i].type), fields[i].type);
    if (order != 0) return order;
  }
  return 0;
}

std::uint64_t hash_record(Datum datum, Type type) {
  const std::vector<Field>& fields = fields_of(type);
  Arena scratch;
  std::uint64_t hash = 0;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Element field = record_field(datum.as<std::string_view>(), type, i, scratch);
    hash = mix_element(hash, field, ordering_for(fields[i].type), fields[i].type);
  }
  return hash;
}

template <auto Compare>
bool equal_by(Datum left, Datum right, Type type) {
  return left.as<std::string_view>() == right.as<std::string_view>() || Compare(left, right, type) == 0;
}

}  // namespace

const Ordering kArrayOrdering{compare_arrays, equal_by<compare_arrays>, hash_array};
const Ordering kRecordOrdering{compare_records, equal_by<compare_records>, hash_record};

}  // namespace sluice
