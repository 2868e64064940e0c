#pragma once

#include <string>

#include "pushdown/capabilities.h"

namespace sluice::pushdown {

// The built-in file of `dialect`, or, unless `path` is empty, the user's file with whatever it extends.
// An error names the file and the key.
Capabilities read_capabilities(const std::string& dialect, const std::string& path);

}  // namespace sluice::pushdown
