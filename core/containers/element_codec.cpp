#include "core/containers/element_codec.h"

#include "core/error.h"

namespace sluice {

Element read_binary_element(BigEndianReader& reader, Type type, const EvalContext& context, Arena& arena) {
  const auto length = reader.read<std::int32_t>();
  if (length == -1) return std::nullopt;
  if (static_cast<std::size_t>(length) > reader.rest().size()) {
    throw SqlError(SqlState::InvalidBinaryRepresentation, "insufficient data left in message");
  }
  return codec_for(type).read_binary(reader.take(length), type, context, arena);
}

void write_binary_element(const Element& element, Type type, const EvalContext& context, std::string& out) {
  append_big_endian<std::int32_t>(out, -1);
  if (!element) return;
  const std::size_t start = out.size();
  codec_for(type).write_binary(*element, type, context, out);
  store_big_endian<std::uint32_t>(out.data() + start - sizeof(std::uint32_t), out.size() - start);
}

void check_binary_type(Oid given, Type expected) {
  constexpr Oid kFirstAssignedOid = 10000;  // from here on, oids differ between databases
  const Oid wanted = oid_of(expected);
  if (given == wanted || given >= kFirstAssignedOid || wanted >= kFirstAssignedOid) return;
  throw SqlError(SqlState::DatatypeMismatch, "binary data has type {} instead of expected {} ({})", given, wanted,
                 type_name(expected));
}

}  // namespace sluice
