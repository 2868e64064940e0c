#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "core/big_endian.h"

namespace sluice {

// A message starts with its type, and then its length, which counts itself.
inline constexpr std::size_t kMessageLengthBytes = 4;
inline constexpr std::size_t kMessageHeaderBytes = 1 + kMessageLengthBytes;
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

}  // namespace sluice
