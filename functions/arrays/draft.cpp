#include "functions/arrays/draft.h"

namespace sluice {

void ArrayDraft::add_run_of(const Element& element, Type type, std::size_t times) {
  runs.push_back({ArrayView(make_array(arena, type, {&element, 1}), type), 0, 1, times});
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
  if (runs.empty()) return make_array(arena, array_type.element(), elements, dimensions);
  return ArrayView::splice(arena, runs, dimensions);
}

}  // namespace sluice
