#include "core/error.h"

namespace sluice {

std::string code_of(SqlState state) {
  std::string code(5, '0');
  auto packed = static_cast<std::uint64_t>(state);
  for (auto character = code.rbegin(); character != code.rend(); ++character, packed >>= 8U) {
    *character = static_cast<char>(packed & 0xffU);
  }
  return code;
}

SqlError& SqlError::at(int offset) {
  if (offset_ < 0) offset_ = offset;
  return *this;
}

SqlError& SqlError::with_detail(std::string detail) {
  detail_ = std::move(detail);
  return *this;
}

SqlError& SqlError::with_hint(std::string hint) {
  hint_ = std::move(hint);
  return *this;
}

SqlError unsupported(std::string_view construct) {
  return {SqlState::FeatureNotSupported, "{} is not supported", construct};
}

std::string quoted(std::string_view name) { return fmt::format("\"{}\"", name); }

}  // namespace sluice
