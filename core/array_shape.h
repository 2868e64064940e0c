#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/array.h"

namespace sluice {

inline constexpr std::size_t kMaxArrayRank = 6;
inline constexpr std::size_t kMaxArrayElements = 134217727;

void check_rank(std::size_t rank);  // throws 54000
// The number of elements in an array of this shape. Throws 54000 past PostgreSQL's limits.
std::size_t element_count(std::span<const Dimension> dimensions);

constexpr std::int64_t upper_bound_of(Dimension dimension) {
  return std::int64_t{dimension.lower_bound} + dimension.length - 1;
}

std::vector<Dimension> dimensions_of(const ArrayView& array);
void append_elements(const ArrayView& array, Arena& scratch, std::vector<Element>& out);
// Writes [1:2][0:3].
void append_bounds(const ArrayView& array, std::string& out);

// `type` is an array, int2vector or oidvector.
inline ArrayView view_array(Datum array, Type type) {
  return {array.as<std::string_view>(), element_type_of(type).value_or(type)};
}

// Refuses a record whose fields are not known.
const std::vector<Field>& fields_of(Type record_type);

}  // namespace sluice
