#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>

#include "functions/accumulator.h"
#include "functions/aggregates/state_array.h"
#include "functions/kernel/vectorise.h"

namespace sluice {

// The accumulator of an aggregate that folds rows into a small state, and skips rows with a NULL. A Fold has:
//   State            a plain struct, all zero bits for no rows
//   Input            how each argument is read, and kArguments (0, 1 or 2), how many there are
//   add(State&, Input...)
//   merge(State&, const State& later, const Fold& its_fold)
//   result(const State&, Arena&), which gives a std::optional
// Its constructor takes either nothing or the first argument's type.
template <class Fold>
class FoldAccumulator final : public Accumulator {
 public:
  FoldAccumulator(std::span<const Type> argument_types, Type result_type)
      : fold_(make_fold(argument_types)), result_type_(result_type) {}

  void resize(std::size_t groups) override { states_.grow_to(groups); }

  void update(std::span<const Vector> arguments, Selection groups) override {
    State* states = states_.data();
    if constexpr (Fold::kArguments == 1 && !std::is_same_v<Input, Datum>) {
      if (!arguments[0].may_have_nulls() && !arguments[0].is_constant()) {
        const Input* values = arguments[0].values<Input>();
        for (const RowIndex group : groups) fold_.add(states[group], *values++);
        return;
      }
    }
    const bool has_nulls = std::any_of(arguments.begin(), arguments.end(), std::mem_fn(&Vector::may_have_nulls));
    for (std::size_t row = 0; row < groups.size(); ++row) {
      if (has_nulls && (arguments.front().is_null(row) || arguments.back().is_null(row))) continue;
      add_row(states[groups[row]], arguments, row, std::make_index_sequence<Fold::kArguments>{});
    }
  }

  void merge(const Accumulator& other, Selection from, Selection into) override {
    const auto& later = static_cast<const FoldAccumulator&>(other);
    for (std::size_t index = 0; index < from.size(); ++index) {
      fold_.merge(states_[into[index]], later.states_[from[index]], later.fold_);
    }
  }

  Vector finish(std::size_t first, std::size_t count) override {
    Vector results(result_type_, count);
    Arena& arena = results.arena();
    for (std::size_t row = 0; row < count; ++row) {
      const auto result = fold_.result(states_[first + row], arena);
      result ? results.set(row, Datum::of(*result)) : results.set_null(row);
    }
    return results;
  }

 private:
  using State = typename Fold::State;
  using Input = typename Fold::Input;

  static Fold make_fold([[maybe_unused]] std::span<const Type> argument_types) {
    if constexpr (!std::is_default_constructible_v<Fold>) {
      return Fold(argument_types[0]);
    } else {
      return Fold();
    }
  }

  template <std::size_t... Index>
  void add_row(State& state, [[maybe_unused]] std::span<const Vector> arguments, [[maybe_unused]] std::size_t row,
               std::index_sequence<Index...> /*unused*/) {
    fold_.add(state, Cells<Input>(arguments[Index])[row]...);
  }

  Fold fold_;
  Type result_type_;
  StateArray<State> states_;
};

// The AccumulatorFactory of a Fold.
template <class Fold>
std::unique_ptr<Accumulator> fold(std::span<const Type> argument_types, Type result_type,
                                  const EvalContext& /*context*/) {
  return std::make_unique<FoldAccumulator<Fold>>(argument_types, result_type);
}

// The Fold that starts from the first value, and takes in each further one with Combine(so_far, value).
template <class T, auto Combine>
struct Reduction {
  using Input = T;
  static constexpr std::size_t kArguments = 1;
  struct State {
    T value;
    bool present;
  };

  static void add(State& state, T value) { state = {state.present ? Combine(state.value, value) : value, true}; }
  static void merge(State& state, const State& later, const Reduction& /*its_fold*/) {
    if (later.present) add(state, later.value);
  }
  static std::optional<T> result(const State& state, Arena& /*arena*/) {
    if (!state.present) return std::nullopt;
    return state.value;
  }
};

}  // namespace sluice
