#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "functions/function.h"

namespace sluice {

// An argument's values as text, which repeat down the column. A single value is passed as a constant.
struct Sample {
  Type type;
  std::vector<std::string_view> values;
};

struct SampleCall {
  std::vector<Sample> arguments;
  Type result;
};

// Typical arguments for a function. None if it needs a type that has no samples.
std::optional<SampleCall> sample_call(const Function& function);

}  // namespace sluice
