#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "core/eval_context.h"
#include "core/vector.h"

namespace sluice {

// Where a set-returning function keeps its place between its calls for one row.
class SetState {
 public:
  virtual ~SetState() = default;
};

// One call of a function over a batch. Each argument has `rows` rows and may be constant.
struct KernelCall {
  std::span<const Vector> arguments;
  std::size_t rows;
  Type result_type;  // with polymorphism resolved; for a cast, with the typmod to apply
  const EvalContext& context;
  std::unique_ptr<SetState>* set_state = nullptr;  // for a SetKernel; empty at each row's first call
};

class Accumulator;       // functions/accumulator.h
struct WindowPartition;  // functions/windows/window_partition.h

// A scalar function. It deals with NULLs itself (vectorise<> does), and may return a constant or an argument.
using Kernel = Vector (*)(const KernelCall& call);
using AccumulatorFactory = std::unique_ptr<Accumulator> (*)(std::span<const Type> argument_types, Type result_type,
                                                            const EvalContext& context);
using WindowKernel = Vector (*)(const WindowPartition& partition);
// A set-returning function. Appends what input `row` gives, from its `produced`th result on, to one builder per
// output column. Returns true if it stopped early (after about kBatchRows) and must be called again.
// It is not called for a row with a NULL argument unless it has the flag SeesNulls.
using SetKernel = bool (*)(const KernelCall& call, std::size_t row, std::uint64_t produced,
                           std::span<VectorBuilder> out);

enum Volatility : std::uint8_t { Immutable, Stable, Volatile };

enum FunctionFlag : std::uint16_t {
  SeesNulls = 1U << 0U,       // a NULL argument does not always give NULL
  Variadic = 1U << 1U,        // the last parameter stands for one or more arguments, passed one by one
  NeverFails = 1U << 2U,      // raises no error, whatever its arguments
  Internal = 1U << 3U,        // stands for syntax, and cannot be called by name
  OrderSensitive = 1U << 4U,  // an aggregate whose result depends on the order of its input
  OrderedSet = 1U << 5U,      // an aggregate WITHIN GROUP: direct arguments first, then the sorted ones
  Hypothetical = 1U << 6U,    // an ordered-set aggregate with as many direct arguments as sorted ones
};

class ParameterList {
 public:
  constexpr ParameterList(std::initializer_list<Type> types) {
    for (const Type type : types) types_[size_++] = type;
  }
  constexpr std::size_t size() const { return size_; }
  constexpr const Type* begin() const { return types_.data(); }
  constexpr const Type* end() const { return types_.data() + size_; }
  constexpr Type operator[](std::size_t index) const { return types_[index]; }

 private:
  std::array<Type, 7> types_{};
  std::size_t size_ = 0;
};

struct OutputColumn {
  std::string_view name;
  Type type;
};

// One overload: a row of a family's table. Operators are functions named by their symbol ("+", "~~"), except the six
// comparisons, which every type with an Ordering has.
struct Function {
  std::string_view name;
  ParameterList parameters;
  Type result;
  Volatility volatility;
  std::variant<Kernel, AccumulatorFactory, WindowKernel, SetKernel> body;
  unsigned flags = 0;
  std::span<const OutputColumn> columns = {};  // of a set-returning function with named or several outputs
  // For calls in named notation, with defaults: "years=0, months=0" or "target, path, create_if_missing=true".
  std::string_view parameter_names = {};

  bool has(FunctionFlag flag) const { return (flags & flag) != 0; }
  template <class Body>
  bool is() const {
    return std::holds_alternative<Body>(body);
  }
};

// As capability files name it, by pg_type.typname: "length(text)", "+(int4,int8)".
std::string signature_of(const Function& function);

}  // namespace sluice
