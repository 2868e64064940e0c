#include "functions/time/units.h"

#include <string>

#include "core/error.h"
#include "core/text/ascii.h"

namespace sluice {
namespace {

SqlError unsupported_unit(const std::string& word, Type type) {
  return {SqlState::FeatureNotSupported, "unit {} not supported for type {}", quoted(word), type_name(type)};
}

TimeUnit checked(std::optional<TimeUnit> unit, const std::string& word, Type type, UnitSet supported) {
  if (!unit) {
    throw SqlError(SqlState::InvalidParameterValue, "unit {} not recognized for type {}", quoted(word),
                   type_name(type));
  }
  if (!supported.has(*unit)) throw unsupported_unit(word, type);
  return *unit;
}

}  // namespace

TimeUnit resolve_unit(std::string_view word, Type type, UnitSet supported) {
  const std::string lower = ascii_lower(word);
  return checked(find_time_unit(lower), lower, type, supported);
}

TimeUnit resolve_field(std::string_view word, Type type, UnitSet supported) {
  const std::string lower = ascii_lower(word);
  std::optional<TimeUnit> unit = find_time_unit(lower);
  if (const std::optional<DateWord> keyword = find_date_word(lower); keyword && !unit) {
    if (keyword->kind == DateWord::Kind::Epoch) unit = TimeUnit::Epoch;
    if (keyword->kind == DateWord::Kind::Label) unit = static_cast<TimeUnit>(keyword->value);
  }
  return checked(unit, lower, type, supported);
}

}  // namespace sluice
