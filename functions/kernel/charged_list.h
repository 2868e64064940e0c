#pragma once

#include <absl/container/inlined_vector.h>

#include <cstddef>

#include "core/memory.h"

namespace sluice {

// A list that a kernel builds for one row. A short one allocates nothing, and a long one is charged to the statement,
// since its items can be many times larger than the input that they come from.
template <class T, std::size_t Inline = 16>
class ChargedList {
 public:
  void push_back(const T& item) {
    if (items_.size() == items_.capacity()) reserve(2 * items_.size());
    items_.push_back(item);
  }
  void reserve(std::size_t count) {
    if (count <= items_.capacity()) return;
    charge_.set(count * sizeof(T));
    items_.reserve(count);
  }
  void pop_back() { items_.pop_back(); }

  bool empty() const { return items_.empty(); }
  std::size_t size() const { return items_.size(); }
  const T* begin() const { return items_.data(); }
  const T* end() const { return items_.data() + items_.size(); }
  const T& operator[](std::size_t index) const { return items_[index]; }
  T& back() { return items_.back(); }

 private:
  absl::InlinedVector<T, Inline> items_;
  MemoryCharge charge_;
};

}  // namespace sluice
