#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include "functions/function.h"

namespace sluice {

// The optional first parameter of a function given to vectorise<>.
struct Scope {
  const KernelCall& call;
  const EvalContext& context;
  Arena& arena;  // the result's

  Type argument_type(std::size_t index) const { return call.arguments[index].type(); }
};

// A vector of the call's result type that is NULL where any argument is, and keeps the arguments' bytes alive.
Vector strict_result(const KernelCall& call);

// The kernel of what changes no stored bits: unary plus, and some casts.
Vector first_argument(const KernelCall& call);

// An argument's place in memory, held by value so that the compiler need not fetch it again after each result.
template <class T>
class Cells {
 public:
  explicit Cells(const Vector& vector)
      : values_(vector.values<Stored>()), row_mask_(vector.is_constant() ? 0 : ~std::size_t{0}) {}
  T operator[](std::size_t row) const { return static_cast<T>(values_[row & row_mask_]); }

 private:
  using Stored = std::conditional_t<std::is_same_v<T, bool>, std::int64_t, T>;
  static_assert(sizeof(Stored) >= 8, "integers are std::int64_t and floats are double");

  const Stored* values_;
  std::size_t row_mask_;
};

template <>
class Cells<Datum> {
 public:
  explicit Cells(const Vector& vector) : vector_(vector) {}
  Datum operator[](std::size_t row) const { return vector_.datum(row); }

 private:
  const Vector& vector_;
};

// Takes the results that vectorise<> does.
template <class T>
void write_cell(Vector& result, std::size_t row, const T& value) {
  if constexpr (std::is_same_v<T, Datum>) {
    result.set(row, value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    result.values<std::string_view>()[row] = result.arena().store(value);
  } else if constexpr (std::is_integral_v<T>) {
    result.values<std::int64_t>()[row] = static_cast<std::int64_t>(value);
  } else {
    static_assert(sizeof(T) >= 8, "floats are double");
    result.values<T>()[row] = value;
  }
}

template <class T>
void write_cell(Vector& result, std::size_t row, const std::optional<T>& value) {
  value ? write_cell(result, row, *value) : result.set_null(row);
}

namespace vectorise_detail {

template <auto RowFunction, class... Arguments, std::size_t... Index, class... Leading>
void run(const KernelCall& call, Vector& result, std::index_sequence<Index...> /*unused*/, Leading&... leading) {
  [[maybe_unused]] const std::tuple<Cells<std::decay_t<Arguments>>...> arguments{
      Cells<std::decay_t<Arguments>>(call.arguments[Index])...};
  const std::uint8_t* skipped = result.nulls();
  for (std::size_t row = 0, rows = call.rows; row < rows; ++row) {
    if (skipped != nullptr && skipped[row] != 0) continue;
    write_cell(result, row, RowFunction(leading..., std::get<Index>(arguments)[row]...));
  }
}

template <auto RowFunction, class Result, class... Arguments>
void dispatch(const KernelCall& call, Vector& result, Result (* /*unused*/)(Scope&, Arguments...)) {
  Scope scope{call, call.context, result.arena()};
  run<RowFunction, Arguments...>(call, result, std::index_sequence_for<Arguments...>{}, scope);
}

template <auto RowFunction, class Result, class... Arguments>
void dispatch(const KernelCall& call, Vector& result, Result (* /*unused*/)(Arguments...)) {
  run<RowFunction, Arguments...>(call, result, std::index_sequence_for<Arguments...>{});
}

}  // namespace vectorise_detail

// The strict kernel of a function of one row: Result f([Scope&,] Argument...). Arguments are std::int64_t, bool,
// double, NumericValue, IntervalValue, std::string_view or Datum. The result is one of those (pointing into an
// argument or the scope's arena), a std::string, or a std::optional of any of them.
template <auto RowFunction>
Vector vectorise(const KernelCall& call) {
  Vector result = strict_result(call);
  vectorise_detail::dispatch<RowFunction>(call, result, RowFunction);
  return result;
}

}  // namespace sluice
