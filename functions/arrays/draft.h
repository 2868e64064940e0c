#pragma once

#include <string_view>
#include <vector>

#include "core/array_shape.h"
#include "core/compare.h"

namespace sluice {

// An array being put together. Each thread has one, so that a row costs no allocation.
struct ArrayDraft {
  std::vector<Element> elements;
  std::vector<Dimension> dimensions;  // none stands for one, from 1
  Arena* arena = nullptr;

  static ArrayDraft& start(Arena& arena);

  void add(const ArrayView& array) { append_elements(array, *arena, elements); }
  void take_shape(const ArrayView& array);
  bool has_shape(const ArrayView& array, std::size_t from_dimension = 0) const;
  std::string_view finish(Type array_type) const {
    return make_array(*arena, array_type.element(), elements, dimensions);
  }
};

// Compares elements as array functions do: NULL is equal to NULL.
class ElementEquality {
 public:
  explicit ElementEquality(Type array_type);  // throws 42883 for a type without equality
  bool operator()(const Element& left, const Element& right) const {
    return left && right ? ordering_.equal(*left, *right, type_) : !left && !right;
  }

 private:
  Type type_;
  const Ordering& ordering_;
};

}  // namespace sluice
