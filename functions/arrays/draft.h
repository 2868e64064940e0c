#pragma once

#include <string_view>
#include <vector>

#include "core/array_shape.h"

namespace sluice {

// An array being put together, either of single elements or of runs of other arrays. Each thread has one, so that a row
// costs no allocation.
struct ArrayDraft {
  std::vector<Element> elements;
  std::vector<ArrayRun> runs;
  std::vector<Dimension> dimensions;  // none stands for one, from 1
  Arena* arena = nullptr;

  static ArrayDraft& start(Arena& arena);

  void add(const ArrayView& array) { runs.push_back({array, 0, array.size()}); }
  void add_run_of(const Element& element, Type type, std::size_t times = 1);
  void take_shape(const ArrayView& array);
  bool has_shape(const ArrayView& array, std::size_t from_dimension = 0) const;
  std::string_view finish(Type array_type) const;
};

}  // namespace sluice
