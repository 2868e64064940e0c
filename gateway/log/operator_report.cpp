#include "gateway/log/operator_report.h"

#include <fmt/format.h>

#include <cstdio>

namespace sluice {

void report_to_operator(std::string_view message) { std::fputs(fmt::format("sluice: {}\n", message).c_str(), stderr); }

}  // namespace sluice
