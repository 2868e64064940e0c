#include "sql/binding/types/type_names.h"

#include <algorithm>
#include <charconv>
#include <vector>

#include "core/error.h"

namespace sluice::binding {
namespace {

constexpr int kMaxStringLength = 10485760;
constexpr int kMaxNumericDigits = 1000;
constexpr int kAllIntervalFields = 0x7FFF;
constexpr int kAnyIntervalPrecision = 0xFFFF;

// PostgreSQL's built-in types that Sluice has only where a source's column carries them.
// clang-format off
constexpr std::string_view kMissingTypes[] = {
    "bit", "varbit", "money", "inet", "cidr", "macaddr", "macaddr8",
    "point", "line", "lseg", "box", "path", "polygon", "circle",
    "tsvector", "gtsvector", "tsquery", "regconfig", "regdictionary", "regcollation",
    "int4range", "int8range", "numrange", "tsrange", "tstzrange", "daterange",
    "int4multirange", "int8multirange", "nummultirange", "tsmultirange", "tstzmultirange", "datemultirange",
    "pg_lsn", "tid", "cid", "xid8", "pg_snapshot", "txid_snapshot", "refcursor", "cstring",
    "pg_ndistinct", "pg_dependencies", "pg_mcv_list", "pg_brin_bloom_summary", "pg_brin_minmax_multi_summary",
    "anyrange", "anymultirange", "anycompatiblenonarray", "anycompatiblerange", "anycompatiblemultirange",
    "internal", "trigger", "event_trigger", "pg_ddl_command",
    "language_handler", "fdw_handler", "index_am_handler", "table_am_handler", "tsm_handler"};
// clang-format on

template <class... Args>
SqlError bad_modifier(fmt::format_string<Args...> format, Args&&... args) {
  return {SqlState::InvalidParameterValue, format, std::forward<Args>(args)...};
}

std::vector<int> read_modifiers(const PgQuery__TypeName& name) {
  std::vector<int> modifiers;
  for (const pg::Node* node : pg::Nodes(name.typmods, name.n_typmods)) {
    if (node->node_case != PG_QUERY__NODE__NODE_A_CONST) {
      throw SqlError(SqlState::SyntaxError, "type modifiers must be simple constants or identifiers");
    }
    const std::string text = pg::constant_text(*node->a_const);
    const char* end = text.data() + text.size();
    const std::from_chars_result read = std::from_chars(text.data(), end, modifiers.emplace_back());
    if (read.ec != std::errc() || read.ptr != end) {
      throw SqlError(SqlState::InvalidTextRepresentation, "invalid input syntax for type integer: {}", quoted(text));
    }
  }
  return modifiers;
}

std::int32_t numeric_modifier(int precision, int scale) {
  if (precision < 1 || precision > kMaxNumericDigits) {
    throw bad_modifier("NUMERIC precision {} must be between 1 and {}", precision, kMaxNumericDigits);
  }
  if (scale < -kMaxNumericDigits || scale > kMaxNumericDigits) {
    throw bad_modifier("NUMERIC scale {} must be between {} and {}", scale, -kMaxNumericDigits, kMaxNumericDigits);
  }
  return numeric_typmod(precision, scale);
}

std::int32_t length_modifier(std::string_view type, int length) {
  if (length < 1) throw bad_modifier("length for type {} must be at least 1", type);
  if (length > kMaxStringLength) throw bad_modifier("length for type {} cannot exceed {}", type, kMaxStringLength);
  return length_typmod(length);
}

std::int32_t time_precision(int precision) {
  if (precision < 0) throw bad_modifier("precision {} must not be negative", precision);
  return std::min(precision, kMaxTimePrecision);
}

// The grammar gives the mask of the fields, then the precision.
std::int32_t interval_modifier(const std::vector<int>& modifiers) {
  if (modifiers[0] < 0 || modifiers[0] > kAllIntervalFields) throw bad_modifier("invalid INTERVAL type modifier");
  if (modifiers.size() == 1 && modifiers[0] == kAllIntervalFields) return -1;
  return (modifiers[0] << 16) | (modifiers.size() == 1 ? kAnyIntervalPrecision : time_precision(modifiers[1]));
}

std::int32_t typmod_of(Type type, const std::vector<int>& modifiers) {
  const std::size_t most = type.id == TypeId::Numeric || type.id == TypeId::Interval ? 2 : 1;
  if (modifiers.size() > most) throw bad_modifier("invalid type modifier");
  switch (type.id) {
    case TypeId::Numeric: return numeric_modifier(modifiers[0], modifiers.size() == 2 ? modifiers[1] : 0);
    case TypeId::Varchar: return length_modifier("varchar", modifiers[0]);
    case TypeId::Bpchar: return length_modifier("char", modifiers[0]);
    case TypeId::Interval: return interval_modifier(modifiers);
    case TypeId::Time:
    case TypeId::TimeTz:
    case TypeId::Timestamp:
    case TypeId::TimestampTz: return time_precision(modifiers[0]);
    case TypeId::Carried: throw unsupported("a modifier of type " + type_name(type));
    default:
      throw SqlError(SqlState::SyntaxError, "type modifier is not allowed for type {}", quoted(info_of(type.id).name));
  }
}

std::optional<Type> find_base_type(std::string_view schema, std::string_view name, const NameResolver& names) {
  const bool built_in = schema.empty() || schema == "pg_catalog";
  std::optional<Type> type = built_in ? builtin_type(name) : std::nullopt;
  if (type && type->id >= TypeId::Any) throw unsupported("a value of type " + type_name(*type));
  if (!type) type = names.find_type(schema, name);
  if (type) return type;

  if (built_in && is_missing_type(name)) {
    throw unsupported(fmt::format("type {}", name));
  }
  if (!name.starts_with('_') || name.starts_with("__")) return std::nullopt;
  type = find_base_type(schema, name.substr(1), names);
  return type ? std::optional(array_of(*type)) : std::nullopt;
}

}  // namespace

std::string_view schema_of(std::span<const std::string> name, const NameResolver& names, int offset) {
  if (name.size() == 1) return {};
  if (name.size() > 3) throw pg::too_many_dotted_names(name).at(offset);
  if (name.size() == 3 && name.front() != names.database_name())
    throw pg::in_another_database(pg::dotted(name)).at(offset);
  const std::string& schema = name[name.size() - 2];
  if (schema != "pg_catalog" && !names.has_schema(schema)) {
    throw SqlError(SqlState::InvalidSchemaName, "schema {} does not exist", quoted(schema)).at(offset);
  }
  return schema;
}

std::optional<Type> find_named_type(const PgQuery__TypeName& name, const NameResolver& names) {
  try {
    const std::vector<std::string> parts = pg::names_of({name.names, name.n_names});
    std::optional<Type> type = find_base_type(schema_of(parts, names, name.location), parts.back(), names);
    if (type && name.n_typmods > 0) type->typmod = typmod_of(*type, read_modifiers(name));
    return type && name.n_array_bounds > 0 ? array_of(*type) : type;
  } catch (SqlError& error) {
    error.at(name.location);
    throw;
  }
}

Type resolve_type(const PgQuery__TypeName& name, const NameResolver& names) {
  if (const std::optional<Type> type = find_named_type(name, names)) return *type;
  const std::string text = pg::dotted(pg::names_of({name.names, name.n_names})) + (name.n_array_bounds > 0 ? "[]" : "");
  throw SqlError(SqlState::UndefinedObject, "type {} does not exist", quoted(text)).at(name.location);
}

std::optional<int> bit_string_length(const PgQuery__TypeName& name) {
  if (pg::names_of({name.names, name.n_names}).back() != "bit" || name.n_array_bounds > 0) return std::nullopt;
  const std::vector<int> modifiers = read_modifiers(name);
  return modifiers.size() == 1 && modifiers[0] > 0 ? std::optional(modifiers[0]) : std::nullopt;
}

bool is_missing_type(std::string_view name) { return std::ranges::count(kMissingTypes, name) != 0; }

}  // namespace sluice::binding
