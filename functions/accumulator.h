#pragma once

#include <span>

#include "core/vector.h"

namespace sluice {

// The running states of one aggregate call, one per group. The executor applies FILTER, DISTINCT and ORDER BY first.
// An accumulator copies what it keeps, and charges it to the current memory account.
class Accumulator {
 public:
  virtual ~Accumulator() = default;

  // Adds empty groups up to this count.
  virtual void resize(std::size_t groups) = 0;
  // Folds row i of the arguments, which may be constant, into group groups[i].
  virtual void update(std::span<const Vector> arguments, Selection groups) = 0;
  // Folds group from[i] of `other`, made by the same factory, into group into[i], as if its rows came later.
  // `other` is unchanged, and is not this accumulator.
  virtual void merge(const Accumulator& other, Selection from, Selection into) = 0;
  // The results of these groups, in a vector that owns its bytes. The groups can be updated further.
  virtual Vector finish(std::size_t first, std::size_t count) = 0;
};

}  // namespace sluice
