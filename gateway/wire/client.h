#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/big_endian.h"
#include "core/text/encoding.h"
#include "gateway/clock.h"
#include "gateway/net/channel.h"
#include "sql/bound_query.h"

namespace sluice {

inline constexpr std::size_t kMaxMessageBytes = std::size_t{256} << 20U;

// A message from the client, whose fields are taken in order. A malformed one throws 08P01.
class Message {
 public:
  Message(char type, std::string_view body) : type_(type), body_(body) {}

  char type() const { return type_; }
  template <class T>
  T read() {
    return body_.read<T>();
  }
  std::string_view bytes(std::size_t count) { return body_.take(count); }
  std::string_view string();  // up to its zero byte
  std::string_view rest() const { return body_.rest(); }
  void expect_end() const;

 private:
  char type_;
  BigEndianReader body_;
};

// A message to the client. It is complete when this is destroyed, or withdrawn if an exception destroys it.
class Reply {
 public:
  Reply(std::string& out, char type);
  ~Reply();
  Reply(const Reply&) = delete;
  Reply& operator=(const Reply&) = delete;

  template <class T>
  Reply& add(std::type_identity_t<T> number) {
    append_big_endian<T>(out_, number);
    return *this;
  }
  Reply& bytes(std::string_view bytes);
  Reply& string(std::string_view text);

 private:
  std::string& out_;
  std::size_t start_;
  int exceptions_;
};

enum class Severity : std::uint8_t { Notice, Warning, Error, Fatal };

// The format codes of a Bind message: none, one for all, or one each.
class Formats {
 public:
  Formats() = default;
  explicit Formats(bool binary) : codes_(1, static_cast<char>(binary)) {}
  explicit Formats(Message& message);

  std::size_t size() const { return codes_.size(); }
  bool fits(std::size_t count) const { return size() <= 1 || size() == count; }
  bool binary(std::size_t index) const { return !codes_.empty() && codes_[size() == 1 ? 0 : index] != 0; }
  bool all_text() const { return codes_.find('\1') == std::string::npos; }

 private:
  std::string codes_;
};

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
