#include "gateway/login/credentials.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

#include "connectors/state_store.h"
#include "core/error.h"
#include "gateway/login/crypto.h"

namespace sluice {
namespace {

// A configured verifier keeps its salt from run to run, so the salts of other names must too.
std::string read_lasting_secret(const std::string& state_folder) {
  constexpr std::string_view kKind = "salt_secret";
  StateStore store(state_folder);
  std::vector<std::string> kept = store.load("", kKind);
  if (kept.empty()) {
    kept.push_back(random_bytes(kSha256Bytes));
    store.save("", kKind, kept);
  }
  return kept.front();
}

// A process has one state folder.
const std::string& lasting_secret(const std::string& state_folder) {
  static const std::string secret = read_lasting_secret(state_folder);
  return secret;
}

}  // namespace

Credentials::Credentials(const Config& config) {
  std::map<std::pair<int, std::size_t>, std::size_t> shapes;
  for (const auto& user : config.users) {
    if (!user->password.starts_with(kScramVerifierPrefix)) continue;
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
  static const std::string secret_of_this_run = random_bytes(kSha256Bytes);
  salt_secret_ = verifiers_.empty() ? secret_of_this_run : lasting_secret(config.state);
  for (const auto& user : config.users) {
    if (!user->password.empty() && !verifiers_.contains(user->name))
      verifiers_[user->name] = derive_verifier(user->password, salt_for(user->name), iterations_);
  }
}

std::string Credentials::salt_for(std::string_view user) const {
  return hmac_sha256(salt_secret_, user).substr(0, salt_bytes_);
}

ScramVerifier Credentials::verifier_for(const std::string& user) const {
  const ScramVerifier decoy = {iterations_, salt_for(user), random_bytes(kSha256Bytes), random_bytes(kSha256Bytes)};
  const auto found = verifiers_.find(user);
  return found == verifiers_.end() ? decoy : found->second;
}

}  // namespace sluice
