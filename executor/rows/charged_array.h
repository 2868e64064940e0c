#pragma once

#include <algorithm>
#include <span>
#include <type_traits>

#include "core/memory.h"

namespace sluice::execution {

// Plain values, charged to the current memory account.
template <class T>
class ChargedArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  ChargedArray() = default;
  explicit ChargedArray(std::size_t size) : buffer_(size * sizeof(T)) {}  // uninitialised
  ChargedArray(std::size_t size, T value) : ChargedArray(size) { std::fill(begin(), end(), value); }

  std::size_t size() const { return buffer_.size() / sizeof(T); }
  std::size_t bytes() const { return buffer_.size(); }
  void resize(std::size_t size) { buffer_.resize(size * sizeof(T)); }

  T* begin() const { return buffer_.data<T>(); }
  T* end() const { return begin() + size(); }
  T& operator[](std::size_t index) const { return begin()[index]; }
  std::span<T> span() const { return {begin(), size()}; }

 private:
  Buffer buffer_;
};

}  // namespace sluice::execution
