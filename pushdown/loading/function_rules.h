#pragma once

#include <string>

#include "pushdown/loading/file_node.h"

namespace sluice::pushdown {

// Each reads one member of a capability file's "functions" or "source_functions".
void read_function(const std::string& key, const Node& node, Capabilities& capabilities);
void read_source_function(const std::string& key, const Node& node, Capabilities& capabilities);

}  // namespace sluice::pushdown
