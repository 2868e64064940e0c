#include "core/array.h"
#include "core/error.h"
#include "functions/system/families.h"
#include "functions/system/type_attributes.h"

// The helpers that PostgreSQL keeps in information_schema, which drivers call.

namespace sluice {
namespace {

using namespace types;
using std::int64_t;

template <auto Attribute>
auto type_attribute(int64_t oid, int64_t typmod) -> decltype(Attribute(Type())) {
  const std::optional<Type> type = builtin_type(static_cast<Oid>(oid));
  if (!type) return std::nullopt;
  return Attribute(type->with_typmod(static_cast<std::int32_t>(typmod)));
}

std::optional<Datum> attribute_field(Scope& scope, std::string_view row, std::string_view name) {
  const Type type = scope.argument_type(0);
  for (std::size_t index = 0; type.detail != nullptr && index < type.detail->fields.size(); ++index) {
    const Field& field = type.detail->fields[index];
    if (field.name == name && field.type.physical() == Physical::Int)
      return record_field(row, type, index, scope.arena);
  }
  throw SqlError(SqlState::DatatypeMismatch, "the first argument must be a row of pg_attribute");
}

// No column has a domain for its type, so the row of pg_type has nothing to add.
std::optional<Datum> true_type(Scope& scope, std::string_view row) { return attribute_field(scope, row, "atttypid"); }
std::optional<Datum> true_typmod(Scope& scope, std::string_view row) {
  return attribute_field(scope, row, "atttypmod");
}

void expand_array(const Row& row, std::span<VectorBuilder> out) {
  const ArrayView array = row.array(0);
  for (std::size_t index = 0; index < array.size(); ++index) {
    append_element(array.at(index, row.arena), out[0]);
    out[1].append(Datum::of(index + 1));
  }
}

constexpr OutputColumn kExpandedColumns[] = {{"x", AnyElement}, {"n", Int4}};

constexpr Function kFunctions[] = {
    {"_pg_expandarray", {AnyArray}, Record, Immutable, whole_set<expand_array>, 0, kExpandedColumns},
    {"_pg_truetypid", {Record, Record}, ObjectId, Immutable, vectorise<true_type>},
    {"_pg_truetypmod", {Record, Record}, Int4, Immutable, vectorise<true_typmod>},
    {"_pg_char_max_length", {ObjectId, Int4}, Int4, Immutable, vectorise<type_attribute<maximum_characters>>},
    {"_pg_char_octet_length", {ObjectId, Int4}, Int4, Immutable, vectorise<type_attribute<maximum_octets>>},
    {"_pg_numeric_precision", {ObjectId, Int4}, Int4, Immutable, vectorise<type_attribute<numeric_precision>>},
    {"_pg_numeric_precision_radix", {ObjectId, Int4}, Int4, Immutable, vectorise<type_attribute<numeric_radix>>},
    {"_pg_numeric_scale", {ObjectId, Int4}, Int4, Immutable, vectorise<type_attribute<numeric_scale>>},
    {"_pg_datetime_precision", {ObjectId, Int4}, Int4, Immutable, vectorise<type_attribute<datetime_precision>>},
    {"_pg_interval_type", {ObjectId, Int4}, Text, Immutable, vectorise<type_attribute<interval_fields_text>>},
};

}  // namespace

Family information_schema_family() { return {"Helpers of information_schema", kFunctions}; }

}  // namespace sluice
