#pragma once

#include <optional>
#include <string>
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

namespace vectorise_detail {

template <class T>
T read(const Vector& vector, std::size_t row) {
  if constexpr (std::is_same_v<T, Datum>) {
    return vector.datum(row);
  } else if constexpr (std::is_same_v<T, bool>) {
    return vector.get<std::int64_t>(row) != 0;
  } else {
    static_assert(sizeof(T) >= 8, "integers are std::int64_t and floats are double");
    return vector.get<T>(row);
  }
}

template <class T>
void write(Vector& result, std::size_t row, const T& value) {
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
void write(Vector& result, std::size_t row, const std::optional<T>& value) {
  value ? write(result, row, *value) : result.set_null(row);
}

template <auto RowFunction, class... Arguments, std::size_t... Index, class... Leading>
void run(const KernelCall& call, Vector& result, std::index_sequence<Index...> /*unused*/, Leading&... leading) {
  [[maybe_unused]] const Vector* arguments = call.arguments.data();
  const std::uint8_t* skipped = result.nulls();
  for (std::size_t row = 0, rows = call.rows; row < rows; ++row) {
    if (skipped != nullptr && skipped[row] != 0) continue;
    write(result, row, RowFunction(leading..., read<std::decay_t<Arguments>>(arguments[Index], row)...));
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
