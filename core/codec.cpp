#include "core/codec.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <limits>

#include "core/big_endian.h"
#include "core/carried.h"
#include "core/containers/codecs.h"
#include "core/json/codecs.h"
#include "core/numeric/numeric.h"
#include "core/object_names.h"
#include "core/scalar_text.h"
#include "core/text/characters.h"
#include "core/text/codecs.h"
#include "core/time/codecs.h"

namespace sluice {
namespace {

template <class Wire>
Datum receive_integer(std::string_view input, Type /*type*/, const EvalContext& /*context*/, Arena& /*arena*/) {
  return Datum::of(read_big_endian<Wire>(input));
}

template <class Wire>
void send_integer(Datum datum, Type /*type*/, const EvalContext& /*context*/, std::string& out) {
  append_big_endian<Wire>(out, static_cast<Wire>(datum.as<std::int64_t>()));
}

Datum read_integer(std::string_view input, Type type, const EvalContext& /*context*/, Arena& /*arena*/) {
  return Datum::of(integer_from_text(input, type.id));
}

void write_integer(Datum datum, Type /*type*/, const EvalContext& /*context*/, std::string& out) {
  append_integer(datum.as<std::int64_t>(), out);
}

template <class Wire>
constexpr Codec kIntegerCodec{read_integer, write_integer, receive_integer<Wire>, send_integer<Wire>};

constexpr Codec kBoolCodec{
    [](std::string_view input, Type, const EvalContext&, Arena&) {
      const std::optional<bool> value = parse_bool(input.size() == 1 ? input : trim_spaces(input));
      if (!value) throw invalid_input("boolean", input);
      return Datum::of(*value);
    },
    [](Datum datum, Type, const EvalContext&, std::string& out) { out += datum.as<bool>() ? 't' : 'f'; },
    [](std::string_view input, Type, const EvalContext&, Arena&) {
      return Datum::of(read_big_endian<std::uint8_t>(input) != 0);
    },
    send_integer<std::uint8_t>};

Datum read_float(std::string_view input, Type type, const EvalContext& /*context*/, Arena& /*arena*/) {
  return Datum::of(float_from_text(input, type.id));
}

void write_float(Datum datum, Type type, const EvalContext& context, std::string& out) {
  append_float(datum.as<double>(), type.id, context.extra_float_digits, out);
}

template <class Float, class Bits>
Datum receive_float(std::string_view input, Type /*type*/, const EvalContext& /*context*/, Arena& /*arena*/) {
  return Datum::of<double>(std::bit_cast<Float>(read_big_endian<Bits>(input)));
}

template <class Float, class Bits>
void send_float(Datum datum, Type /*type*/, const EvalContext& /*context*/, std::string& out) {
  append_big_endian<Bits>(out, std::bit_cast<Bits>(static_cast<Float>(datum.as<double>())));
}

template <class Float, class Bits>
constexpr Codec kFloatCodec{read_float, write_float, receive_float<Float, Bits>, send_float<Float, Bits>};

constexpr Codec kNumericCodec{
    [](std::string_view input, Type type, const EvalContext&, Arena& arena) {
      return Datum::of(numeric_apply_typmod(numeric_from_text(input, arena), type.typmod, arena));
    },
    [](Datum datum, Type, const EvalContext&, std::string& out) { append_numeric_text(datum.as<NumericValue>(), out); },
    [](std::string_view input, Type type, const EvalContext&, Arena& arena) {
      return Datum::of(numeric_apply_typmod(numeric_from_binary(input, arena), type.typmod, arena));
    },
    [](Datum datum, Type, const EvalContext&, std::string& out) {
      append_numeric_binary(datum.as<NumericValue>(), out);
    }};

// A negative number is taken as the same 32 bits without a sign.
Datum read_oid(std::string_view input, Type /*type*/, const EvalContext& /*context*/, Arena& /*arena*/) {
  std::int64_t value = std::numeric_limits<std::int64_t>::max();
  try {
    value = integer_from_text(input, TypeId::Int8);
  } catch (const SqlError& error) {
    if (error.state() != SqlState::NumericOutOfRange) throw invalid_input("oid", input);
  }
  if (value < std::numeric_limits<std::int32_t>::min() || value > std::numeric_limits<Oid>::max()) {
    throw SqlError(SqlState::NumericOutOfRange, "value \"{}\" is out of range for type oid", input);
  }
  return Datum::of(static_cast<Oid>(value));
}

constexpr Codec kOidCodec{read_oid, write_integer, receive_integer<Oid>, send_integer<Oid>};

// PostgreSQL 15 reads what it can of an xid, and reports nothing.
constexpr Codec kXidCodec{[](std::string_view input, Type, const EvalContext&, Arena&) {
                            return Datum::of(static_cast<Oid>(std::strtoul(std::string(input).c_str(), nullptr, 0)));
                          },
                          write_integer, receive_integer<Oid>, send_integer<Oid>};

std::string_view name_of_no_object(Type type) {
  return type.id == TypeId::RegOper || type.id == TypeId::RegOperator ? "0" : "-";
}

Datum read_object_name(std::string_view input, Type type, const EvalContext& context, Arena& arena) {
  if (input == name_of_no_object(type)) return Datum::of(0);
  if (!input.empty() && std::all_of(input.begin(), input.end(), absl::ascii_isdigit)) {
    return read_oid(input, type, context, arena);
  }
  if (context.object_names == nullptr) throw unsupported(fmt::format("a {} name outside a session", type_name(type)));
  return Datum::of(context.object_names->oid_of(type.id, input));
}

void write_object_name(Datum datum, Type type, const EvalContext& context, std::string& out) {
  const auto oid = static_cast<Oid>(datum.as<std::int64_t>());
  if (oid == 0) {
    out += name_of_no_object(type);
  } else if (context.object_names == nullptr) {
    append_integer(oid, out);
  } else {
    out += context.object_names->name_of(type.id, oid);
  }
}

constexpr Codec kObjectNameCodec{read_object_name, write_object_name, receive_integer<Oid>, send_integer<Oid>};

Datum read_void(std::string_view /*input*/, Type /*type*/, const EvalContext& /*context*/, Arena& /*arena*/) {
  return {};
}
void write_void(Datum /*datum*/, Type /*type*/, const EvalContext& /*context*/, std::string& /*out*/) {}

constexpr Codec kVoidCodec{read_void, write_void, read_void, write_void};

Datum read_label(std::string_view input, Type type, const EvalContext& /*context*/, Arena& /*arena*/) {
  const std::vector<std::string>& labels = type.detail->labels;
  const auto found = std::find(labels.begin(), labels.end(), input);
  if (found == labels.end()) {
    throw SqlError(SqlState::InvalidTextRepresentation, "invalid input value for enum {}: \"{}\"", type_name(type),
                   input);
  }
  return Datum::of(found - labels.begin());
}

void write_label(Datum datum, Type type, const EvalContext& /*context*/, std::string& out) {
  out += type.detail->labels.at(static_cast<std::size_t>(datum.as<std::int64_t>()));
}

constexpr Codec kEnumCodec{read_label, write_label, read_label, write_label};

constexpr std::size_t kUuidBytes = 16;

// A hyphen may follow any group of four digits, and braces may enclose the whole.
Datum read_uuid(std::string_view input, Type /*type*/, const EvalContext& /*context*/, Arena& arena) {
  std::string_view rest = input.starts_with('{') && input.ends_with('}') ? input.substr(1, input.size() - 2) : input;
  char* bytes = arena.allocate(kUuidBytes);
  for (std::size_t done = 0; done < kUuidBytes; ++done) {
    if (done > 0 && done % 2 == 0 && rest.starts_with('-')) rest.remove_prefix(1);
    const int byte = rest.size() < 2 ? -1 : (hex_digit_value(rest[0]) * 16) | hex_digit_value(rest[1]);
    if (byte < 0) throw invalid_input("uuid", input);
    bytes[done] = static_cast<char>(byte);
    rest.remove_prefix(2);
  }
  if (!rest.empty()) throw invalid_input("uuid", input);
  return Datum::of(std::string_view(bytes, kUuidBytes));
}

void write_uuid(Datum datum, Type /*type*/, const EvalContext& /*context*/, std::string& out) {
  constexpr std::string_view kHexDigits = "0123456789abcdef";
  constexpr std::uint8_t kPlaces[kUuidBytes] = {0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34};
  char text[] = "00000000-0000-0000-0000-000000000000";
  const std::uint8_t* place = kPlaces;
  for (const unsigned char byte : datum.as<std::string_view>()) {
    text[*place] = kHexDigits[byte / 16];
    text[*place++ + 1] = kHexDigits[byte % 16];
  }
  out.append(text, sizeof text - 1);
}

constexpr Codec kUuidCodec{
    read_uuid, write_uuid,
    [](std::string_view input, Type, const EvalContext&, Arena& arena) {
      if (input.size() != kUuidBytes) throw_wrong_binary_length(input.size(), kUuidBytes);
      return Datum::of(arena.store(input));
    },
    [](Datum datum, Type, const EvalContext&, std::string& out) { out += datum.as<std::string_view>(); }};

}  // namespace

const Codec& codec_for(Type type) {
  if (type.is_array) return kArrayCodec;
  if (is_object_name(type)) return kObjectNameCodec;
  switch (type.id) {
    case TypeId::Bool: return kBoolCodec;
    case TypeId::Int2: return kIntegerCodec<std::int16_t>;
    case TypeId::Int4: return kIntegerCodec<std::int32_t>;
    case TypeId::Int8: return kIntegerCodec<std::int64_t>;
    case TypeId::Date: return kDateCodec;
    case TypeId::Time: return kTimeCodec;
    case TypeId::TimeTz: return kTimeTzCodec;
    case TypeId::Timestamp: return kTimestampCodec;
    case TypeId::TimestampTz: return kTimestampTzCodec;
    case TypeId::Enum: return kEnumCodec;
    case TypeId::Void: return kVoidCodec;
    case TypeId::Oid: return kOidCodec;
    case TypeId::Xid: return kXidCodec;
    case TypeId::Float4: return kFloatCodec<float, std::uint32_t>;
    case TypeId::Float8: return kFloatCodec<double, std::uint64_t>;
    case TypeId::Numeric: return kNumericCodec;
    case TypeId::Interval: return kIntervalCodec;
    case TypeId::Varchar: return kVarcharCodec;
    case TypeId::Bpchar: return kBpcharCodec;
    case TypeId::Name: return kNameCodec;
    case TypeId::Char: return kCharCodec;
    case TypeId::Bytea: return kByteaCodec;
    case TypeId::Uuid: return kUuidCodec;
    case TypeId::Xml: return kXmlCodec;
    case TypeId::Json: return kJsonCodec;
    case TypeId::Jsonb: return kJsonbCodec;
    case TypeId::JsonPath: return kJsonPathCodec;
    case TypeId::Int2Vector:
    case TypeId::OidVector: return kVectorCodec;
    case TypeId::Record: return kRecordCodec;
    case TypeId::Carried: return has_moment_bounds(type) ? kMomentRangeCodec : kTextCodec;
    default: return kTextCodec;
  }
}

Value value_from_text(std::string_view text, Type type, const EvalContext& context) {
  Arena arena;
  return {type, codec_for(type).read_text(text, type, context, arena)};
}

Value value_from_binary(std::string_view bytes, Type type, const EvalContext& context) {
  Arena arena;
  return {type, codec_for(type).read_binary(bytes, type, context, arena)};
}

std::string to_text(const Value& value, const EvalContext& context) {
  std::string text;
  codec_for(value.type()).write_text(value.datum(), value.type(), context, text);
  return text;
}

}  // namespace sluice
