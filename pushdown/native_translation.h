#pragma once

#include "pushdown/translator.h"

namespace sluice::pushdown {

// Null unless the fragment is a scan of all the columns of a native query (see catalog/native_query.h).
std::shared_ptr<const Translation> translate_native(const Plan& fragment);

}  // namespace sluice::pushdown
