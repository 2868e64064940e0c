#include "gateway/wire/scram.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <unicode/unistr.h>
#include <unicode/usprep.h>

#include <vector>

#include "core/error.h"
#include "core/text/utf8.h"

namespace sluice {
namespace {

constexpr int kIterations = 4096;
constexpr std::size_t kSaltBytes = 16;
constexpr std::size_t kKeyBytes = SHA256_DIGEST_LENGTH;

const unsigned char* bytes_of(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }
unsigned char* writable_bytes(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

std::string hmac(std::string_view key, std::string_view message) {
  std::string code(kKeyBytes, '\0');
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), bytes_of(message), message.size(), writable_bytes(code),
       nullptr);
  return code;
}

std::string sha256(std::string_view message) {
  std::string digest(kKeyBytes, '\0');
  SHA256(bytes_of(message), message.size(), writable_bytes(digest));
  return digest;
}

std::string salt_for(std::string_view user) {
  static const std::string secret = random_bytes(kKeyBytes);
  return hmac(secret, user).substr(0, kSaltBytes);
}

// SASLprep. As in PostgreSQL, a password that it rejects is used as it is.
std::string normalised(const std::string& password) {
  if (is_ascii(password) || !is_valid_utf8(password)) return password;
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUStringPrepProfilePointer profile(usprep_openByType(USPREP_RFC4013_SASLPREP, &status));
  const icu::UnicodeString given = icu::UnicodeString::fromUTF8(password);
  constexpr std::size_t kLongestExpansion = 18;
  std::u16string prepared(password.size() * kLongestExpansion, u'\0');
  const int length = usprep_prepare(profile.getAlias(), given.getBuffer(), given.length(), prepared.data(),
                                    static_cast<int>(prepared.size()), USPREP_DEFAULT, nullptr, &status);
  if (U_FAILURE(status) != 0 || length == 0) return password;
  std::string result;
  icu::UnicodeString(prepared.data(), length).toUTF8String(result);
  return result;
}

ScramVerifier derive_verifier(const User& user) {
  const std::string password = normalised(user.password);
  const std::string salt = salt_for(user.name);
  std::string salted(kKeyBytes, '\0');
  PKCS5_PBKDF2_HMAC(password.data(), static_cast<int>(password.size()), bytes_of(salt), static_cast<int>(salt.size()),
                    kIterations, EVP_sha256(), kKeyBytes, writable_bytes(salted));
  return {kIterations, salt, sha256(hmac(salted, "Client Key")), hmac(salted, "Server Key")};
}

// SCRAM-SHA-256$iterations:salt$stored_key:server_key
ScramVerifier parse_verifier(const User& user) {
  const std::vector<std::string> parts = absl::StrSplit(user.password, absl::ByAnyChar("$:"));
  ScramVerifier verifier;
  if (parts.size() != 5 || !absl::SimpleAtoi(parts[1], &verifier.iterations) || verifier.iterations < 1 ||
      !absl::Base64Unescape(parts[2], &verifier.salt) || !absl::Base64Unescape(parts[3], &verifier.stored_key) ||
      !absl::Base64Unescape(parts[4], &verifier.server_key) || verifier.stored_key.size() != kKeyBytes ||
      verifier.server_key.size() != kKeyBytes) {
    throw SqlError(SqlState::ConfigFileError, "the password of user {} is not a valid SCRAM verifier",
                   quoted(user.name));
  }
  return verifier;
}

SqlError malformed(std::string detail) {
  return SqlError(SqlState::ProtocolViolation, "malformed SCRAM message").with_detail(std::move(detail));
}

std::string_view take_field(std::string_view& message) {
  const std::string_view field = message.substr(0, message.find(','));
  message.remove_prefix(std::min(field.size() + 1, message.size()));
  return field;
}

std::string take_attribute(std::string_view& message, std::string_view prefix) {
  const std::string_view field = take_field(message);
  if (!field.starts_with(prefix)) throw malformed(fmt::format("Expected attribute {}.", quoted(prefix.substr(0, 1))));
  return std::string(field.substr(prefix.size()));
}

}  // namespace

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  if (RAND_bytes(writable_bytes(bytes), static_cast<int>(count)) != 1) {
    throw SqlError(SqlState::InternalError, "could not generate random bytes");
  }
  return bytes;
}

std::string random_token() { return absl::WebSafeBase64Escape(random_bytes(18)); }

Credentials::Credentials(const Config& config) {
  for (const auto& user : config.users) {
    verifiers_[user->name] =
        user->password.starts_with("SCRAM-SHA-256$") ? parse_verifier(*user) : derive_verifier(*user);
  }
}

ScramVerifier Credentials::verifier_for(const std::string& user) const {
  const ScramVerifier decoy = {kIterations, salt_for(user), random_bytes(kKeyBytes), random_bytes(kKeyBytes)};
  const auto found = verifiers_.find(user);
  return found == verifiers_.end() ? decoy : found->second;
}

std::string ScramExchange::challenge(std::string_view mechanism, std::string_view client_first) {
  const bool bound = offers_binding() && mechanism == kBoundMechanism;
  if (!bound && mechanism != kMechanism) {
    throw SqlError(SqlState::ProtocolViolation, "client selected an invalid SASL authentication mechanism");
  }
  const std::string_view flag = take_field(client_first);
  if (flag == "y" && offers_binding()) {
    throw SqlError(SqlState::InvalidAuthorization, "SCRAM channel binding negotiation error");
  }
  if (bound ? flag != "p=tls-server-end-point" : flag != "n" && flag != "y") {
    throw malformed("The channel binding does not fit the mechanism.");
  }
  if (!take_field(client_first).empty()) throw unsupported("an authorization identity");
  binding_ = absl::Base64Escape(fmt::format("{},,{}", flag, bound ? certificate_hash_ : ""));

  transcript_ = client_first;
  take_attribute(client_first, "n=");  // the startup packet names the user
  nonce_ = take_attribute(client_first, "r=") + random_token();
  std::string reply = fmt::format("r={},s={},i={}", nonce_, absl::Base64Escape(verifier_.salt), verifier_.iterations);
  transcript_ += fmt::format(",{},", reply);
  return reply;
}

std::optional<std::string> ScramExchange::verify(std::string_view client_final) const {
  const std::size_t proof_at = client_final.rfind(",p=");
  std::string key;
  if (proof_at == std::string_view::npos ||
      !absl::Base64Unescape(std::string(client_final.substr(proof_at + 3)), &key) || key.size() != kKeyBytes) {
    throw malformed("The proof is missing or malformed.");
  }
  const std::string transcript = transcript_ + std::string(client_final.substr(0, proof_at));
  if (take_attribute(client_final, "c=") != binding_) {
    throw SqlError(SqlState::InvalidAuthorization, "SCRAM channel binding check failed");
  }
  if (take_attribute(client_final, "r=") != nonce_) throw malformed("The nonce does not match.");

  const std::string signature = hmac(verifier_.stored_key, transcript);
  for (std::size_t i = 0; i < kKeyBytes; ++i) key[i] = static_cast<char>(key[i] ^ signature[i]);
  if (CRYPTO_memcmp(sha256(key).data(), verifier_.stored_key.data(), kKeyBytes) != 0) return std::nullopt;
  return "v=" + absl::Base64Escape(hmac(verifier_.server_key, transcript));
}

}  // namespace sluice
