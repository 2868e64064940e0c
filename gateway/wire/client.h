#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/text/encoding.h"
#include "gateway/clock.h"
#include "gateway/net/channel.h"
#include "gateway/wire/message.h"
#include "sql/bound_query.h"

namespace sluice {

enum class Severity : std::uint8_t { Notice, Warning, Error, Fatal };

// Where an error happened.
struct ErrorContext {
  std::string_view sql = {};
  std::uint64_t request = 0;
};

// The other end of a connection, in the messages of PostgreSQL's protocol 3.0 and in its own character set.
class Client {
 public:
  explicit Client(int descriptor) : channel_(descriptor) {}

  Channel& channel() { return channel_; }
  const Channel& channel() const { return channel_; }
  Encoding encoding() const { return encoding_; }
  void set_encoding(Encoding encoding) { encoding_ = encoding; }
  void set_stall_policy(StallPolicy policy) { stall_policy_ = policy; }

  // The next message, if it has all come. Throws 08P01 when its length is wrong, and nothing can be read after that.
  std::optional<Message> next_message(std::size_t limit = kMaxMessageBytes);
  char next_type() const { return channel_.input().empty() ? '\0' : channel_.input().front(); }
  // Waits for it, on this thread.
  Message await_message(Cancellation& cancellation);
  bool out_of_step() const { return out_of_step_; }

  bool converts() const { return encoding_ != Encoding::Utf8 && encoding_ != Encoding::SqlAscii; }
  std::string decode(std::string_view text) const;  // to valid UTF-8
  std::string encode(std::string_view text) const;

  Reply reply(char type) { return {channel_.output(), type}; }
  void send_complete(std::string_view tag) { reply('C').string(tag); }
  void send_columns(std::span<const ResultColumn> columns, const Formats& formats);
  void send_report(Severity severity, const SqlError& error, const ErrorContext& context = {});
  // Sends the output once it has reached `bytes`.
  void flush_beyond(std::size_t bytes, Cancellation& cancellation) {
    if (channel_.output().size() < bytes || channel_.send()) return;
    const ScopedTimer waiting(waits_);
    channel_.flush(cancellation, stall_policy_);
  }
  const Clock::duration& waits() const { return waits_; }  // for the client to read, in all

 private:
  std::string encode_leniently(std::string_view text) const;

  Channel channel_;
  Encoding encoding_ = Encoding::Utf8;
  StallPolicy stall_policy_ = {};
  Clock::duration waits_{0};
  bool out_of_step_ = false;
};

}  // namespace sluice
