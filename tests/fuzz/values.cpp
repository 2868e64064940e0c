// The input is a type's name, a blank, a byte for the format and the styles, a byte for the typmod, and a value.

#include "core/codec.h"
#include "core/text/utf8.h"
#include "core/time/time_zone.h"
#include "target.h"

namespace sluice {
namespace {

std::int32_t typmod_for(TypeId id, std::size_t choice) {
  const auto size = static_cast<int>(choice);
  if (choice == 0) return -1;
  if (id == TypeId::Numeric) return numeric_typmod(size * 5, size - 3);
  if (id == TypeId::Varchar || id == TypeId::Bpchar) return length_typmod(size);
  return id >= TypeId::Time && id <= TypeId::TimestampTz ? size - 1 : -1;
}

std::string to_binary(const Value& value, const EvalContext& context) {
  std::string bytes;
  codec_for(value.type()).write_binary(value.datum(), value.type(), context, bytes);
  return bytes;
}

}  // namespace

void try_input(std::string_view input) {
  const std::string_view name = input.substr(0, input.find(' '));
  input.remove_prefix(std::min(name.size() + 1, input.size()));
  std::optional<Type> type = builtin_type(name);
  if (name == "row") type = record_of({{"i", types::Int4}, {"s", types::Text}, {"a", array_of(types::Numeric)}});
  if (!type || type->id >= TypeId::Any) return;

  const std::size_t choice = take_choice(input, 256);
  const bool binary = (choice & 1U) != 0;
  EvalContext context;
  context.date_style = static_cast<DateStyle>(choice >> 1U & 3U);
  context.interval_style = static_cast<IntervalStyle>(choice >> 1U & 3U);
  context.date_order = static_cast<DateOrder>((choice >> 3U & 3U) % 3);
  context.bytea_as_escapes = (choice & 2U) != 0;
  if (choice >= 128) context.time_zone = TimeZone::find("America/St_Johns");
  type->typmod = typmod_for(type->id, take_choice(input, 8));
  if (!binary) check_utf8(input);

  const Value value = binary ? value_from_binary(input, *type, context) : value_from_text(input, *type, context);
  const std::string text = to_text(value, context);
  expect(is_valid_utf8(text), "a value's text is UTF-8");
  if (type->id == TypeId::Xml) return;  // as in PostgreSQL, each output may drop a declaration or a line end
  const std::string bytes = to_binary(value, context);
  expect(to_text(value_from_binary(bytes, *type, context), context) == text, "the binary form keeps the value");
}

}  // namespace sluice
