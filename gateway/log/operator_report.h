#pragma once

#include <string_view>

namespace sluice {

// A message for whoever runs the gateway, on standard error.
void report_to_operator(std::string_view message);

}  // namespace sluice
