#include "core/big_endian.h"

#include "core/error.h"

namespace sluice {

void throw_wrong_binary_length(std::size_t given, std::size_t expected) {
  if (given < expected) throw SqlError(SqlState::ProtocolViolation, "insufficient data left in message");
  throw SqlError(SqlState::InvalidBinaryRepresentation, "incorrect binary data format");
}

}  // namespace sluice
