#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace sluice {

// OpenSSL's hashes and random numbers, over strings of bytes.

inline constexpr std::size_t kSha256Bytes = 32;

std::string sha256(std::string_view message);
std::string hmac_sha256(std::string_view key, std::string_view message);
std::string pbkdf2_sha256(std::string_view password, std::string_view salt, int iterations);

std::string random_bytes(std::size_t count);
std::string random_token();  // of 24 letters, digits, - and _
std::int32_t random_cancel_key();

}  // namespace sluice
