#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "catalog/config.h"
#include "gateway/login/scram.h"

namespace sluice {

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

}  // namespace sluice
