#pragma once

#include <memory>
#include <string_view>
#include <type_traits>

#include "functions/kernel/vectorise.h"

namespace sluice {

// What `prepare` makes of a text argument that is costly to interpret and seldom varies: a unit, a zone or a pattern.
// It is made again only when the text changes.
template <class Prepare>
class Prepared {
 public:
  Prepared(const Vector& texts, Prepare prepare) : texts_(texts), prepare_(prepare) {}

  const auto& at(std::size_t row) {
    if (!prepared_ || (!texts_.is_constant() && texts_.get<std::string_view>(row) != text_)) {
      text_ = texts_.get<std::string_view>(row);
      prepared_ = std::make_unique<Result>(prepare_(text_));
    }
    return *prepared_;
  }

 private:
  using Result = std::invoke_result_t<Prepare, std::string_view>;

  const Vector& texts_;
  Prepare prepare_;
  std::string_view text_;
  std::unique_ptr<Result> prepared_;
};

// The strict kernel of compute(prepared, row, arena).
template <class Prepare, class Compute>
Vector map_prepared(const KernelCall& call, std::size_t text_argument, Prepare prepare, Compute compute) {
  Vector result = strict_result(call);
  Arena& arena = result.arena();
  Prepared prepared(call.arguments[text_argument], prepare);
  for (std::size_t row = 0; row < call.rows; ++row) {
    if (!result.is_null(row)) write_cell(result, row, compute(prepared.at(row), row, arena));
  }
  return result;
}

}  // namespace sluice
