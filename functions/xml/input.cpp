#include "functions/xml/input.h"

#include "functions/casts.h"

namespace sluice {

Value checked_if_xml(Value value, const EvalContext& context) {
  if (value.type().id != TypeId::Xml || value.is_null()) return value;
  const Type text = value.type().is_array ? array_of(types::Text) : types::Text;
  return cast_value({text, value.datum()}, value.type(), context);
}

}  // namespace sluice
