#include "catalog/source_credentials.h"

#include <utility>

#include "catalog/model.h"
#include "catalog/source_url.h"

namespace sluice {

const SourceCredential* credential_for(const User& user, const SourceConfig& source) {
  if (source.credentials.empty()) return nullptr;
  const auto find = [&](const std::string& role) {
    const auto found = source.credentials.find(role);
    return found != source.credentials.end() ? &found->second : nullptr;
  };
  if (const SourceCredential* own = find(user.name)) return own;
  for (const std::string& role : user.roles) {
    if (const SourceCredential* shared = find(role)) return shared;
  }
  return find(std::string(kPublic));
}

bool uses_source_account(const User& user, const SourceConfig& source) {
  return credential_for(user, source) == nullptr && (user.admin || !source.requires_credential);
}

SourceConfig with_credential(SourceConfig source, const SourceCredential& credential) {
  source.url = with_account(source.url, credential.user, credential.password);
  source.password_file = credential.password_file;
  return source;
}

}  // namespace sluice
