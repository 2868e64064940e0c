#include "core/json/codecs.h"

#include "core/big_endian.h"
#include "core/error.h"
#include "core/hash.h"
#include "core/json/jsonb.h"
#include "core/json/path.h"
#include "core/numeric/numeric.h"
#include "core/text/utf8.h"

namespace sluice {
namespace {

constexpr char kWireVersion = 1;  // of jsonb and jsonpath

Jsonb jsonb_of(Datum datum) { return Jsonb(datum.as<std::string_view>()); }

Datum read_json(std::string_view input, Type /*type*/, const EvalContext& /*context*/, Arena& arena) {
  validate_json(input);
  return Datum::of(arena.store(input));
}

Datum read_binary_json(std::string_view input, Type type, const EvalContext& context, Arena& arena) {
  check_utf8(input);
  return read_json(input, type, context, arena);
}

void write_json(Datum datum, Type /*type*/, const EvalContext& /*context*/, std::string& out) {
  out += datum.as<std::string_view>();
}

Datum read_jsonb(std::string_view input, Type /*type*/, const EvalContext& /*context*/, Arena& arena) {
  return Datum::of(jsonb_from_text(input, arena));
}

void write_jsonb(Datum datum, Type /*type*/, const EvalContext& /*context*/, std::string& out) {
  append_jsonb_text(jsonb_of(datum), out);
}

Datum read_path(std::string_view input, Type /*type*/, const EvalContext& /*context*/, Arena& arena) {
  jsonpath::parse(input);
  return Datum::of(arena.store(input));
}

void write_path(Datum datum, Type /*type*/, const EvalContext& /*context*/, std::string& out) {
  jsonpath::append_path(jsonpath::parse(datum.as<std::string_view>()), out);
}

template <Codec::Reader Read>
Datum read_versioned(std::string_view input, Type type, const EvalContext& context, Arena& arena) {
  BigEndianReader reader(input);
  if (const int version = reader.read<std::uint8_t>(); version != kWireVersion) {
    throw SqlError(SqlState::InternalError, "unsupported {} version number {}", type_name(type), version);
  }
  check_utf8(reader.rest());
  return Read(reader.rest(), type, context, arena);
}

template <Codec::Writer Write>
void write_versioned(Datum datum, Type type, const EvalContext& context, std::string& out) {
  out += kWireVersion;
  Write(datum, type, context, out);
}

int compare_documents(Datum left_datum, Datum right_datum, Type /*type*/) {
  const Jsonb left = jsonb_of(left_datum);
  const Jsonb right = jsonb_of(right_datum);
  // PostgreSQL sorts an empty array at the top level before every scalar.
  const auto is_empty_array = [](Jsonb value) { return value.kind() == JsonKind::Array && value.size() == 0; };
  if (is_empty_array(left) != is_empty_array(right)) return is_empty_array(left) ? -1 : 1;
  return compare_jsonb(left, right);
}

bool equal_documents(Datum left, Datum right, Type /*type*/) {
  return jsonb_of(left).bytes() == jsonb_of(right).bytes() || compare_jsonb(jsonb_of(left), jsonb_of(right)) == 0;
}

std::uint64_t hash_value(Jsonb value, Arena& scratch) {
  if (value.kind() == JsonKind::Number) return numeric_hash(value.number(scratch));
  if (!is_container(value.kind())) return hash_bytes(value.bytes());
  const JsonNesting level;
  auto hash = static_cast<std::uint64_t>(value.kind());
  for (std::size_t i = 0; i < value.child_count(); ++i) {
    hash = combine_hashes(hash, hash_value(value.child(i), scratch));
  }
  return hash;
}

std::uint64_t hash_document(Datum datum, Type /*type*/) {
  Arena scratch;
  return hash_value(jsonb_of(datum), scratch);
}

}  // namespace

const Codec kJsonCodec{read_json, write_json, read_binary_json, write_json};
const Codec kJsonbCodec{read_jsonb, write_jsonb, read_versioned<read_jsonb>, write_versioned<write_jsonb>};
const Codec kJsonPathCodec{read_path, write_path, read_versioned<read_path>, write_versioned<write_path>};
const Ordering kJsonbOrdering{compare_documents, equal_documents, hash_document};

}  // namespace sluice
