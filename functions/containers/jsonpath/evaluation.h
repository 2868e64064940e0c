#pragma once

#include <optional>
#include <vector>

#include "core/cancellation.h"
#include "core/json/jsonb.h"
#include "functions/containers/jsonpath/path.h"

namespace sluice::jsonpath {

struct Input {
  Jsonb document;
  std::optional<Jsonb> variables;
  const Cancellation* cancellation;
  Arena& arena;  // for computed items
};

struct Result {
  std::vector<Jsonb> items;       // those found before the error, if there is one
  std::optional<SqlError> error;  // of the kind that `silent` suppresses; others are thrown
};

enum class Wanted : std::uint8_t { All, Any };

Result evaluate(const Path& path, const Input& input, Wanted wanted);

}  // namespace sluice::jsonpath
