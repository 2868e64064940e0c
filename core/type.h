#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sluice {

using Oid = std::uint32_t;

// clang-format off
enum class TypeId : std::uint8_t {
  // Stored as std::int64_t. Dates and times count days and microseconds from 2000-01-01, as in PostgreSQL, and an
  // enum value is its label's position. The order of the integers is the order of the values.
  Bool, Int2, Int4, Int8, Date, Time, TimeTz, Timestamp, TimestampTz, Enum, Void,
  Oid, Xid, RegClass, RegType, RegProc, RegProcedure, RegOper, RegOperator, RegNamespace, RegRole,
  // Stored as double. A float4 is widened without change.
  Float4, Float8,
  Numeric, Interval,
  // Stored as bytes. Unknown is the type of a quoted literal or NULL that nothing has typed yet.
  Unknown, Text, Varchar, Bpchar, Name, Char, Bytea, Uuid, Json, Jsonb, JsonPath, Xml, AclItem, NodeTree,
  Int2Vector, OidVector, Record, Carried,
  // Only in function signatures.
  Any, AnyElement, AnyArray, AnyNonArray, AnyEnum, AnyCompatible, AnyCompatibleArray,
};
// clang-format on

// How values lie in a Vector. Kernels are instantiated for these, not for each type.
enum class Physical : std::uint8_t { Int, Float, Numeric, Interval, Bytes };

// Default is C.UTF-8: code point order with Unicode case mapping. C has that order and ASCII case mapping.
// Other values are ICU collations, from core/collation.h.
enum class Collation : std::uint16_t { Default, C };

struct TypeDetail;

struct Type {
  TypeId id = TypeId::Unknown;  // of the element, for an array
  bool is_array = false;
  Collation collation = Collation::Default;
  std::int32_t typmod = -1;            // PostgreSQL's encoding
  const TypeDetail* detail = nullptr;  // for enums, carried types and records

  bool operator==(const Type&) const = default;
  constexpr bool is(TypeId other) const { return id == other && !is_array; }
  // Equal but for typmod and collation.
  constexpr bool same_base(Type other) const {
    return id == other.id && is_array == other.is_array && detail == other.detail;
  }
  constexpr Type element() const { return {id, false, collation, typmod, detail}; }
  constexpr Type with_typmod(std::int32_t modifier) const { return {id, is_array, collation, modifier, detail}; }
  constexpr Type with_collation(Collation order) const { return {id, is_array, order, typmod, detail}; }
  constexpr Physical physical() const {
    if (is_array || id >= TypeId::Unknown) return Physical::Bytes;
    if (id < TypeId::Float4) return Physical::Int;
    if (id < TypeId::Numeric) return Physical::Float;
    return id == TypeId::Numeric ? Physical::Numeric : Physical::Interval;
  }
};

constexpr Type array_of(Type element) { return {element.id, true, element.collation, element.typmod, element.detail}; }
constexpr bool is_integer(Type type) { return !type.is_array && type.id >= TypeId::Int2 && type.id <= TypeId::Int8; }
constexpr bool is_float(Type type) { return type.physical() == Physical::Float; }
constexpr bool is_string(Type type) { return !type.is_array && type.id >= TypeId::Text && type.id <= TypeId::Name; }
constexpr bool is_collatable(Type type) { return is_string(type.element()); }
constexpr bool is_object_name(Type type) {
  return !type.is_array && type.id >= TypeId::RegClass && type.id <= TypeId::RegRole;
}

constexpr std::int32_t length_typmod(int length) { return length + 4; }
constexpr int typmod_length(std::int32_t typmod) { return typmod - 4; }
constexpr std::int32_t numeric_typmod(int precision, int scale) { return ((precision << 16) | (scale & 0x7ff)) + 4; }
constexpr int typmod_precision(std::int32_t typmod) { return ((typmod - 4) >> 16) & 0xffff; }
constexpr int typmod_scale(std::int32_t typmod) { return (((typmod - 4) & 0x7ff) ^ 1024) - 1024; }

struct Field {
  std::string name;
  Type type;
  bool operator==(const Field&) const = default;
};

// What a type that is not built in consists of.
struct TypeDetail {
  Oid oid = 0;  // 0 for an anonymous record
  Oid array_oid = 0;
  std::string schema;
  std::string name;
  std::string source;               // where an enum's or carried type's operators run
  std::string source_name;          // its name in that source's SQL, quoted
  std::vector<std::string> labels;  // of an enum, in order
  std::vector<Field> fields;        // of a record
  bool operator==(const TypeDetail&) const = default;
};

// Equal details share one address for the life of the process, so that a Type is a plain value.
const TypeDetail* intern(TypeDetail detail);
Type record_of(std::vector<Field> fields);

// A built-in type's row of pg_type.
struct TypeInfo {
  TypeId id;
  Oid oid;
  Oid array_oid;                 // 0 when it has no array type
  std::string_view name;         // int4
  std::string_view sql_name;     // integer
  std::int16_t length;           // typlen
  char category;                 // typcategory
  bool preferred;                // typispreferred
  std::string_view io_function;  // the stem of its I/O functions' names: int4, uuid_
};

std::span<const TypeInfo> builtin_types();
const TypeInfo& info_of(TypeId id);
Oid oid_of(Type type);
std::optional<Type> builtin_type(Oid oid);
std::optional<Type> builtin_type(std::string_view name);  // by pg_type.typname
std::string type_name(Type type);                         // as messages have it: character varying[]
std::string type_name_with_typmod(Type type);             // as format_type() has it: numeric(12,3)

namespace types {
// clang-format off
inline constexpr Type Bool{TypeId::Bool}, Int2{TypeId::Int2}, Int4{TypeId::Int4}, Int8{TypeId::Int8},
    Date{TypeId::Date}, Time{TypeId::Time}, TimeTz{TypeId::TimeTz}, Timestamp{TypeId::Timestamp},
    TimestampTz{TypeId::TimestampTz}, Void{TypeId::Void}, ObjectId{TypeId::Oid}, Xid{TypeId::Xid},
    RegClass{TypeId::RegClass}, RegType{TypeId::RegType}, RegProc{TypeId::RegProc},
    RegProcedure{TypeId::RegProcedure}, RegOper{TypeId::RegOper}, RegOperator{TypeId::RegOperator},
    RegNamespace{TypeId::RegNamespace}, RegRole{TypeId::RegRole}, Float4{TypeId::Float4}, Float8{TypeId::Float8},
    Numeric{TypeId::Numeric}, Interval{TypeId::Interval}, Unknown{TypeId::Unknown}, Text{TypeId::Text},
    Varchar{TypeId::Varchar}, Bpchar{TypeId::Bpchar}, Name{TypeId::Name}, Char{TypeId::Char}, Bytea{TypeId::Bytea},
    Uuid{TypeId::Uuid}, Json{TypeId::Json}, Jsonb{TypeId::Jsonb}, JsonPath{TypeId::JsonPath}, Xml{TypeId::Xml},
    AclItem{TypeId::AclItem},
    NodeTree{TypeId::NodeTree}, Int2Vector{TypeId::Int2Vector}, OidVector{TypeId::OidVector}, Record{TypeId::Record},
    Any{TypeId::Any}, AnyElement{TypeId::AnyElement}, AnyArray{TypeId::AnyArray}, AnyNonArray{TypeId::AnyNonArray},
    AnyEnum{TypeId::AnyEnum}, AnyCompatible{TypeId::AnyCompatible}, AnyCompatibleArray{TypeId::AnyCompatibleArray};
// clang-format on
}  // namespace types

}  // namespace sluice
