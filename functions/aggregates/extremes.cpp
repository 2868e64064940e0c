#include <algorithm>
#include <vector>

#include "core/compare.h"
#include "functions/aggregates/families.h"
#include "functions/aggregates/fold.h"

namespace sluice {
namespace {

using namespace types;
using std::int64_t;

enum class Pick : std::int8_t { Least = -1, First = 0, Greatest = 1 };

template <Pick Which>
int64_t pick_integer(int64_t kept, int64_t value) {
  if (Which == Pick::First) return kept;
  return Which == Pick::Least ? std::min(kept, value) : std::max(kept, value);
}

template <Pick Which>
class PickedValue {
 public:
  using Input = Datum;
  static constexpr std::size_t kArguments = 1;
  // A better value reuses the room of the one before, so rising input does not make the arena grow with each row.
  struct State {
    Datum value;
    void* room;
    std::uint32_t room_words;
    bool present;
  };

  explicit PickedValue(Type type) : type_(type), ordering_(ordering_for(type)) {}

  void add(State& state, Datum value) {
    if (state.present && !is_better(value, state.value)) return;
    state.value = kept_in(state, value);
    state.present = true;
  }
  void merge(State& state, const State& later, const PickedValue& /*its_fold*/) {
    if (later.present) add(state, later.value);
  }
  std::optional<Datum> result(const State& state, Arena& arena) const {
    if (!state.present) return std::nullopt;
    return copy_into(arena, type_.physical(), state.value);
  }

 private:
  // Of equal numbers, such as 1.5 and 1.50, PostgreSQL keeps the later.
  bool is_better(Datum value, Datum kept) const {
    if (Which == Pick::First) return false;
    const int advantage = static_cast<int>(Which) * ordering_.compare(value, kept, type_);
    return advantage > 0 || (advantage == 0 && type_.physical() != Physical::Bytes);
  }

  Datum kept_in(State& state, Datum value) {
    if (type_.physical() == Physical::Bytes) {
      const auto bytes = value.as<std::string_view>();
      return Datum::of(std::string_view(store(state, bytes.data(), bytes.size()), bytes.size()));
    }
    auto number = value.as<NumericValue>();
    if (type_.physical() != Physical::Numeric || number.kind != NumericValue::Kind::Big) return value;
    number.limbs = store(state, number.limbs, number.limb_count);
    return Datum::of(number);
  }

  template <class T>
  const T* store(State& state, const T* items, std::size_t count) {
    const std::size_t words = std::max<std::size_t>((count * sizeof(T) + 7) / 8, 1);
    if (words > state.room_words) {
      state.room_words = std::max(static_cast<std::uint32_t>(words), 2 * state.room_words);
      state.room = arena_.allocate_aligned(std::size_t{8} * state.room_words);
    }
    return std::copy_n(items, count, static_cast<T*>(state.room)) - count;
  }

  Type type_;
  const Ordering& ordering_;
  Arena arena_;
};

template <Pick Which>
std::unique_ptr<Accumulator> pick(std::span<const Type> argument_types, Type result_type, const EvalContext& context) {
  const bool is_integral = result_type.physical() == Physical::Int;
  const AccumulatorFactory make =
      is_integral ? fold<Reduction<int64_t, pick_integer<Which>>> : fold<PickedValue<Which>>;
  return make(argument_types, result_type, context);
}

}  // namespace

Family extreme_family() {
  static const std::vector<Function> functions = [] {
    std::vector<Function> table = {
        {"any_value", {AnyElement}, AnyElement, Immutable, pick<Pick::First>, NeverFails | Internal}};
    for (const Type type : {Int2, Int4, Int8, Float4, Float8, Numeric, ObjectId, Date, Time, TimeTz, Timestamp,
                            TimestampTz, Interval, Text, Bpchar, AnyArray, AnyEnum}) {
      table.push_back({"min", {type}, type, Immutable, pick<Pick::Least>, NeverFails});
      table.push_back({"max", {type}, type, Immutable, pick<Pick::Greatest>, NeverFails});
    }
    return table;
  }();
  return {"Minimum and maximum", functions};
}

}  // namespace sluice
