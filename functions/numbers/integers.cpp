#include <algorithm>
#include <numeric>
#include <vector>

#include "core/numeric/errors.h"
#include "functions/kernel/vectorise.h"
#include "functions/numbers/checked.h"
#include "functions/numbers/families.h"

namespace sluice {
namespace {

using namespace types;
using std::int64_t;

template <TypeId Id>
int64_t add(int64_t left, int64_t right) {
  int64_t sum = 0;
  const bool overflowed = __builtin_add_overflow(left, right, &sum);
  return checked_integer<Id>(sum, overflowed);
}

template <TypeId Id>
int64_t subtract(int64_t left, int64_t right) {
  int64_t difference = 0;
  const bool overflowed = __builtin_sub_overflow(left, right, &difference);
  return checked_integer<Id>(difference, overflowed);
}

template <TypeId Id>
int64_t multiply(int64_t left, int64_t right) {
  int64_t product = 0;
  const bool overflowed = __builtin_mul_overflow(left, right, &product);
  return checked_integer<Id>(product, overflowed);
}

template <TypeId Id>
int64_t negate(int64_t value) {
  return subtract<Id>(0, value);
}

template <TypeId Id>
int64_t absolute(int64_t value) {
  return value < 0 ? negate<Id>(value) : value;
}

template <TypeId Id>
int64_t divide(int64_t left, int64_t right) {
  if (right == 0) throw_division_by_zero();
  return right == -1 ? negate<Id>(left) : left / right;
}

int64_t modulo(int64_t left, int64_t right) {
  if (right == 0) throw_division_by_zero();
  return right == -1 ? 0 : left % right;
}

std::uint64_t magnitude(int64_t value) {
  return value < 0 ? -static_cast<std::uint64_t>(value) : static_cast<std::uint64_t>(value);
}

template <TypeId Id>
int64_t greatest_common_divisor(int64_t left, int64_t right) {
  const auto divisor = static_cast<int64_t>(std::gcd(magnitude(left), magnitude(right)));
  return checked_integer<Id>(divisor, divisor < 0);
}

template <TypeId Id>
int64_t least_common_multiple(int64_t left, int64_t right) {
  if (left == 0 || right == 0) return 0;
  return absolute<Id>(multiply<Id>(left / greatest_common_divisor<Id>(left, right), right));
}

int64_t and_bits(int64_t left, int64_t right) { return left & right; }
int64_t or_bits(int64_t left, int64_t right) { return left | right; }
int64_t xor_bits(int64_t left, int64_t right) { return left ^ right; }
int64_t invert_bits(int64_t value) { return ~value; }

// As the processor does, only the low bits of the distance count. A smallint is shifted as an integer.
template <class Stored>
constexpr int64_t kDistanceMask = sizeof(Stored) == 8 ? 63 : 31;

template <class Stored>
int64_t shift_left(int64_t value, int64_t distance) {
  return static_cast<Stored>(value << (distance & kDistanceMask<Stored>));
}

template <class Stored>
int64_t shift_right(int64_t value, int64_t distance) {
  return value >> (distance & kDistanceMask<Stored>);
}

// The functions whose result has this type. Arithmetic also takes a narrower type on either side.
template <TypeId Id, class Stored>
void add_functions_of_width(std::vector<Function>& table) {
  constexpr Type kOwn{Id};
  for (const Type left : {Int2, Int4, Int8}) {
    for (const Type right : {Int2, Int4, Int8}) {
      if (std::max(left.id, right.id) != Id) continue;
      table.push_back({"+", {left, right}, kOwn, Immutable, vectorise<add<Id>>});
      table.push_back({"-", {left, right}, kOwn, Immutable, vectorise<subtract<Id>>});
      table.push_back({"*", {left, right}, kOwn, Immutable, vectorise<multiply<Id>>});
      table.push_back({"/", {left, right}, kOwn, Immutable, vectorise<divide<Id>>});
    }
  }
  table.insert(table.end(), {
                                {"%", {kOwn, kOwn}, kOwn, Immutable, vectorise<modulo>},
                                {"mod", {kOwn, kOwn}, kOwn, Immutable, vectorise<modulo>},
                                {"+", {kOwn}, kOwn, Immutable, first_argument, NeverFails},
                                {"-", {kOwn}, kOwn, Immutable, vectorise<negate<Id>>},
                                {"@", {kOwn}, kOwn, Immutable, vectorise<absolute<Id>>},
                                {"abs", {kOwn}, kOwn, Immutable, vectorise<absolute<Id>>},
                                {"&", {kOwn, kOwn}, kOwn, Immutable, vectorise<and_bits>, NeverFails},
                                {"|", {kOwn, kOwn}, kOwn, Immutable, vectorise<or_bits>, NeverFails},
                                {"#", {kOwn, kOwn}, kOwn, Immutable, vectorise<xor_bits>, NeverFails},
                                {"~", {kOwn}, kOwn, Immutable, vectorise<invert_bits>, NeverFails},
                                {"<<", {kOwn, Int4}, kOwn, Immutable, vectorise<shift_left<Stored>>, NeverFails},
                                {">>", {kOwn, Int4}, kOwn, Immutable, vectorise<shift_right<Stored>>, NeverFails},
                            });
  if constexpr (Id != TypeId::Int2) {
    table.push_back({"gcd", {kOwn, kOwn}, kOwn, Immutable, vectorise<greatest_common_divisor<Id>>});
    table.push_back({"lcm", {kOwn, kOwn}, kOwn, Immutable, vectorise<least_common_multiple<Id>>});
  }
}

}  // namespace

Family integer_family() {
  static const std::vector<Function> functions = [] {
    std::vector<Function> table;
    add_functions_of_width<TypeId::Int2, std::int16_t>(table);
    add_functions_of_width<TypeId::Int4, std::int32_t>(table);
    add_functions_of_width<TypeId::Int8, int64_t>(table);
    return table;
  }();
  return {"Integers", functions};
}

}  // namespace sluice
