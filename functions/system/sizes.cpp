
#include <algorithm>
#include <iterator>

#include "core/error.h"
#include "core/numeric/numeric.h"
#include "core/scalar_text.h"
#include "core/text/ascii.h"
#include "functions/numbers/checked.h"
#include "functions/system/families.h"

namespace sluice {
namespace {

using namespace types;
using std::int64_t;

std::optional<int64_t> relation_size(Scope& scope, int64_t oid) { return catalog_of(scope).relation_bytes(oid); }

// Sources report the size of a table's rows only.
std::optional<int64_t> unreported_size(Scope& scope, int64_t oid) {
  return relation_size(scope, oid) ? std::optional<int64_t>(0) : std::nullopt;
}

std::optional<int64_t> fork_size(Scope& scope, int64_t oid, std::string_view fork) {
  if (fork == "main") return relation_size(scope, oid);
  if (fork == "fsm" || fork == "vm" || fork == "init") return unreported_size(scope, oid);
  throw SqlError(SqlState::InvalidParameterValue, "invalid fork name");
}

template <ObjectKind Kind>
std::optional<int64_t> size_by_oid(Scope& scope, int64_t oid) {
  return catalog_of(scope).bare_name(Kind, oid) ? std::optional(catalog_of(scope).database_bytes()) : std::nullopt;
}

template <ObjectKind Kind>
std::optional<int64_t> size_by_name(Scope& scope, std::string_view name) {
  return size_by_oid<Kind>(scope, catalog_of(scope).require_object(Kind, name));
}

// Takes the smallest unit in which the size, rounded, is below 10,240.
std::string pretty_numeric_size(Scope& scope, NumericValue size) {
  static constexpr std::string_view kUnits[] = {"kB", "MB", "GB", "TB", "PB"};
  Arena& arena = scope.arena;
  const auto is_below = [&](int64_t limit) {
    return numeric_compare(numeric_abs(size, arena), NumericValue::small(limit)) < 0;
  };
  if (is_below(10'240)) return numeric_to_text(size) + " bytes";
  size = numeric_divide_truncating(size, NumericValue::small(512), arena);  // in halves of the unit
  std::size_t unit = 0;
  for (; unit + 1 < std::size(kUnits) && !is_below(2 * 10'240 - 1); ++unit) {
    size = numeric_divide_truncating(size, NumericValue::small(1024), arena);
  }
  size = numeric_add(size, NumericValue::small(numeric_sign(size)), arena);
  return fmt::format("{} {}", numeric_to_text(numeric_divide_truncating(size, NumericValue::small(2), arena)),
                     kUnits[unit]);
}

std::string pretty_size(Scope& scope, int64_t size) { return pretty_numeric_size(scope, NumericValue::small(size)); }

int64_t size_in_bytes(Scope& scope, std::string_view text) {
  const std::string_view size = trim_spaces(text);
  const std::size_t unit_start = size.find_last_of("0123456789.") + 1;
  const std::string unit = ascii_lower(trim_spaces(size.substr(unit_start)));
  static constexpr std::string_view kUnits[] = {"bytes", "kb", "mb", "gb", "tb", "pb"};
  const auto* found = unit.empty() ? kUnits : std::find(std::begin(kUnits), std::end(kUnits), unit);
  const auto invalid = [&] { return SqlError(SqlState::InvalidParameterValue, "invalid size: {}", quoted(text)); };
  if (found == std::end(kUnits)) throw invalid();
  NumericValue number{};
  try {
    number = numeric_from_text(size.substr(0, unit_start), scope.arena);
  } catch (const SqlError& error) {
    if (error.state() == SqlState::InvalidTextRepresentation) throw invalid();
    throw;
  }
  const NumericValue factor = NumericValue::small(int64_t{1} << (10 * (found - kUnits)));
  if (const std::optional<int64_t> bytes = numeric_to_int64(numeric_multiply(number, factor, scope.arena)))
    return *bytes;
  throw_out_of_range(TypeId::Int8);
}

constexpr Function kFunctions[] = {
    {"pg_relation_size", {RegClass}, Int8, Stable, vectorise<relation_size>},
    {"pg_relation_size", {RegClass, Text}, Int8, Stable, vectorise<fork_size>},
    {"pg_table_size", {RegClass}, Int8, Stable, vectorise<relation_size>},
    {"pg_total_relation_size", {RegClass}, Int8, Stable, vectorise<relation_size>},
    {"pg_indexes_size", {RegClass}, Int8, Stable, vectorise<unreported_size>},
    {"pg_database_size", {ObjectId}, Int8, Stable, vectorise<size_by_oid<ObjectKind::Database>>},
    {"pg_database_size", {Name}, Int8, Stable, vectorise<size_by_name<ObjectKind::Database>>},
    {"pg_tablespace_size", {ObjectId}, Int8, Stable, vectorise<size_by_oid<ObjectKind::Tablespace>>},
    {"pg_tablespace_size", {Name}, Int8, Stable, vectorise<size_by_name<ObjectKind::Tablespace>>},
    {"pg_size_bytes", {Text}, Int8, Immutable, vectorise<size_in_bytes>},
    {"pg_size_pretty", {Int8}, Text, Immutable, vectorise<pretty_size>},
    {"pg_size_pretty", {Numeric}, Text, Immutable, vectorise<pretty_numeric_size>},
};

}  // namespace

Family size_family() { return {"Sizes of objects", kFunctions}; }

}  // namespace sluice
