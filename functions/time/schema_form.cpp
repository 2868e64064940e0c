#include "functions/time/schema_form.h"

#include "core/codec.h"

namespace sluice {

void write_schema_form(Datum value, Type type, const EvalContext& context, std::string& text) {
  EvalContext iso = context;
  iso.date_style = DateStyle::Iso;
  text.clear();
  codec_for(type).write_text(value, type, iso, text);
  const std::size_t clock = text.find(':');
  if (clock == std::string::npos) return;
  if (clock > 2) text[clock - 3] = 'T';
  const std::size_t zone = text.find_first_of("+-", clock);
  if (zone != std::string::npos && text[zone + 3] != ':') text.insert(zone + 3, ":00");
}

}  // namespace sluice
