#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "catalog/config.h"

namespace sluice {

inline constexpr int kScramIterations = 4096;
inline constexpr std::size_t kScramSaltBytes = 16;

// What the server keeps of a password (RFC 5802).
struct ScramVerifier {
  int iterations = 0;
  std::string salt;
  std::string stored_key;
  std::string server_key;

  bool fits(const std::string& password) const;
};

// The verifiers of all users, worked out beforehand so that no login takes longer than another.
class Credentials {
 public:
  explicit Credentials(const Config& config);

  // A name without a password gets a verifier like any other, which no password fits.
  ScramVerifier verifier_for(const std::string& user) const;

 private:
  std::string salt_for(std::string_view user) const;

  // Verifiers that are made here have the commonest shape of those in the configuration.
  int iterations_ = kScramIterations;
  std::size_t salt_bytes_ = kScramSaltBytes;
  std::string salt_secret_;
  std::unordered_map<std::string, ScramVerifier> verifiers_;
};

// The server's side of SCRAM-SHA-256. Malformed messages throw 08P01.
class ScramExchange {
 public:
  static constexpr std::string_view kMechanism = "SCRAM-SHA-256";
  static constexpr std::string_view kBoundMechanism = "SCRAM-SHA-256-PLUS";

  // `certificate_hash` is empty when channel binding is not on offer.
  ScramExchange(ScramVerifier verifier, std::string certificate_hash)
      : verifier_(std::move(verifier)), certificate_hash_(std::move(certificate_hash)) {}

  bool offers_binding() const { return !certificate_hash_.empty(); }
  std::string challenge(std::string_view mechanism, std::string_view client_first);
  // The server's last message, or nullopt when the password is wrong.
  std::optional<std::string> verify(std::string_view client_final) const;

 private:
  ScramVerifier verifier_;
  std::string certificate_hash_;
  std::string binding_;  // what the client must repeat in its last message
  std::string nonce_;
  std::string transcript_;
};

// As pg_authid has it, with a random salt. A text that is a verifier already is checked, and stays as it is.
std::string scram_verifier_text(const std::string& password);

std::string random_bytes(std::size_t count);
std::string random_token();  // of 24 letters, digits, - and _

}  // namespace sluice
