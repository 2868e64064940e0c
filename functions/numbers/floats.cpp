#include <cmath>

#include "core/numeric/errors.h"
#include "core/three_way.h"
#include "functions/kernel/vectorise.h"
#include "functions/numbers/checked.h"
#include "functions/numbers/families.h"

namespace sluice {
namespace {

using namespace types;

template <class Float>
double subtract(double left, double right) {
  return add_floats<Float>(left, -right);
}

template <class Float>
double multiply(double left, double right) {
  return checked_float(static_cast<Float>(left) * static_cast<Float>(right), std::isinf(left) || std::isinf(right),
                       left == 0 || right == 0);
}

template <class Float>
double divide(double left, double right) {
  if (right == 0 && !std::isnan(left)) throw_division_by_zero();
  return checked_float(static_cast<Float>(left) / static_cast<Float>(right), std::isinf(left),
                       left == 0 || std::isinf(right));
}

double negate(double value) { return -value; }
double absolute(double value) { return std::abs(value); }
double round_up(double value) { return std::ceil(value); }
double round_down(double value) { return std::floor(value); }
double round_to_even(double value) { return std::rint(value); }
double round_toward_zero(double value) { return std::trunc(value); }
double cube_root(double value) { return std::cbrt(value); }

int sign_of(double value) { return three_way(value, 0.0); }
double sign(double value) { return sign_of(value); }

double square_root(double value) {
  check_square_root_argument(sign_of(value));
  return std::sqrt(value);
}

double exponential(double value) { return checked_float(std::exp(value), std::isinf(value), std::isinf(value)); }

double natural_logarithm(double value) {
  if (!std::isnan(value)) check_logarithm_argument(sign_of(value));
  return std::log(value);
}

double common_logarithm(double value) {
  if (!std::isnan(value)) check_logarithm_argument(sign_of(value));
  return std::log10(value);
}

double power(double base, double exponent) {
  if (std::isnan(base) || std::isnan(exponent)) return std::pow(base, exponent);
  check_power_arguments(sign_of(base), sign_of(exponent), std::floor(exponent) == exponent);
  const bool has_infinity = std::isinf(base) || std::isinf(exponent);
  return checked_float(std::pow(base, exponent), has_infinity, has_infinity || base == 0);
}

constexpr Function kFunctions[] = {
    {"+", {Float4, Float4}, Float4, Immutable, vectorise<add_floats<float>>},
    {"+", {Float4, Float8}, Float8, Immutable, vectorise<add_floats<double>>},
    {"+", {Float8, Float4}, Float8, Immutable, vectorise<add_floats<double>>},
    {"+", {Float8, Float8}, Float8, Immutable, vectorise<add_floats<double>>},
    {"-", {Float4, Float4}, Float4, Immutable, vectorise<subtract<float>>},
    {"-", {Float4, Float8}, Float8, Immutable, vectorise<subtract<double>>},
    {"-", {Float8, Float4}, Float8, Immutable, vectorise<subtract<double>>},
    {"-", {Float8, Float8}, Float8, Immutable, vectorise<subtract<double>>},
    {"*", {Float4, Float4}, Float4, Immutable, vectorise<multiply<float>>},
    {"*", {Float4, Float8}, Float8, Immutable, vectorise<multiply<double>>},
    {"*", {Float8, Float4}, Float8, Immutable, vectorise<multiply<double>>},
    {"*", {Float8, Float8}, Float8, Immutable, vectorise<multiply<double>>},
    {"/", {Float4, Float4}, Float4, Immutable, vectorise<divide<float>>},
    {"/", {Float4, Float8}, Float8, Immutable, vectorise<divide<double>>},
    {"/", {Float8, Float4}, Float8, Immutable, vectorise<divide<double>>},
    {"/", {Float8, Float8}, Float8, Immutable, vectorise<divide<double>>},
    {"+", {Float4}, Float4, Immutable, first_argument, NeverFails},
    {"+", {Float8}, Float8, Immutable, first_argument, NeverFails},
    {"-", {Float4}, Float4, Immutable, vectorise<negate>, NeverFails},
    {"-", {Float8}, Float8, Immutable, vectorise<negate>, NeverFails},
    {"@", {Float4}, Float4, Immutable, vectorise<absolute>, NeverFails},
    {"@", {Float8}, Float8, Immutable, vectorise<absolute>, NeverFails},
    {"abs", {Float4}, Float4, Immutable, vectorise<absolute>, NeverFails},
    {"abs", {Float8}, Float8, Immutable, vectorise<absolute>, NeverFails},
    {"ceil", {Float8}, Float8, Immutable, vectorise<round_up>, NeverFails},
    {"ceiling", {Float8}, Float8, Immutable, vectorise<round_up>, NeverFails},
    {"floor", {Float8}, Float8, Immutable, vectorise<round_down>, NeverFails},
    {"round", {Float8}, Float8, Immutable, vectorise<round_to_even>, NeverFails},
    {"trunc", {Float8}, Float8, Immutable, vectorise<round_toward_zero>, NeverFails},
    {"sign", {Float8}, Float8, Immutable, vectorise<sign>, NeverFails},
    {"|/", {Float8}, Float8, Immutable, vectorise<square_root>},
    {"sqrt", {Float8}, Float8, Immutable, vectorise<square_root>},
    {"||/", {Float8}, Float8, Immutable, vectorise<cube_root>, NeverFails},
    {"cbrt", {Float8}, Float8, Immutable, vectorise<cube_root>, NeverFails},
    {"exp", {Float8}, Float8, Immutable, vectorise<exponential>},
    {"ln", {Float8}, Float8, Immutable, vectorise<natural_logarithm>},
    {"log", {Float8}, Float8, Immutable, vectorise<common_logarithm>},
    {"log10", {Float8}, Float8, Immutable, vectorise<common_logarithm>},
    {"^", {Float8, Float8}, Float8, Immutable, vectorise<power>},
    {"pow", {Float8, Float8}, Float8, Immutable, vectorise<power>},
    {"power", {Float8, Float8}, Float8, Immutable, vectorise<power>},
};

}  // namespace

Family float_family() { return {"Floating-point numbers", kFunctions}; }

}  // namespace sluice
