#include "gateway/wire/client_values.h"

#include <algorithm>

#include "core/codec.h"
#include "core/text/utf8.h"
#include "core/time/time_zone.h"
#include "functions/xml/input.h"

namespace sluice {

bool binary_form_is_text(Type type) {
  switch (type.id) {
    case TypeId::Enum:
    case TypeId::Json:
    case TypeId::Jsonb:
    case TypeId::JsonPath:
    case TypeId::Xml:
    case TypeId::Unknown:
    case TypeId::NodeTree:
    case TypeId::Carried: return !type.is_array;
    default: return is_string(type);
  }
}

void check_binary_container(Datum datum, Type type, const EvalContext& context) {
  if (type.id != TypeId::Record && !(type.is_array && binary_form_is_text(type.element()))) return;
  std::string text;
  codec_for(type).write_text(datum, type, context, text);
  if (!is_ascii(text)) throw unsupported("non-ASCII text in a binary array or record, unless client_encoding is UTF8,");
}

bool prints_by_default(std::span<const ResultColumn> columns, const EvalContext& context) {
  const auto shows_zone = [](const ResultColumn& column) {
    const TypeId id = column.column.type.id;
    return id == TypeId::TimestampTz || id == TypeId::Record || id == TypeId::Carried;
  };
  const TimeZone* zone = context.time_zone;
  const bool in_utc = zone == nullptr || (zone->is_fixed() && zone->offset_at(0) == 0);
  return context.date_style == DateStyle::Iso && context.interval_style == IntervalStyle::Postgres &&
         !context.bytea_as_escapes && context.extra_float_digits > 0 &&
         (in_utc || std::none_of(columns.begin(), columns.end(), shows_zone));
}

Value read_client_value(std::string_view bytes, bool binary, Type type, const Client& client,
                        const EvalContext& context) {
  if (!binary) return checked_if_xml(value_from_text(client.decode(bytes), type, context), context);
  const bool converted = client.converts() && binary_form_is_text(type);
  Value value =
      converted ? value_from_binary(client.decode(bytes), type, context) : value_from_binary(bytes, type, context);
  if (client.converts() && !converted) check_binary_container(value.datum(), type, context);
  return checked_if_xml(std::move(value), context);
}

}  // namespace sluice
