#pragma once

#include "catalog/config.h"

namespace sluice {

// The account with which this user's statements connect: theirs, or that of their nearest role that has one. Null for
// the source's own. It lives as long as `source`, and changing one changes the SourceConfig.
// The binder has already refused a user who needs one and has none.
const SourceCredential* credential_for(const User& user, const SourceConfig& source);

// Whether the user reads the source with the account in its URL, and may.
bool uses_source_account(const User& user, const SourceConfig& source);

// The source with that account in place of its own, for a driver to connect with.
SourceConfig with_credential(SourceConfig source, const SourceCredential& credential);

}  // namespace sluice
