#pragma once

#include <absl/container/inlined_vector.h>

#include <string_view>

#include "core/array_shape.h"
#include "functions/kernel/charged_list.h"

namespace sluice {

// An array being put together, either of single elements or of runs of other arrays.
struct ArrayDraft {
  explicit ArrayDraft(Arena& result_arena) : arena(result_arena) {}

  void add(const ArrayView& array) { runs.push_back({array, 0, array.size()}); }
  void add_run_of(const Element& element, Type type, std::size_t times = 1);
  void take_shape(const ArrayView& array);
  bool has_shape(const ArrayView& array, std::size_t from_dimension = 0) const;
  std::string_view finish(Type array_type) const;

  Arena& arena;
  ChargedList<Element> elements;
  ChargedList<ArrayRun, 4> runs;
  absl::InlinedVector<Dimension, kMaxArrayRank> dimensions;  // none stands for one, from 1
};

}  // namespace sluice
