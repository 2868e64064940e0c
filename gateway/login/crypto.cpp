#include "gateway/login/crypto.h"

#include <absl/strings/escaping.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include "core/big_endian.h"
#include "core/error.h"

namespace sluice {
namespace {

const unsigned char* bytes_of(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }
unsigned char* writable_bytes(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

}  // namespace

std::string hmac_sha256(std::string_view key, std::string_view message) {
  std::string code(kSha256Bytes, '\0');
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), bytes_of(message), message.size(), writable_bytes(code),
       nullptr);
  return code;
}

std::string sha256(std::string_view message) {
  std::string digest(kSha256Bytes, '\0');
  SHA256(bytes_of(message), message.size(), writable_bytes(digest));
  return digest;
}

std::string pbkdf2_sha256(std::string_view password, std::string_view salt, int iterations) {
  std::string key(kSha256Bytes, '\0');
  PKCS5_PBKDF2_HMAC(password.data(), static_cast<int>(password.size()), bytes_of(salt), static_cast<int>(salt.size()),
                    iterations, EVP_sha256(), kSha256Bytes, writable_bytes(key));
  return key;
}

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  if (RAND_bytes(writable_bytes(bytes), static_cast<int>(count)) != 1) {
    throw SqlError(SqlState::InternalError, "could not generate random bytes");
  }
  return bytes;
}

std::string random_token() {
  constexpr std::size_t kTokenBytes = 18;
  return absl::WebSafeBase64Escape(random_bytes(kTokenBytes));
}

std::int32_t random_cancel_key() { return load_big_endian<std::int32_t>(random_bytes(sizeof(std::int32_t)).data()); }

}  // namespace sluice
