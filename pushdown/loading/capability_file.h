#pragma once

#include <string>

#include "pushdown/capabilities.h"

namespace sluice::pushdown {

// The built-in file of the source's dialect, what its driver reported, and the user's file with whatever that extends.
// An error names the file and the key.
Capabilities read_capabilities(const Source& source);

}  // namespace sluice::pushdown
