#include "core/text/codecs.h"

#include "core/big_endian.h"
#include "core/collation.h"
#include "core/error.h"
#include "core/hash.h"
#include "core/text/identifier.h"
#include "core/text/strings.h"
#include "core/text/utf8.h"
#include "core/text/xml_declaration.h"

namespace sluice {
namespace {

Datum read_bytes(std::string_view input, Type /*type*/, const EvalContext& /*context*/, Arena& arena) {
  return Datum::of(arena.store(input));
}

void write_bytes(Datum datum, Type /*type*/, const EvalContext& /*context*/, std::string& out) {
  out += datum.as<std::string_view>();
}

template <Codec::Reader ReadText>
Datum read_checked(std::string_view input, Type type, const EvalContext& context, Arena& arena) {
  check_utf8(input);
  return ReadText(input, type, context, arena);
}

// Input may exceed the declared length only by spaces.
std::string_view fit_to_length(std::string_view input, Type type) {
  const std::string_view kept = first_characters(input, typmod_length(type.typmod));
  if (input.find_first_not_of(' ', kept.size()) == std::string_view::npos) return kept;
  throw SqlError(SqlState::StringTooLong, "value too long for type {}", type_name_with_typmod(type));
}

Datum read_varchar(std::string_view input, Type type, const EvalContext& /*context*/, Arena& arena) {
  return Datum::of(arena.store(type.typmod < 0 ? input : fit_to_length(input, type)));
}

Datum read_bpchar(std::string_view input, Type type, const EvalContext& /*context*/, Arena& arena) {
  if (type.typmod < 0) return Datum::of(arena.store(input));
  return Datum::of(pad_to_length(fit_to_length(input, type), typmod_length(type.typmod), arena));
}

Datum read_name(std::string_view input, Type /*type*/, const EvalContext& /*context*/, Arena& arena) {
  return Datum::of(arena.store(clip_to_bytes(input, kMaxNameBytes)));
}

Datum read_binary_name(std::string_view input, Type type, const EvalContext& context, Arena& arena) {
  if (input.size() > kMaxNameBytes) throw SqlError(SqlState::NameTooLong, "identifier too long");
  return read_checked<read_bytes>(input, type, context, arena);
}

Datum read_char(std::string_view input, Type /*type*/, const EvalContext& /*context*/, Arena& arena) {
  return Datum::of(char_from_text(input, arena));
}

void write_char(Datum datum, Type /*type*/, const EvalContext& /*context*/, std::string& out) {
  append_char_as_text(datum.as<std::string_view>(), out);
}

Datum read_binary_char(std::string_view input, Type /*type*/, const EvalContext& /*context*/, Arena& arena) {
  return Datum::of(read_big_endian<char>(input) == 0 ? std::string_view() : arena.store(input));
}

void write_binary_char(Datum datum, Type /*type*/, const EvalContext& /*context*/, std::string& out) {
  const auto stored = datum.as<std::string_view>();
  out += stored.empty() ? '\0' : stored[0];
}

Datum read_bytea(std::string_view input, Type /*type*/, const EvalContext& /*context*/, Arena& arena) {
  return Datum::of(input.starts_with("\\x") ? decode_hex(input.substr(2), arena) : decode_escapes(input, arena));
}

void write_bytea(Datum datum, Type /*type*/, const EvalContext& context, std::string& out) {
  if (context.bytea_as_escapes) {
    append_escaped(datum.as<std::string_view>(), Escaped::Unprintable, out);
  } else {
    append_hex(datum.as<std::string_view>(), out += "\\x");
  }
}

void write_xml(Datum datum, Type /*type*/, const EvalContext& /*context*/, std::string& out) {
  append_xml(datum.as<std::string_view>(), out);
}

std::string_view whole(std::string_view text) { return text; }

// The ordering of the part of each string that `Significant` returns.
template <std::string_view (*Significant)(std::string_view)>
struct StringOrdering {
  static std::string_view part_of(Datum datum) { return Significant(datum.as<std::string_view>()); }

  static int compare(Datum left, Datum right, Type type) {
    return compare_strings(part_of(left), part_of(right), type.collation);
  }
  static bool equal(Datum left, Datum right, Type type) {
    return is_deterministic(type.collation) ? part_of(left) == part_of(right) : compare(left, right, type) == 0;
  }
  static std::uint64_t hash(Datum datum, Type type) {
    if (is_deterministic(type.collation)) return hash_bytes(part_of(datum));
    return hash_bytes(equality_key(part_of(datum), type.collation));
  }

  static constexpr Ordering kOrdering{compare, equal, hash};
};

}  // namespace

const Codec kTextCodec{read_bytes, write_bytes, read_checked<read_bytes>, write_bytes};
const Codec kVarcharCodec{read_varchar, write_bytes, read_checked<read_varchar>, write_bytes};
const Codec kBpcharCodec{read_bpchar, write_bytes, read_checked<read_bpchar>, write_bytes};
const Codec kNameCodec{read_name, write_bytes, read_binary_name, write_bytes};
const Codec kCharCodec{read_char, write_char, read_binary_char, write_binary_char};
const Codec kXmlCodec{read_bytes, write_xml, read_checked<read_bytes>, write_xml};
const Codec kByteaCodec{read_bytea, write_bytea, read_bytes, write_bytes};

const Ordering kBpcharOrdering = StringOrdering<without_padding>::kOrdering;
const Ordering kCollatedOrdering = StringOrdering<whole>::kOrdering;

}  // namespace sluice
