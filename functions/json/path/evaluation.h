#pragma once

#include <optional>

#include "core/error.h"
#include "core/eval_context.h"
#include "core/json/jsonb.h"
#include "core/json/path.h"
#include "functions/kernel/charged_list.h"

namespace sluice::jsonpath {

struct Input {
  Jsonb document;
  std::optional<Jsonb> variables;
  const EvalContext& context;
  bool uses_time_zone;  // a time without a zone may be compared with one that has
  Arena& arena;         // for computed items
};

struct Result {
  ChargedList<Jsonb, 2> items;    // those found before the error, if there is one
  std::optional<SqlError> error;  // of the kind that `silent` suppresses; others are thrown
};

enum class Wanted : std::uint8_t { All, Any };

// Throws for a pattern of like_regex that is not valid.
void check_patterns(const Chain& chain);

Result evaluate(const Path& path, const Input& input, Wanted wanted);

}  // namespace sluice::jsonpath
