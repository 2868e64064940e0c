#pragma once

#include <memory>
#include <span>

#include "core/array.h"
#include "functions/accumulator.h"
#include "functions/function.h"

namespace sluice {

// The input of one group, for an aggregate whose result holds all of it.
struct Collected {
  std::span<const Vector> columns;  // one per argument, with the rows of every group
  Selection rows;                   // this group's, in their order; never empty
  Type result_type;
  const EvalContext& context;
  Arena& arena;  // the result's

  Element element(std::size_t argument, RowIndex row) const {
    return columns[argument].is_null(row) ? Element() : columns[argument].datum(row);
  }
};

using Combiner = Element (*)(const Collected& group);

std::unique_ptr<Accumulator> make_list_accumulator(Combiner combine, std::span<const Type> argument_types,
                                                   Type result_type, const EvalContext& context);

// The factory of an aggregate that keeps every row, NULLs too, and gives NULL for a group with none.
template <Combiner Combine>
std::unique_ptr<Accumulator> collect(std::span<const Type> argument_types, Type result_type,
                                     const EvalContext& context) {
  return make_list_accumulator(Combine, argument_types, result_type, context);
}

}  // namespace sluice
