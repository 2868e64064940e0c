#include "gateway/login/scram.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <openssl/crypto.h>
#include <unicode/unistr.h>
#include <unicode/usprep.h>

#include <algorithm>
#include <vector>

#include "core/error.h"
#include "core/text/utf8.h"
#include "gateway/login/crypto.h"

namespace sluice {
namespace {

constexpr int kMaxIterations = 1'000'000;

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

ScramVerifier derive_verifier(const std::string& password, const std::string& salt, int iterations) {
  const std::string salted = pbkdf2_sha256(normalised(password), salt, iterations);
  return {iterations, salt, sha256(hmac_sha256(salted, "Client Key")), hmac_sha256(salted, "Server Key")};
}

// SCRAM-SHA-256$iterations:salt$stored_key:server_key
std::optional<ScramVerifier> parse_verifier(const std::string& text) {
  const std::vector<std::string> parts = absl::StrSplit(text, absl::ByAnyChar("$:"));
  ScramVerifier verifier;
  const bool valid =
      parts.size() == 5 && absl::SimpleAtoi(parts[1], &verifier.iterations) && verifier.iterations >= 1 &&
      verifier.iterations <= kMaxIterations && absl::Base64Unescape(parts[2], &verifier.salt) &&
      absl::Base64Unescape(parts[3], &verifier.stored_key) && absl::Base64Unescape(parts[4], &verifier.server_key) &&
      verifier.stored_key.size() == kSha256Bytes && verifier.server_key.size() == kSha256Bytes;
  return valid ? std::optional(std::move(verifier)) : std::nullopt;
}

std::string scram_verifier_text(const std::string& password) {
  if (password.starts_with(kScramVerifierPrefix)) {
    if (parse_verifier(password)) return password;
    throw SqlError(SqlState::InvalidParameterValue, "the password is not a valid SCRAM verifier");
  }
  const ScramVerifier verifier = derive_verifier(password, random_bytes(kScramSaltBytes), kScramIterations);
  return fmt::format("{}{}:{}${}:{}", kScramVerifierPrefix, verifier.iterations, absl::Base64Escape(verifier.salt),
                     absl::Base64Escape(verifier.stored_key), absl::Base64Escape(verifier.server_key));
}

bool ScramVerifier::fits(const std::string& password) const {
  const std::string key = derive_verifier(password, salt, iterations).stored_key;
  return CRYPTO_memcmp(key.data(), stored_key.data(), kSha256Bytes) == 0 && !password.empty();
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
      !absl::Base64Unescape(std::string(client_final.substr(proof_at + 3)), &key) || key.size() != kSha256Bytes) {
    throw malformed("The proof is missing or malformed.");
  }
  const std::string transcript = transcript_ + std::string(client_final.substr(0, proof_at));
  if (take_attribute(client_final, "c=") != binding_) {
    throw SqlError(SqlState::InvalidAuthorization, "SCRAM channel binding check failed");
  }
  if (take_attribute(client_final, "r=") != nonce_) throw malformed("The nonce does not match.");

  const std::string signature = hmac_sha256(verifier_.stored_key, transcript);
  for (std::size_t i = 0; i < kSha256Bytes; ++i) key[i] = static_cast<char>(key[i] ^ signature[i]);
  if (CRYPTO_memcmp(sha256(key).data(), verifier_.stored_key.data(), kSha256Bytes) != 0) return std::nullopt;
  return "v=" + absl::Base64Escape(hmac_sha256(verifier_.server_key, transcript));
}

}  // namespace sluice
