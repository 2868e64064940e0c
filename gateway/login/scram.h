#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace sluice {

inline constexpr std::string_view kScramVerifierPrefix = "SCRAM-SHA-256$";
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

ScramVerifier derive_verifier(const std::string& password, const std::string& salt, int iterations);
std::optional<ScramVerifier> parse_verifier(const std::string& text);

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

}  // namespace sluice
