#pragma once

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "core/memory.h"

namespace sluice {

// A growing, charged array of plain structs that start as zero bits.
template <class State>
class StateArray {
 public:
  static_assert(std::is_trivially_copyable_v<State>);

  void grow_to(std::size_t count) {
    if (count <= size_) return;
    if (count * sizeof(State) > buffer_.size()) buffer_.resize(std::max(count * sizeof(State), 2 * buffer_.size()));
    std::memset(static_cast<void*>(data() + size_), 0, (count - size_) * sizeof(State));
    size_ = count;
  }
  std::size_t size() const { return size_; }
  State* data() const { return buffer_.data<State>(); }
  State& operator[](std::size_t index) const { return data()[index]; }

 private:
  Buffer buffer_;
  std::size_t size_ = 0;
};

}  // namespace sluice
