#pragma once

#include <string_view>

#include "core/eval_context.h"
#include "core/value.h"
#include "sql/literals.h"

namespace sluice {

// A number, which may have a minus sign, as the first of int4, int8 and numeric that holds it.
Value number_value(std::string_view text);

// What a literal stands for before its context gives it a type: a number, or a string of unknown type.
Value written_value(const Literal& literal, bool negated);

// A written value as a `type`: read by the type's input function, or cast.
Value converted_value(const Value& written, Type type, const EvalContext& context);

}  // namespace sluice
