#include "gateway/wire/message.h"

#include <exception>

#include "core/error.h"

namespace sluice {

std::string_view Message::string() {
  const std::size_t end = body_.rest().find('\0');
  if (end == std::string_view::npos) throw SqlError(SqlState::ProtocolViolation, "invalid string in message");
  return body_.take(end + 1).substr(0, end);
}

void Message::expect_end() const {
  if (!rest().empty()) throw SqlError(SqlState::ProtocolViolation, "invalid message format");
}

Reply::Reply(std::string& out, char type) : out_(out), start_(out.size()), exceptions_(std::uncaught_exceptions()) {
  const char header[kMessageHeaderBytes] = {type};
  out.append(header, sizeof header);
}

Reply::~Reply() {
  store_big_endian<std::uint32_t>(&out_[start_ + 1], static_cast<std::uint32_t>(out_.size() - start_ - 1));
  if (std::uncaught_exceptions() > exceptions_) out_.resize(start_);
}

Reply& Reply::bytes(std::string_view bytes) {
  out_ += bytes;
  return *this;
}

Reply& Reply::string(std::string_view text) {
  out_.append(text.substr(0, text.find('\0'))).push_back('\0');
  return *this;
}

Formats::Formats(Message& message) {
  for (auto count = message.read<std::uint16_t>(); count > 0; --count) {
    const auto code = message.read<std::int16_t>();
    if (code != 0 && code != 1) throw SqlError(SqlState::InvalidParameterValue, "unsupported format code: {}", code);
    codes_.push_back(static_cast<char>(code));
  }
}

}  // namespace sluice
