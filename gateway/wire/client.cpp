#include "gateway/wire/client.h"

#include <poll.h>

#include <algorithm>

#include "core/text/utf8.h"

namespace sluice {
namespace {

constexpr std::chrono::minutes kMessagePatience{10};

std::string_view name_of(Severity severity) {
  constexpr std::string_view kNames[] = {"NOTICE", "WARNING", "ERROR", "FATAL"};
  return kNames[static_cast<std::size_t>(severity)];
}

std::int16_t length_of(Type type) {
  if (type.is_array) return -1;
  return info_of(type.id).length;
}

}  // namespace

std::optional<Message> Client::next_message(std::size_t limit) {
  const std::string_view input = channel_.input();
  if (input.size() < kMessageHeaderBytes) return std::nullopt;
  const std::size_t length = load_big_endian<std::uint32_t>(&input[1]);
  if (length < kMessageLengthBytes || length > limit) {
    out_of_step_ = true;
    throw SqlError(SqlState::ProtocolViolation, "invalid message length")
        .with_detail(fmt::format("A message of {} bytes was announced; the limit is {}.", length, limit));
  }
  if (input.size() <= length) return std::nullopt;
  channel_.consume(length + 1);
  return Message(input[0], input.substr(kMessageHeaderBytes, length - kMessageLengthBytes));
}

Message Client::await_message(Cancellation& cancellation) {
  flush_beyond(0, cancellation);
  while (true) {
    if (const std::optional<Message> message = next_message()) return *message;
    if (channel_.receive(/*linger=*/false)) continue;
    if (channel_.closed()) throw client_lost();
    const int events = channel_.send() ? POLLIN : POLLIN | POLLOUT;
    if (cancellation.wait_for(channel_.descriptor(), events, kMessagePatience) == 0) {
      throw SqlError(SqlState::QueryCanceled, "canceling statement because the client sent nothing for {} minutes",
                     kMessagePatience.count());
    }
  }
}

std::string Client::decode(std::string_view text) const {
  if (converts()) return to_utf8(text, encoding_);
  check_utf8(text);
  return std::string(text);
}

std::string Client::encode(std::string_view text) const {
  return converts() ? from_utf8(text, encoding_) : std::string(text);
}

// A report must get through, whatever it quotes.
std::string Client::encode_leniently(std::string_view text) const {
  try {
    check_utf8(text);
    return encode(text);
  } catch (const SqlError&) {
    std::string ascii(text);
    std::replace_if(
        ascii.begin(), ascii.end(), [](char byte) { return static_cast<signed char>(byte) <= 0; }, '?');
    return ascii;
  }
}

void Client::send_columns(std::span<const ResultColumn> columns, const Formats& formats) {
  Reply description = reply('T');
  description.add<std::uint16_t>(static_cast<std::uint16_t>(columns.size()));
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const ResultColumn& column = columns[i];
    const Type type = column.column.type;
    converts() ? description.string(encode(column.name)) : description.string(column.name);
    description.add<Oid>(column.table_oid)
        .add<std::int16_t>(static_cast<std::int16_t>(column.column_number))
        .add<Oid>(column.domain_oid != 0 ? column.domain_oid : oid_of(type))
        .add<std::int16_t>(length_of(type))
        .add<std::int32_t>(type.typmod)
        .add<std::int16_t>(formats.binary(i) ? 1 : 0);
  }
}

void Client::send_report(Severity severity, const SqlError& error, const ErrorContext& context) {
  Reply report = reply(severity >= Severity::Error ? 'E' : 'N');
  const auto field = [&](char code, std::string_view text) {
    if (!text.empty()) report.add<char>(code).string(encode_leniently(text));
  };
  field('S', name_of(severity));
  field('V', name_of(severity));
  field('C', code_of(error.state()));
  field('M', error.what());
  field('D', error.detail());
  field('H', error.hint());
  if (const auto offset = static_cast<std::size_t>(error.offset());
      error.offset() >= 0 && offset <= context.sql.size()) {
    field('P', std::to_string(count_characters(context.sql.substr(0, offset)) + 1));
  }
  if (context.request != 0) field('W', fmt::format("request {}", context.request));
  report.add<char>('\0');
}

}  // namespace sluice
