#include "sql/literal_values.h"

#include <charconv>
#include <cstdint>
#include <string>
#include <utility>

#include "core/codec.h"
#include "functions/casts.h"
#include "functions/xml/input.h"
#include "sql/parsing/lexer.h"

namespace sluice {

Value number_value(std::string_view text) {
  std::int64_t integer = 0;
  const char* end = text.data() + text.size();
  const std::from_chars_result read = std::from_chars(text.data(), end, integer);
  if (read.ec != std::errc() || read.ptr != end) return value_from_text(text, types::Numeric);
  return Value::integer(integer, std::in_range<std::int32_t>(integer) ? types::Int4 : types::Int8);
}

Value written_value(const Literal& literal, bool negated) {
  const std::string_view text = literal.text;
  if (text.front() != '\'') return negated ? number_value('-' + std::string(text)) : number_value(text);
  return Value::text(token_value({TokenKind::String, text}).value_or(""), types::Unknown);
}

Value converted_value(const Value& written, Type type, const EvalContext& context) {
  if (written.is_null()) return Value::null(type);
  if (written.type() == type) return written;
  if (written.type().is(TypeId::Unknown)) {
    return checked_if_xml(value_from_text(written.as<std::string_view>(), type, context), context);
  }
  if (is_relabel(written.type(), type)) return {type, written.datum()};
  return cast_value(written, type, context);
}

}  // namespace sluice
