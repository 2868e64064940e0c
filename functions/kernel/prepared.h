#pragma once

#include <optional>
#include <string_view>

#include "functions/kernel/vectorise.h"

namespace sluice {

// The strict kernel of a function with a text argument that is costly to interpret and seldom varies: a unit, a zone
// or a format. Calls prepare(text) when the text changes, and compute(prepared, row, arena) for each row.
template <class Prepare, class Compute>
Vector map_prepared(const KernelCall& call, std::size_t text_argument, Prepare prepare, Compute compute) {
  Vector result = strict_result(call);
  Arena& arena = result.arena();
  const Vector& texts = call.arguments[text_argument];
  std::optional<decltype(prepare(std::string_view()))> prepared;
  std::string_view prepared_text;
  for (std::size_t row = 0; row < call.rows; ++row) {
    if (result.is_null(row)) continue;
    if (!prepared || (!texts.is_constant() && texts.get<std::string_view>(row) != prepared_text)) {
      prepared_text = texts.get<std::string_view>(row);
      prepared.emplace(prepare(prepared_text));
    }
    vectorise_detail::write(result, row, compute(*prepared, row, arena));
  }
  return result;
}

}  // namespace sluice
