#pragma once

#include <string>

#include "pushdown/capabilities.h"

namespace sluice::pushdown {

// Where a value stands among those that a source can hold.
enum class Fit : std::uint8_t {
  Held,
  Below,  // less than all of them, as -infinity is where dates start at year 1
  Above,
  Unequal,  // equal to none of them, as a number with too many digits is
};

struct Digits {
  int whole = 0;
  int scale = 0;
};

// Of a finite numeric.
Digits digits_of(const Value& value);

// The type as PostgreSQL's casts name it.
std::string cast_name(Type type);

// Writes values in one dialect. Each value's type has a rule there, and the value is held.
class ValueWriter {
 public:
  explicit ValueWriter(const Capabilities& capabilities) : capabilities_(capabilities) {}

  Fit fit(const Value& value) const;
  std::string type_name(Type type, Digits digits = {}) const;
  std::string literal(const Value& value) const;
  std::string string_literal(std::string_view text) const;
  // What the connector binds for the value, and the SQL around its `placeholder`.
  Value bound_form(const Value& value) const;
  std::string parameter(const Value& value, const std::string& placeholder) const;

 private:
  Fit fit_numeric(const Value& value) const;
  std::string text_of(const Value& value) const;

  const Capabilities& capabilities_;
};

}  // namespace sluice::pushdown
