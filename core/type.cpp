#include "core/type.h"

#include <absl/hash/hash.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "core/error.h"
#include "core/hash.h"
#include "core/time/interval.h"

namespace sluice {
namespace {

// In the order of TypeId. Enums and carried types take their oids and names from their TypeDetail.
constexpr TypeInfo kTypes[] = {
    {TypeId::Bool, 16, 1000, "bool", "boolean", 1, 'B', true, "bool"},
    {TypeId::Int2, 21, 1005, "int2", "smallint", 2, 'N', false, "int2"},
    {TypeId::Int4, 23, 1007, "int4", "integer", 4, 'N', false, "int4"},
    {TypeId::Int8, 20, 1016, "int8", "bigint", 8, 'N', false, "int8"},
    {TypeId::Date, 1082, 1182, "date", "date", 4, 'D', false, "date_"},
    {TypeId::Time, 1083, 1183, "time", "time without time zone", 8, 'D', false, "time_"},
    {TypeId::TimeTz, 1266, 1270, "timetz", "time with time zone", 12, 'D', false, "timetz_"},
    {TypeId::Timestamp, 1114, 1115, "timestamp", "timestamp without time zone", 8, 'D', false, "timestamp_"},
    {TypeId::TimestampTz, 1184, 1185, "timestamptz", "timestamp with time zone", 8, 'D', true, "timestamptz_"},
    {TypeId::Enum, 0, 0, "enum", "enum", 4, 'E', false, "enum_"},
    {TypeId::Void, 2278, 0, "void", "void", 4, 'P', false, "void_"},
    {TypeId::Oid, 26, 1028, "oid", "oid", 4, 'N', true, "oid"},
    {TypeId::Xid, 28, 1011, "xid", "xid", 4, 'U', false, "xid"},
    {TypeId::RegClass, 2205, 2210, "regclass", "regclass", 4, 'N', false, "regclass"},
    {TypeId::RegType, 2206, 2211, "regtype", "regtype", 4, 'N', false, "regtype"},
    {TypeId::RegProc, 24, 1008, "regproc", "regproc", 4, 'N', false, "regproc"},
    {TypeId::RegProcedure, 2202, 2207, "regprocedure", "regprocedure", 4, 'N', false, "regprocedure"},
    {TypeId::RegOper, 2203, 2208, "regoper", "regoper", 4, 'N', false, "regoper"},
    {TypeId::RegOperator, 2204, 2209, "regoperator", "regoperator", 4, 'N', false, "regoperator"},
    {TypeId::RegNamespace, 4089, 4090, "regnamespace", "regnamespace", 4, 'N', false, "regnamespace"},
    {TypeId::RegRole, 4096, 4097, "regrole", "regrole", 4, 'N', false, "regrole"},
    {TypeId::Float4, 700, 1021, "float4", "real", 4, 'N', false, "float4"},
    {TypeId::Float8, 701, 1022, "float8", "double precision", 8, 'N', true, "float8"},
    {TypeId::Numeric, 1700, 1231, "numeric", "numeric", -1, 'N', false, "numeric_"},
    {TypeId::Interval, 1186, 1187, "interval", "interval", 16, 'T', true, "interval_"},
    {TypeId::Unknown, 705, 0, "unknown", "unknown", -2, 'X', false, "unknown"},
    {TypeId::Text, 25, 1009, "text", "text", -1, 'S', true, "text"},
    {TypeId::Varchar, 1043, 1015, "varchar", "character varying", -1, 'S', false, "varchar"},
    {TypeId::Bpchar, 1042, 1014, "bpchar", "character", -1, 'S', false, "bpchar"},
    {TypeId::Name, 19, 1003, "name", "name", 64, 'S', false, "name"},
    {TypeId::Char, 18, 1002, "char", "\"char\"", 1, 'Z', false, "char"},
    {TypeId::Bytea, 17, 1001, "bytea", "bytea", -1, 'U', false, "bytea"},
    {TypeId::Uuid, 2950, 2951, "uuid", "uuid", 16, 'U', false, "uuid_"},
    {TypeId::Json, 114, 199, "json", "json", -1, 'U', false, "json_"},
    {TypeId::Jsonb, 3802, 3807, "jsonb", "jsonb", -1, 'U', false, "jsonb_"},
    {TypeId::JsonPath, 4072, 4073, "jsonpath", "jsonpath", -1, 'U', false, "jsonpath_"},
    {TypeId::Xml, 142, 143, "xml", "xml", -1, 'U', false, "xml_"},
    {TypeId::AclItem, 1033, 1034, "aclitem", "aclitem", 12, 'U', false, "aclitem"},
    {TypeId::NodeTree, 194, 0, "pg_node_tree", "pg_node_tree", -1, 'Z', false, "pg_node_tree_"},
    {TypeId::Int2Vector, 22, 1006, "int2vector", "int2vector", -1, 'A', false, "int2vector"},
    {TypeId::OidVector, 30, 1013, "oidvector", "oidvector", -1, 'A', false, "oidvector"},
    {TypeId::Record, 2249, 2287, "record", "record", -1, 'P', false, "record_"},
    {TypeId::Carried, 0, 0, "carried", "carried", -1, 'U', false, "text"},
    {TypeId::Any, 2276, 0, "any", "\"any\"", 4, 'P', false, "any_"},
    {TypeId::AnyElement, 2283, 0, "anyelement", "anyelement", 4, 'P', false, "anyelement_"},
    {TypeId::AnyArray, 2277, 0, "anyarray", "anyarray", -1, 'P', false, "anyarray_"},
    {TypeId::AnyNonArray, 2776, 0, "anynonarray", "anynonarray", 4, 'P', false, "anynonarray_"},
    {TypeId::AnyEnum, 3500, 0, "anyenum", "anyenum", 4, 'P', false, "anyenum_"},
    {TypeId::AnyCompatible, 5077, 0, "anycompatible", "anycompatible", 4, 'P', false, "anycompatible_"},
    {TypeId::AnyCompatibleArray, 5078, 0, "anycompatiblearray", "anycompatiblearray", -1, 'P', false,
     "anycompatiblearray_"},
};

constexpr bool in_order_of_ids() {
  std::size_t position = 0;
  for (const TypeInfo& info : kTypes) {
    if (static_cast<std::size_t>(info.id) != position++) return false;
  }
  return position == static_cast<std::size_t>(TypeId::AnyCompatibleArray) + 1;
}
static_assert(in_order_of_ids());

// What follows the name in "interval day to second(3)".
std::string interval_modifier(std::int32_t typmod) {
  constexpr std::pair<IntervalField, std::string_view> kFields[] = {
      {kIntervalYear, "year"}, {kIntervalMonth, "month"},   {kIntervalDay, "day"},
      {kIntervalHour, "hour"}, {kIntervalMinute, "minute"}, {kIntervalSecond, "second"}};
  const int fields = interval_fields(typmod);
  const int precision = interval_precision(typmod);
  std::string_view first;
  std::string_view last;
  for (const auto& [bit, name] : kFields) {
    if (fields != kIntervalAllFields && (fields & bit) != 0) (first.empty() ? first : last) = name;
  }
  std::string modifier;
  if (!first.empty()) modifier += fmt::format(" {}", first);
  if (!last.empty()) modifier += fmt::format(" to {}", last);
  if (precision != kIntervalFullPrecision) modifier += fmt::format("({})", precision);
  return modifier;
}

std::string element_name_with_typmod(Type type) {
  std::string name = type_name(type);
  if (type.typmod < 0) return type.id == TypeId::Bpchar ? "bpchar" : name;
  switch (type.id) {
    case TypeId::Varchar:
    case TypeId::Bpchar: return fmt::format("{}({})", name, typmod_length(type.typmod));
    case TypeId::Numeric:
      return fmt::format("{}({},{})", name, typmod_precision(type.typmod), typmod_scale(type.typmod));
    case TypeId::Time:
    case TypeId::TimeTz:
    case TypeId::Timestamp:
    case TypeId::TimestampTz: return name.insert(name.find(' '), fmt::format("({})", type.typmod));
    case TypeId::Interval: return name + interval_modifier(type.typmod);
    default: return name;
  }
}

// Statements make these types, and none is ever freed.
constexpr std::size_t kMaxRecordTypeBytes = std::size_t{256} << 20;

std::uint64_t hash_of(const TypeDetail& detail) {
  std::uint64_t hash = combine_hashes(hash_bytes(detail.name), detail.oid);
  for (const Field& field : detail.fields) {
    const std::uint64_t type = absl::HashOf(oid_of(field.type), field.type.typmod, field.type.detail);
    hash = combine_hashes(combine_hashes(hash, hash_bytes(field.name)), type);
  }
  return hash;
}

}  // namespace

const TypeDetail* intern(TypeDetail detail) {
  struct Interned {
    std::mutex mutex;
    std::multimap<std::uint64_t, TypeDetail> by_hash;
    std::size_t record_bytes = 0;
  };
  static Interned& interned = *new Interned;  // outlives every static Type
  const std::uint64_t hash = hash_of(detail);
  const std::lock_guard lock(interned.mutex);
  const auto [first, last] = interned.by_hash.equal_range(hash);
  const auto found = std::find_if(first, last, [&](const auto& entry) { return entry.second == detail; });
  if (found != last) return &found->second;
  if (detail.oid == 0) {
    if (interned.record_bytes > kMaxRecordTypeBytes)
      throw SqlError(SqlState::ProgramLimitExceeded, "too many different row types since the gateway started");
    interned.record_bytes += sizeof detail + detail.fields.capacity() * sizeof(Field);
  }
  return &interned.by_hash.emplace(hash, std::move(detail))->second;
}

Type record_of(std::vector<Field> fields) {
  TypeDetail detail;
  detail.fields = std::move(fields);
  return {.id = TypeId::Record, .detail = intern(std::move(detail))};
}

std::span<const TypeInfo> builtin_types() {
  static const std::vector<TypeInfo> builtin = [] {
    std::vector<TypeInfo> rows;
    for (const TypeInfo& info : kTypes) {
      if (info.oid != 0) rows.push_back(info);
    }
    return rows;
  }();
  return builtin;
}

const TypeInfo& info_of(TypeId id) { return kTypes[static_cast<std::size_t>(id)]; }

Oid oid_of(Type type) {
  if (type.detail != nullptr) {
    if (const Oid own = type.is_array ? type.detail->array_oid : type.detail->oid; own != 0) return own;
  }
  return type.is_array ? info_of(type.id).array_oid : info_of(type.id).oid;
}

std::optional<Type> builtin_type(Oid oid) {
  if (oid == 0) return std::nullopt;
  for (const TypeInfo& info : kTypes) {
    if (info.oid == oid || info.array_oid == oid) return Type{info.id, info.array_oid == oid};
  }
  return std::nullopt;
}

std::optional<Type> builtin_type(std::string_view name) {
  const bool is_array = name.starts_with('_');
  if (is_array) name.remove_prefix(1);
  for (const TypeInfo& info : kTypes) {
    if (info.name == name && (is_array ? info.array_oid : info.oid) != 0) return Type{info.id, is_array};
  }
  return std::nullopt;
}

std::string type_name(Type type) {
  const bool is_named = type.detail != nullptr && !type.detail->name.empty();
  return (is_named ? type.detail->name : std::string(info_of(type.id).sql_name)) + (type.is_array ? "[]" : "");
}

std::string type_name_with_typmod(Type type) {
  return element_name_with_typmod(type.element()) + (type.is_array ? "[]" : "");
}

}  // namespace sluice
