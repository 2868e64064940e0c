#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "functions/system/finding.h"
#include "gateway/diagnostics/command_history.h"

namespace sluice {

class Request;

// The likeliest cause of a command's time and what to do about it, then the evidence.
std::vector<Finding> diagnose(const CommandFacts& command);

// The same for a request in memory or in the log. Without `id`, it is the last one that ended in the reader's session.
// Throws 42704 for one that is not kept, or is not the reader's to see.
std::vector<Finding> diagnose_request(const Request& reader, std::optional<std::int64_t> id);

}  // namespace sluice
