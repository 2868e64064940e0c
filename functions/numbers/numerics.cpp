#include <optional>

#include "core/numeric/math.h"
#include "functions/kernel/vectorise.h"
#include "functions/numbers/checked.h"
#include "functions/numbers/families.h"

namespace sluice {
namespace {

using namespace types;

template <NumericValue (*Operation)(NumericValue, Arena&)>
NumericValue unary(Scope& scope, NumericValue value) {
  return Operation(value, scope.arena);
}

template <NumericValue (*Operation)(NumericValue, NumericValue, Arena&)>
NumericValue binary(Scope& scope, NumericValue left, NumericValue right) {
  return Operation(left, right, scope.arena);
}

template <Rounding Way>
NumericValue to_scale(Scope& scope, NumericValue value, std::int64_t scale) {
  return numeric_round(value, static_cast<int>(scale), scope.arena, Way);
}

template <Rounding Way>
NumericValue to_whole(Scope& scope, NumericValue value) {
  return numeric_round(value, 0, scope.arena, Way);
}

NumericValue sign(NumericValue value) { return is_nan(value) ? value : NumericValue::small(numeric_sign(value)); }

std::optional<std::int64_t> scale(NumericValue value) {
  if (!is_finite(value)) return std::nullopt;
  return value.scale;
}

std::optional<std::int64_t> min_scale(Scope& scope, NumericValue value) {
  return scale(numeric_trim_scale(value, scope.arena));
}

NumericValue common_logarithm(Scope& scope, NumericValue value) {
  return numeric_log(NumericValue::small(10), value, scope.arena);
}

NumericValue factorial(Scope& scope, std::int64_t value) { return numeric_factorial(value, scope.arena); }

constexpr Function kFunctions[] = {
    {"+", {Numeric, Numeric}, Numeric, Immutable, vectorise<binary<numeric_add>>},
    {"-", {Numeric, Numeric}, Numeric, Immutable, vectorise<binary<numeric_subtract>>},
    {"*", {Numeric, Numeric}, Numeric, Immutable, vectorise<binary<numeric_multiply>>},
    {"/", {Numeric, Numeric}, Numeric, Immutable, vectorise<binary<numeric_divide>>},
    {"%", {Numeric, Numeric}, Numeric, Immutable, vectorise<binary<numeric_modulo>>},
    {"mod", {Numeric, Numeric}, Numeric, Immutable, vectorise<binary<numeric_modulo>>},
    {"div", {Numeric, Numeric}, Numeric, Immutable, vectorise<binary<numeric_divide_truncating>>},
    {"+", {Numeric}, Numeric, Immutable, first_argument, NeverFails},
    {"-", {Numeric}, Numeric, Immutable, vectorise<unary<numeric_negate>>, NeverFails},
    {"@", {Numeric}, Numeric, Immutable, vectorise<unary<numeric_abs>>, NeverFails},
    {"abs", {Numeric}, Numeric, Immutable, vectorise<unary<numeric_abs>>, NeverFails},
    {"sign", {Numeric}, Numeric, Immutable, vectorise<sign>, NeverFails},
    {"ceil", {Numeric}, Numeric, Immutable, vectorise<to_whole<Rounding::Up>>},
    {"ceiling", {Numeric}, Numeric, Immutable, vectorise<to_whole<Rounding::Up>>},
    {"floor", {Numeric}, Numeric, Immutable, vectorise<to_whole<Rounding::Down>>},
    {"round", {Numeric}, Numeric, Immutable, vectorise<to_whole<Rounding::HalfAwayFromZero>>},
    {"round", {Numeric, Int4}, Numeric, Immutable, vectorise<to_scale<Rounding::HalfAwayFromZero>>},
    {"trunc", {Numeric}, Numeric, Immutable, vectorise<to_whole<Rounding::TowardZero>>, NeverFails},
    {"trunc", {Numeric, Int4}, Numeric, Immutable, vectorise<to_scale<Rounding::TowardZero>>, NeverFails},
    {"scale", {Numeric}, Int4, Immutable, vectorise<scale>, NeverFails},
    {"min_scale", {Numeric}, Int4, Immutable, vectorise<min_scale>, NeverFails},
    {"trim_scale", {Numeric}, Numeric, Immutable, vectorise<unary<numeric_trim_scale>>, NeverFails},
    {"gcd", {Numeric, Numeric}, Numeric, Immutable, vectorise<binary<numeric_gcd>>, NeverFails},
    {"lcm", {Numeric, Numeric}, Numeric, Immutable, vectorise<binary<numeric_lcm>>},
    {"factorial", {Int8}, Numeric, Immutable, vectorise<factorial>},
    {"sqrt", {Numeric}, Numeric, Immutable, vectorise<unary<numeric_sqrt>>},
    {"exp", {Numeric}, Numeric, Immutable, vectorise<unary<numeric_exp>>},
    {"ln", {Numeric}, Numeric, Immutable, vectorise<unary<numeric_ln>>},
    {"log", {Numeric}, Numeric, Immutable, vectorise<common_logarithm>},
    {"log10", {Numeric}, Numeric, Immutable, vectorise<common_logarithm>},
    {"log", {Numeric, Numeric}, Numeric, Immutable, vectorise<binary<numeric_log>>},
    {"^", {Numeric, Numeric}, Numeric, Immutable, vectorise<binary<numeric_power>>},
    {"pow", {Numeric, Numeric}, Numeric, Immutable, vectorise<binary<numeric_power>>},
    {"power", {Numeric, Numeric}, Numeric, Immutable, vectorise<binary<numeric_power>>},
};

}  // namespace

Family numeric_family() { return {"Exact numbers", kFunctions}; }

}  // namespace sluice
