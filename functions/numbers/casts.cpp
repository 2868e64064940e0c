#include <cmath>
#include <limits>
#include <vector>

#include "core/numeric/numeric.h"
#include "functions/kernel/vectorise.h"
#include "functions/numbers/checked.h"
#include "functions/numbers/families.h"

namespace sluice {
namespace {

using namespace types;
using enum CastContext;
using std::int64_t;

template <TypeId Id>
int64_t narrow_integer(int64_t value) {
  return checked_integer<Id>(value);
}

template <TypeId Id>
int64_t float_to_integer(double value) {
  constexpr double kLimit = 0x1p63;
  const double whole = std::rint(value);
  if (std::isnan(whole) || whole < -kLimit || whole >= kLimit) throw_out_of_range(Id);
  return checked_integer<Id>(static_cast<int64_t>(whole));
}

template <TypeId Id>
int64_t numeric_to_integer(NumericValue value) {
  if (!is_finite(value)) {
    throw SqlError(SqlState::FeatureNotSupported, "cannot convert {} to {}", is_nan(value) ? "NaN" : "infinity",
                   info_of(Id).sql_name);
  }
  const std::optional<int64_t> whole = numeric_to_int64(value);
  return checked_integer<Id>(whole.value_or(0), !whole);
}

template <class Float>
double integer_to_float(int64_t value) {
  return static_cast<Float>(value);
}

double narrow_float(double value) { return checked_float(static_cast<float>(value), std::isinf(value), value == 0); }

// Going through a double would round twice.
double numeric_to_float4(NumericValue value) { return float_from_text(numeric_to_text(value), TypeId::Float4); }

NumericValue fit_numeric(Scope& scope, NumericValue value) {
  return numeric_apply_typmod(value, scope.call.result_type.typmod, scope.arena);
}

NumericValue integer_to_numeric(Scope& scope, int64_t value) { return fit_numeric(scope, NumericValue::small(value)); }

template <class Float>
NumericValue float_to_numeric(Scope& scope, double value) {
  return fit_numeric(scope, numeric_from_double(value, scope.arena, std::numeric_limits<Float>::digits10));
}

bool is_not_zero(int64_t value) { return value != 0; }

template <class Bits>
int64_t reinterpret_as(int64_t value) {
  return static_cast<Bits>(value);
}

int64_t bigint_to_oid(int64_t value) {
  if (value != static_cast<Oid>(value)) throw SqlError(SqlState::NumericOutOfRange, "OID out of range");
  return value;
}

int64_t char_to_integer(std::string_view byte) { return byte.empty() ? 0 : static_cast<std::int8_t>(byte[0]); }

std::string integer_to_char(int64_t value) {
  if (value != static_cast<std::int8_t>(value)) throw_out_of_range(TypeId::Char);
  return value == 0 ? std::string() : std::string(1, static_cast<char>(value));
}

constexpr Cast kNumberCasts[] = {
    {Int2, Int4, Implicit, Immutable, first_argument},
    {Int2, Int8, Implicit, Immutable, first_argument},
    {Int4, Int8, Implicit, Immutable, first_argument},
    {Int4, Int2, Assignment, Immutable, vectorise<narrow_integer<TypeId::Int2>>},
    {Int8, Int2, Assignment, Immutable, vectorise<narrow_integer<TypeId::Int2>>},
    {Int8, Int4, Assignment, Immutable, vectorise<narrow_integer<TypeId::Int4>>},
    {Float4, Float8, Implicit, Immutable, first_argument},
    {Float8, Float4, Assignment, Immutable, vectorise<narrow_float>},
    {Float4, Numeric, Assignment, Immutable, vectorise<float_to_numeric<float>>},
    {Float8, Numeric, Assignment, Immutable, vectorise<float_to_numeric<double>>},
    {Numeric, Float4, Implicit, Immutable, vectorise<numeric_to_float4>},
    {Numeric, Float8, Implicit, Immutable, vectorise<numeric_to_double>},
    {Numeric, Numeric, Implicit, Immutable, vectorise<fit_numeric>},
    {Int4, Bool, Explicit, Immutable, vectorise<is_not_zero>},
    {Bool, Int4, Explicit, Immutable, first_argument},
    {Int4, Char, Explicit, Immutable, vectorise<integer_to_char>},
    {Char, Int4, Explicit, Immutable, vectorise<char_to_integer>},
    {RegProc, RegProcedure, Implicit, Immutable, first_argument},
    {RegProcedure, RegProc, Implicit, Immutable, first_argument},
    {RegOper, RegOperator, Implicit, Immutable, first_argument},
    {RegOperator, RegOper, Implicit, Immutable, first_argument},
};

template <TypeId Id>
void add_integer_casts(std::vector<Cast>& table) {
  constexpr Type kInteger{Id};
  table.push_back({kInteger, Float4, Implicit, Immutable, vectorise<integer_to_float<float>>});
  table.push_back({kInteger, Float8, Implicit, Immutable, vectorise<integer_to_float<double>>});
  table.push_back({kInteger, Numeric, Implicit, Immutable, vectorise<integer_to_numeric>});
  table.push_back({Float4, kInteger, Assignment, Immutable, vectorise<float_to_integer<Id>>});
  table.push_back({Float8, kInteger, Assignment, Immutable, vectorise<float_to_integer<Id>>});
  table.push_back({Numeric, kInteger, Assignment, Immutable, vectorise<numeric_to_integer<Id>>});
}

void add_object_id_casts(Type type, std::vector<Cast>& table) {
  table.push_back({Int2, type, Implicit, Immutable, vectorise<reinterpret_as<Oid>>});
  table.push_back({Int4, type, Implicit, Immutable, vectorise<reinterpret_as<Oid>>});
  table.push_back({Int8, type, Implicit, Immutable, vectorise<bigint_to_oid>});
  table.push_back({type, Int4, Assignment, Immutable, vectorise<reinterpret_as<std::int32_t>>});
  table.push_back({type, Int8, Assignment, Immutable, first_argument});
  if (type == ObjectId) return;
  table.push_back({ObjectId, type, Implicit, Immutable, first_argument});
  table.push_back({type, ObjectId, Implicit, Immutable, first_argument});
}

}  // namespace

Family number_cast_family() {
  static const std::vector<Cast> casts = [] {
    std::vector<Cast> table(std::begin(kNumberCasts), std::end(kNumberCasts));
    add_integer_casts<TypeId::Int2>(table);
    add_integer_casts<TypeId::Int4>(table);
    add_integer_casts<TypeId::Int8>(table);
    for (const TypeInfo& info : builtin_types()) {
      if (info.id == TypeId::Oid || is_object_name({info.id})) add_object_id_casts({info.id}, table);
    }
    return table;
  }();
  return {"Casts among numbers", {}, casts};
}

}  // namespace sluice
