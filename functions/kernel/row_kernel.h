#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/array_shape.h"
#include "functions/kernel/text_buffer.h"
#include "functions/kernel/vectorise.h"

namespace sluice {

inline constexpr Type kTextArray = array_of(types::Text);

// One row of a call, for functions whose arguments vary in number or may be NULL.
struct Row {
  const KernelCall& call;
  std::size_t index;
  Arena& arena;  // the result's

  std::size_t size() const { return call.arguments.size(); }
  Type type(std::size_t argument) const { return call.arguments[argument].type(); }
  bool is_null(std::size_t argument) const { return call.arguments[argument].is_null(index); }
  Datum datum(std::size_t argument) const { return call.arguments[argument].datum(index); }
  Element element(std::size_t argument) const { return is_null(argument) ? Element() : datum(argument); }
  ArrayView array(std::size_t argument) const {  // empty when it is NULL
    const Type whole = type(argument);
    if (whole.is_array && !is_null(argument)) return {text(argument), whole.element()};
    return view_array(element(argument).value_or(Datum()), whole);
  }

  // These give `absent` when the call has fewer arguments.
  std::string_view text(std::size_t argument, std::string_view absent = {}) const {
    return argument < size() ? call.arguments[argument].get<std::string_view>(index) : absent;
  }
  std::int64_t integer(std::size_t argument, std::int64_t absent = 0) const {
    return argument < size() ? call.arguments[argument].get<std::int64_t>(index) : absent;
  }

  // Appends what the argument's output function writes.
  void append_text(std::size_t argument, std::string& out) const;
};

// A vector of the call's result type with no NULLs, that keeps the arguments' bytes alive.
Vector blank_result(const KernelCall& call);

std::vector<Vector> arguments_as_text(const KernelCall& call);

namespace row_kernel_detail {

template <auto RowFunction>
Vector fill(const KernelCall& call, Vector result) {
  Row row{call, 0, result.arena()};
  for (; row.index < call.rows; ++row.index) {
    if (!result.is_null(row.index)) write_cell(result, row.index, RowFunction(row));
  }
  return result;
}

}  // namespace row_kernel_detail

// The kernels of `Result f(const Row&)`, with the results that vectorise<> takes. The first skips rows with a NULL.
template <auto RowFunction>
Vector strict_rows(const KernelCall& call) {
  return row_kernel_detail::fill<RowFunction>(call, strict_result(call));
}

template <auto RowFunction>
Vector all_rows(const KernelCall& call) {
  return row_kernel_detail::fill<RowFunction>(call, blank_result(call));
}

// The kernel of `void f(const Row&, std::span<VectorBuilder>)`, which gives a row's whole set at once.
template <auto RowFunction>
bool whole_set(const KernelCall& call, std::size_t row, std::uint64_t /*produced*/, std::span<VectorBuilder> out) {
  Arena scratch;
  RowFunction(Row{call, row, scratch}, out);
  return false;
}

// Runs `OfText` on the arguments cast to text.
template <Kernel OfText>
Vector on_text(const KernelCall& call) {
  const std::vector<Vector> texts = arguments_as_text(call);
  return OfText({texts, call.rows, call.result_type, call.context});
}

inline void append_element(const Element& element, VectorBuilder& out) {
  element ? out.append(*element) : out.append_null();
}

}  // namespace sluice
