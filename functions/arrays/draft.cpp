#include "functions/arrays/draft.h"

#include "core/error.h"

namespace sluice {

ArrayDraft& ArrayDraft::start(Arena& arena) {
  constexpr std::size_t kKeptElements = 4096;
  thread_local ArrayDraft draft;
  draft.elements.clear();
  if (draft.elements.capacity() > kKeptElements) draft.elements.shrink_to_fit();
  draft.dimensions.clear();
  draft.arena = &arena;
  return draft;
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

ElementEquality::ElementEquality(Type array_type)
    : type_(element_type_of(array_type).value_or(array_type)), ordering_(ordering_for(type_)) {
  if (has_ordering(type_)) return;
  throw SqlError(SqlState::UndefinedFunction, "could not identify an equality operator for type {}", type_name(type_));
}

}  // namespace sluice
