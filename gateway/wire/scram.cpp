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

#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

#include "connectors/state_store.h"
#include "core/error.h"
#include "core/text/utf8.h"

namespace sluice {
namespace {

constexpr std::string_view kVerifierPrefix = "SCRAM-SHA-256$";
constexpr int kMaxIterations = 1'000'000;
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

// A configured verifier keeps its salt from run to run, so the salts of other names must too.
std::string read_lasting_secret(const std::string& state_folder) {
  constexpr std::string_view kKind = "salt_secret";
  StateStore store(state_folder);
  std::vector<std::string> kept = store.load("", kKind);
  if (kept.empty()) {
    kept.push_back(random_bytes(kKeyBytes));
    store.save("", kKind, kept);
  }
  return kept.front();
}

// A process has one state folder.
const std::string& lasting_secret(const std::string& state_folder) {
  static const std::string secret = read_lasting_secret(state_folder);
  return secret;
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

ScramVerifier derive_verifier(const std::string& given, const std::string& salt, int iterations) {
  const std::string password = normalised(given);
  std::string salted(kKeyBytes, '\0');
  PKCS5_PBKDF2_HMAC(password.data(), static_cast<int>(password.size()), bytes_of(salt), static_cast<int>(salt.size()),
                    iterations, EVP_sha256(), kKeyBytes, writable_bytes(salted));
  return {iterations, salt, sha256(hmac(salted, "Client Key")), hmac(salted, "Server Key")};
}

// SCRAM-SHA-256$iterations:salt$stored_key:server_key
std::optional<ScramVerifier> parse_verifier(const std::string& text) {
  const std::vector<std::string> parts = absl::StrSplit(text, absl::ByAnyChar("$:"));
  ScramVerifier verifier;
  const bool valid =
      parts.size() == 5 && absl::SimpleAtoi(parts[1], &verifier.iterations) && verifier.iterations >= 1 &&
      verifier.iterations <= kMaxIterations && absl::Base64Unescape(parts[2], &verifier.salt) &&
      absl::Base64Unescape(parts[3], &verifier.stored_key) && absl::Base64Unescape(parts[4], &verifier.server_key) &&
      verifier.stored_key.size() == kKeyBytes && verifier.server_key.size() == kKeyBytes;
  return valid ? std::optional(std::move(verifier)) : std::nullopt;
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

std::string scram_verifier_text(const std::string& password) {
  if (password.starts_with(kVerifierPrefix)) {
    if (parse_verifier(password)) return password;
    throw SqlError(SqlState::InvalidParameterValue, "the password is not a valid SCRAM verifier");
  }
  const ScramVerifier verifier = derive_verifier(password, random_bytes(kScramSaltBytes), kScramIterations);
  return fmt::format("{}{}:{}${}:{}", kVerifierPrefix, verifier.iterations, absl::Base64Escape(verifier.salt),
                     absl::Base64Escape(verifier.stored_key), absl::Base64Escape(verifier.server_key));
}

bool ScramVerifier::fits(const std::string& password) const {
  const std::string key = derive_verifier(password, salt, iterations).stored_key;
  return CRYPTO_memcmp(key.data(), stored_key.data(), kKeyBytes) == 0 && !password.empty();
}

Credentials::Credentials(const Config& config) {
  std::map<std::pair<int, std::size_t>, std::size_t> shapes;
  for (const auto& user : config.users) {
    if (!user->password.starts_with(kVerifierPrefix)) continue;
    const std::optional<ScramVerifier> verifier = parse_verifier(user->password);
    if (!verifier) {
      throw SqlError(SqlState::ConfigFileError, "the password of user {} is not a valid SCRAM verifier",
                     quoted(user->name));
    }
    verifiers_[user->name] = *verifier;
    ++shapes[{verifier->iterations, verifier->salt.size()}];
  }
  const auto commonest = std::max_element(
      shapes.begin(), shapes.end(), [](const auto& left, const auto& right) { return left.second < right.second; });
  if (commonest != shapes.end()) std::tie(iterations_, salt_bytes_) = commonest->first;
  static const std::string secret_of_this_run = random_bytes(kKeyBytes);
  salt_secret_ = verifiers_.empty() ? secret_of_this_run : lasting_secret(config.state);
  for (const auto& user : config.users) {
    if (!user->password.empty() && !verifiers_.contains(user->name))
      verifiers_[user->name] = derive_verifier(user->password, salt_for(user->name), iterations_);
  }
}

std::string Credentials::salt_for(std::string_view user) const {
  return hmac(salt_secret_, user).substr(0, salt_bytes_);
}

ScramVerifier Credentials::verifier_for(const std::string& user) const {
  const ScramVerifier decoy = {iterations_, salt_for(user), random_bytes(kKeyBytes), random_bytes(kKeyBytes)};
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
