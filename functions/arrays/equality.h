#pragma once

#include <cstdint>

#include "core/array.h"
#include "core/compare.h"
#include "core/error.h"

namespace sluice {

// Compares elements as array functions do: NULL is equal to NULL.
class ElementEquality {
 public:
  explicit ElementEquality(Type array_type)
      : type_(element_type_of(array_type).value_or(array_type)), ordering_(ordering_for(type_)) {
    if (has_ordering(type_)) return;
    throw SqlError(SqlState::UndefinedFunction, "could not identify an equality operator for type {}",
                   type_name(type_));
  }

  bool operator()(const Element& left, const Element& right) const {
    return left && right ? ordering_.equal(*left, *right, type_) : !left && !right;
  }
  std::uint64_t hash(Datum element) const { return ordering_.hash(element, type_); }

 private:
  Type type_;
  const Ordering& ordering_;
};

}  // namespace sluice
