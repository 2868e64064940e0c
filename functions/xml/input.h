#pragma once

#include "core/eval_context.h"
#include "core/value.h"

namespace sluice {

// The codec of xml takes any text, as is right for a source's values. What a client sends passes through here, which
// throws 2200N or 2200M for xml, or an element of xml[], that is not well formed.
Value checked_if_xml(Value value, const EvalContext& context);

}  // namespace sluice
