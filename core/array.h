#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/vector.h"

namespace sluice {

// Arrays (int2vector and oidvector too) and records are flat, position-independent bytes, so that they are stored,
// copied and spilled as strings are. Elements that are read point into those bytes, or into `scratch`.

struct Dimension {
  std::int32_t length;
  std::int32_t lower_bound = 1;
  bool operator==(const Dimension&) const = default;
};

using Element = std::optional<Datum>;  // nullopt is NULL

struct ArrayRun;

class ArrayView {
 public:
  ArrayView(std::string_view bytes, Type element_type);

  std::size_t size() const { return size_; }  // of all dimensions together
  std::size_t rank() const { return rank_; }  // 0 when empty
  Dimension dimension(std::size_t index) const;
  Element at(std::size_t index, Arena& scratch) const;  // from 0, in storage order; constant time

  // An array of these runs in turn, whose elements are copied as they are stored. `dimensions` is as for make_array().
  static std::string_view splice(Arena& arena, std::span<const ArrayRun> runs, std::span<const Dimension> dimensions);

 private:
  std::string_view bytes_;
  Physical physical_;
  std::size_t size_ = 0;
  std::size_t rank_ = 0;
};

// Neighbouring elements of an array, in storage order.
struct ArrayRun {
  ArrayView array;
  std::size_t first;
  std::size_t count;
  std::size_t times = 1;
};

// With no `dimensions`, the array has one, from 1.
std::string_view make_array(Arena& arena, Type element_type, std::span<const Element> elements,
                            std::span<const Dimension> dimensions = {});
Value array_value(const Vector& elements);
Vector array_elements(const Value& array);

// The type of the elements of an array, int2vector or oidvector; nullopt for other types.
std::optional<Type> element_type_of(Type type);

std::string_view make_record(Arena& arena, Type record_type, std::span<const Element> fields);
Element record_field(std::string_view record, Type record_type, std::size_t index, Arena& scratch);

}  // namespace sluice
