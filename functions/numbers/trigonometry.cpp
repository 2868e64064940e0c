#include <cmath>
#include <numbers>

#include "functions/kernel/vectorise.h"
#include "functions/numbers/checked.h"
#include "functions/numbers/families.h"

namespace sluice {
namespace {

using namespace types;

constexpr double kRadiansPerDegree = std::numbers::pi / 180;

double in_domain(double value, bool is_outside) {
  if (is_outside) throw SqlError(SqlState::NumericOutOfRange, "input is out of range");
  return value;
}
double finite_angle(double angle) { return in_domain(angle, std::isinf(angle)); }
double within_one(double ratio) { return in_domain(ratio, std::abs(ratio) > 1); }

double pi() { return std::numbers::pi; }
double to_degrees(double angle) { return checked_float(angle / kRadiansPerDegree, std::isinf(angle), angle == 0); }
double to_radians(double angle) { return checked_float(angle * kRadiansPerDegree, std::isinf(angle), angle == 0); }

double sine(double angle) { return std::sin(finite_angle(angle)); }
double cosine(double angle) { return std::cos(finite_angle(angle)); }
double tangent(double angle) { return std::tan(finite_angle(angle)); }
double cotangent(double angle) { return 1 / tangent(angle); }
double arcsine(double ratio) { return std::asin(within_one(ratio)); }
double arccosine(double ratio) { return std::acos(within_one(ratio)); }
double arctangent(double ratio) { return std::atan(ratio); }
double arctangent_of(double rise, double run) { return std::atan2(rise, run); }

double hyperbolic_sine(double value) { return std::sinh(value); }
double hyperbolic_cosine(double value) { return std::cosh(value); }
double hyperbolic_tangent(double value) { return std::tanh(value); }
double area_sine(double value) { return std::asinh(value); }
double area_cosine(double value) { return std::acosh(in_domain(value, value < 1)); }
double area_tangent(double value) { return std::atanh(within_one(value)); }

// The functions in degrees are scaled by their own values at 30, 45 and 60 degrees, which makes those exact.

double sine_up_to_30(double angle) {
  return std::sin(angle * kRadiansPerDegree) / std::sin(30 * kRadiansPerDegree) / 2;
}
double cosine_up_to_60(double angle) {
  return 1 - (1 - std::cos(angle * kRadiansPerDegree)) / (1 - std::cos(60 * kRadiansPerDegree)) / 2;
}
double acute_sine(double angle) { return angle <= 30 ? sine_up_to_30(angle) : cosine_up_to_60(90 - angle); }
double acute_cosine(double angle) { return angle <= 60 ? cosine_up_to_60(angle) : sine_up_to_30(90 - angle); }

// An angle as its mirror image in the first quadrant.
struct FoldedAngle {
  double acute;
  double sine_sign;
  double cosine_sign;
};

FoldedAngle fold_angle(double degrees) {
  FoldedAngle folded{std::fmod(finite_angle(degrees), 360), 1, 1};
  if (folded.acute < 0) folded = {-folded.acute, -1, 1};
  if (folded.acute > 180) folded = {360 - folded.acute, -folded.sine_sign, 1};
  if (folded.acute > 90) folded = {180 - folded.acute, folded.sine_sign, -1};
  return folded;
}

double sine_of_degrees(double degrees) {
  const FoldedAngle angle = fold_angle(degrees);
  return angle.sine_sign * acute_sine(angle.acute);
}

double cosine_of_degrees(double degrees) {
  const FoldedAngle angle = fold_angle(degrees);
  return angle.cosine_sign * acute_cosine(angle.acute);
}

// Adding zero turns a negative zero into a positive one.
template <auto Above, auto Below>
double ratio_of_degrees(double degrees) {
  const FoldedAngle angle = fold_angle(degrees);
  return angle.sine_sign * angle.cosine_sign * (Above(angle.acute) / Below(angle.acute) / (Above(45) / Below(45))) +
         0.0;
}

double small_arcsine(double ratio) { return std::asin(ratio) / std::asin(0.5) * 30; }
double small_arccosine(double ratio) { return std::acos(ratio) / std::acos(0.5) * 60; }

double arcsine_in_degrees(double ratio) {
  if (within_one(ratio) < 0) return -arcsine_in_degrees(-ratio);
  return ratio <= 0.5 ? small_arcsine(ratio) : 90 - small_arccosine(ratio);
}

double arccosine_in_degrees(double ratio) {
  if (within_one(ratio) < 0) return 90 + arcsine_in_degrees(-ratio);
  return ratio <= 0.5 ? 90 - small_arcsine(ratio) : small_arccosine(ratio);
}

double arctangent_in_degrees(double ratio) { return std::atan(ratio) / std::atan(1.0) * 45; }
double arctangent_in_degrees_of(double rise, double run) { return std::atan2(rise, run) / std::atan(1.0) * 45; }

constexpr Function kFunctions[] = {
    {"pi", {}, Float8, Immutable, vectorise<pi>, NeverFails},
    {"degrees", {Float8}, Float8, Immutable, vectorise<to_degrees>},
    {"radians", {Float8}, Float8, Immutable, vectorise<to_radians>},
    {"sin", {Float8}, Float8, Immutable, vectorise<sine>},
    {"cos", {Float8}, Float8, Immutable, vectorise<cosine>},
    {"tan", {Float8}, Float8, Immutable, vectorise<tangent>},
    {"cot", {Float8}, Float8, Immutable, vectorise<cotangent>},
    {"asin", {Float8}, Float8, Immutable, vectorise<arcsine>},
    {"acos", {Float8}, Float8, Immutable, vectorise<arccosine>},
    {"atan", {Float8}, Float8, Immutable, vectorise<arctangent>, NeverFails},
    {"atan2", {Float8, Float8}, Float8, Immutable, vectorise<arctangent_of>, NeverFails},
    {"sind", {Float8}, Float8, Immutable, vectorise<sine_of_degrees>},
    {"cosd", {Float8}, Float8, Immutable, vectorise<cosine_of_degrees>},
    {"tand", {Float8}, Float8, Immutable, vectorise<ratio_of_degrees<acute_sine, acute_cosine>>},
    {"cotd", {Float8}, Float8, Immutable, vectorise<ratio_of_degrees<acute_cosine, acute_sine>>},
    {"asind", {Float8}, Float8, Immutable, vectorise<arcsine_in_degrees>},
    {"acosd", {Float8}, Float8, Immutable, vectorise<arccosine_in_degrees>},
    {"atand", {Float8}, Float8, Immutable, vectorise<arctangent_in_degrees>, NeverFails},
    {"atan2d", {Float8, Float8}, Float8, Immutable, vectorise<arctangent_in_degrees_of>, NeverFails},
    {"sinh", {Float8}, Float8, Immutable, vectorise<hyperbolic_sine>, NeverFails},
    {"cosh", {Float8}, Float8, Immutable, vectorise<hyperbolic_cosine>, NeverFails},
    {"tanh", {Float8}, Float8, Immutable, vectorise<hyperbolic_tangent>, NeverFails},
    {"asinh", {Float8}, Float8, Immutable, vectorise<area_sine>, NeverFails},
    {"acosh", {Float8}, Float8, Immutable, vectorise<area_cosine>},
    {"atanh", {Float8}, Float8, Immutable, vectorise<area_tangent>},
};

}  // namespace

Family trigonometry_family() { return {"Trigonometry", kFunctions}; }

}  // namespace sluice
