#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>
#include <type_traits>

#include "core/memory.h"
#include "core/type.h"

namespace sluice {

// coefficient / 10^scale, where scale is also the number of digits shown after the point. All zero bits are 0.
// The coefficient is Small whenever it fits.
struct NumericValue {
  enum class Kind : std::uint8_t { Small, Big, NaN, PlusInfinity, MinusInfinity };
  union {
    std::int64_t coefficient;    // Small
    const std::uint64_t* limbs;  // Big: the magnitude, least significant first, in an Arena
  };
  std::int16_t scale;
  Kind kind;
  bool negative;  // Big only
  std::uint32_t limb_count;

  static NumericValue small(std::int64_t coefficient, int scale = 0) {
    return {{coefficient}, static_cast<std::int16_t>(scale), Kind::Small, false, 0};
  }
  std::size_t limb_bytes() const { return kind == Kind::Big ? limb_count * sizeof(std::uint64_t) : 0; }
};

struct IntervalValue {
  std::int64_t microseconds;
  std::int32_t days;
  std::int32_t months;
};

// One value of any type, without its type, its NULL flag or ownership of what it points to.
// T is std::int64_t (or bool), double, NumericValue, IntervalValue or std::string_view.
class Datum {
 public:
  template <class T>
  static Datum of(T value) {
    if constexpr (std::is_same_v<T, Datum>) {
      return value;
    } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, std::int64_t>) {
      return of(static_cast<std::int64_t>(value));
    } else {
      static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && (sizeof(T) == 8 || sizeof(T) == 16));
      Datum datum;
      std::memcpy(datum.words_, &value, sizeof value);
      return datum;
    }
  }
  template <class T>
  T as() const {
    if constexpr (std::is_same_v<T, bool>) {
      return words_[0] != 0;
    } else {
      static_assert(sizeof(T) == 8 || sizeof(T) == 16);
      T value;
      std::memcpy(static_cast<void*>(&value), words_, sizeof value);
      return value;
    }
  }

 private:
  std::uint64_t words_[2] = {0, 0};
};

// A copy of `datum` that points only into `arena`.
Datum copy_into(Arena& arena, Physical physical, Datum datum);

// A typed value that owns its bytes: a constant, a parameter, a statistic. Cheap to copy, and charged to no account.
class Value {
 public:
  Value() = default;  // NULL of unknown type
  Value(Type type, Datum datum);

  static Value null(Type type);
  static Value boolean(bool value) { return {types::Bool, Datum::of(value)}; }
  static Value integer(std::int64_t value, Type type = types::Int8) { return {type, Datum::of(value)}; }
  static Value real(double value, Type type = types::Float8) { return {type, Datum::of(value)}; }
  static Value text(std::string_view value, Type type = types::Text) { return {type, Datum::of(value)}; }

  Type type() const { return type_; }
  bool is_null() const { return null_; }
  Datum datum() const { return datum_; }
  template <class T>
  T as() const {
    return datum_.as<T>();
  }

  // The same type and the same bits: 1.5 and 1.50 differ, and NULL is NULL. SQL's equality is in core/compare.h.
  bool identical(const Value& other) const;

 private:
  Type type_;
  bool null_ = true;
  Datum datum_;
  std::shared_ptr<const std::uint64_t[]> storage_;
};

}  // namespace sluice
