#pragma once

#include <string>

#include "core/eval_context.h"
#include "core/value.h"

namespace sluice {

// Sets `text` to a date or time in XML Schema's form: the ISO style, with a T before the time and always the minutes
// of the zone.
void write_schema_form(Datum value, Type type, const EvalContext& context, std::string& text);

}  // namespace sluice
