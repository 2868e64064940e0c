#pragma once

#include <span>
#include <string_view>

#include "core/eval_context.h"
#include "core/value.h"
#include "gateway/wire/client.h"

namespace sluice {

// Whether the binary form of a value is its text, in the client's character set.
bool binary_form_is_text(Type type);
// Text within a binary array or record is not converted, so this throws for any that would need it.
void check_binary_container(Datum datum, Type type, const EvalContext& context);

// Whether values of these columns look, in this session, as they do in PostgreSQL's default styles.
bool prints_by_default(std::span<const ResultColumn> columns, const EvalContext& context);

// The value of a parameter or of a field of COPY, as the client wrote it.
Value read_client_value(std::string_view bytes, bool binary, Type type, const Client& client,
                        const EvalContext& context);

}  // namespace sluice
