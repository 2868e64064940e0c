#pragma once

#include <string>
#include <string_view>

#include "core/eval_context.h"
#include "core/value.h"

namespace sluice {

// A type's input and output functions, in PostgreSQL's text and binary formats, for values that are not NULL.
// Readers apply the type's typmod, put what the result points to in `arena`, and throw PostgreSQL's errors.
// Text input is valid UTF-8 already. Writers append to `out`.
struct Codec {
  using Reader = Datum (*)(std::string_view input, Type type, const EvalContext& context, Arena& arena);
  using Writer = void (*)(Datum datum, Type type, const EvalContext& context, std::string& out);

  Reader read_text;
  Writer write_text;
  Reader read_binary;
  Writer write_binary;
};

// Look it up once per column.
const Codec& codec_for(Type type);

Value value_from_text(std::string_view text, Type type, const EvalContext& context = {});
Value value_from_binary(std::string_view bytes, Type type, const EvalContext& context = {});
std::string to_text(const Value& value, const EvalContext& context = {});  // not for NULL

}  // namespace sluice
