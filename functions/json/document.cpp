#include "functions/json/document.h"

#include <absl/strings/ascii.h>

#include <charconv>

namespace sluice {

std::optional<std::int64_t> path_index(std::string_view step) {
  while (!step.empty() && absl::ascii_isspace(step[0])) step.remove_prefix(1);
  if (step.starts_with('+') && !step.starts_with("+-")) step.remove_prefix(1);
  std::int32_t index = 0;
  const auto parsed = std::from_chars(step.data(), step.data() + step.size(), index);
  if (parsed.ec != std::errc() || parsed.ptr != step.data() + step.size()) return std::nullopt;
  return index;
}

}  // namespace sluice
