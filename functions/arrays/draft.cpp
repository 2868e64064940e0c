#include "functions/arrays/draft.h"

namespace sluice {

ArrayDraft& ArrayDraft::start(Arena& arena) {
  constexpr std::size_t kKeptElements = 4096;
  thread_local ArrayDraft draft;
  draft.elements.clear();
  if (draft.elements.capacity() > kKeptElements) draft.elements.shrink_to_fit();
  draft.runs.clear();
  if (draft.runs.capacity() > kKeptElements) draft.runs.shrink_to_fit();
  draft.dimensions.clear();
  draft.arena = &arena;
  return draft;
}

void ArrayDraft::add_run_of(const Element& element, Type type, std::size_t times) {
  runs.push_back({ArrayView(make_array(*arena, type, {&element, 1}), type), 0, 1, times});
}

void ArrayDraft::take_shape(const ArrayView& array) {
  for (std::size_t i = 0; i < array.rank(); ++i) dimensions.push_back(array.dimension(i));
}

bool ArrayDraft::has_shape(const ArrayView& array, std::size_t from_dimension) const {
  if (array.rank() + from_dimension != dimensions.size()) return false;
  for (std::size_t i = 0; i < array.rank(); ++i) {
    if (array.dimension(i) != dimensions[from_dimension + i]) return false;
  }
  return true;
}

std::string_view ArrayDraft::finish(Type array_type) const {
  if (runs.empty()) return make_array(*arena, array_type.element(), elements, dimensions);
  return ArrayView::splice(*arena, runs, dimensions);
}

}  // namespace sluice
