#pragma once

#include "planner/rewrites/rewrite_context.h"

namespace sluice {

// KeyUse::admits for the key filters of one feed in a fragment.
decltype(KeyUse::admits) admitted_keys(const Plan& fragment, std::uint32_t feed, const RewriteContext& context);

}  // namespace sluice
