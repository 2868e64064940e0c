#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

namespace sluice {

// Integers in network byte order, as PostgreSQL's protocol and binary formats have them.

template <class T>
constexpr T swap_to_big_endian(T value) {
  static_assert(std::is_integral_v<T>);
  if constexpr (std::endian::native == std::endian::big || sizeof(T) == 1) {
    return value;
  } else if constexpr (sizeof(T) == 2) {
    return static_cast<T>(__builtin_bswap16(static_cast<std::uint16_t>(value)));
  } else if constexpr (sizeof(T) == 4) {
    return static_cast<T>(__builtin_bswap32(static_cast<std::uint32_t>(value)));
  } else {
    return static_cast<T>(__builtin_bswap64(static_cast<std::uint64_t>(value)));
  }
}

template <class T>
T load_big_endian(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return swap_to_big_endian(value);
}

template <class T>
void store_big_endian(char* bytes, std::type_identity_t<T> value) {
  value = swap_to_big_endian(value);
  std::memcpy(bytes, &value, sizeof value);
}

template <class T>
void append_big_endian(std::string& out, std::type_identity_t<T> value) {
  value = swap_to_big_endian(value);
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

// PostgreSQL's errors for binary input that is too short (08P01) or too long (22P03).
[[noreturn]] void throw_wrong_binary_length(std::size_t given, std::size_t expected);

// The integer that is the whole of `bytes`.
template <class T>
T read_big_endian(std::string_view bytes) {
  if (bytes.size() != sizeof(T)) throw_wrong_binary_length(bytes.size(), sizeof(T));
  return load_big_endian<T>(bytes.data());
}

// Takes the fields of a binary value from its front, and never reads past its end.
class BigEndianReader {
 public:
  explicit BigEndianReader(std::string_view bytes) : rest_(bytes) {}

  template <class T>
  T read() {
    return load_big_endian<T>(take(sizeof(T)).data());
  }
  std::string_view take(std::size_t count) {
    if (count > rest_.size()) throw_wrong_binary_length(rest_.size(), count);
    const std::string_view taken(rest_.data(), count);
    rest_.remove_prefix(count);
    return taken;
  }
  std::string_view rest() const { return rest_; }
  void expect_end() const {
    if (!rest_.empty()) throw_wrong_binary_length(rest_.size(), 0);
  }

 private:
  std::string_view rest_;
};

}  // namespace sluice
