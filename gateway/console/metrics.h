#pragma once

#include <string>

namespace sluice {

class Gateway;

// The gateway's counters and gauges, in Prometheus's text format 0.0.4.
std::string metrics_of(Gateway& gateway);

}  // namespace sluice
