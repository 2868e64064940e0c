#pragma once

namespace sluice {

// -1, 0 or 1 as `left` is less than, equal to or greater than `right`, without a branch.
template <class T>
constexpr int three_way(T left, T right) {
  return static_cast<int>(left > right) - static_cast<int>(left < right);
}

}  // namespace sluice
