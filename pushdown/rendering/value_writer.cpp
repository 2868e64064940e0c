#include "pushdown/rendering/value_writer.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <cmath>

#include "core/codec.h"
#include "core/compare.h"
#include "functions/casts.h"

namespace sluice::pushdown {
namespace {

// Every sort of timestamp is written in UTC, with all six digits, so that the texts are in the order of the values.
std::string timestamp_text(const Value& value) {
  constexpr std::string_view kShape = "0000-00-00 00:00:00.000000";
  std::string text = to_text(Value(types::Timestamp, value.datum()));
  return text.append(kShape.substr(std::min(text.size(), kShape.size())));
}

std::string bare_number(const Value& value) {
  if (value.type().physical() == Physical::Int) return std::to_string(value.as<std::int64_t>());
  if (!is_float(value.type())) return to_text(value);
  // Only an exponent makes it a float at the source.
  const std::string text = to_text(Value::real(value.as<double>()));
  return text.find('e') == std::string::npos ? text + "e0" : text;
}

std::string signed_term(const std::string& number) { return number.front() == '-' ? '(' + number + ')' : number; }

}  // namespace

Digits digits_of(const Value& value) {
  const std::string text = to_text(value);
  const std::size_t point = std::min(text.find('.'), text.size());
  const std::size_t first = std::min(text.find_first_not_of("-0"), point);
  return {static_cast<int>(point - first), value.as<NumericValue>().scale};
}

std::string cast_name(Type type) {
  std::string name;
  if (type.detail != nullptr) {
    name = type.detail->source_name;
  } else if (type.typmod >= 0) {
    name = type_name_with_typmod(type.element());
  } else {
    name = type.id == TypeId::Char ? "\"char\"" : info_of(type.id).name;
  }
  return type.is_array ? name + "[]" : name;
}

Fit ValueWriter::fit(const Value& value) const {
  if (value.is_null() || value.type().is_array) return Fit::Held;
  const TypeRule& rule = *capabilities_.rule_for(value.type());
  if (!rule.min.is_null() && compare(value, rule.min) < 0) return Fit::Below;
  if (!rule.max.is_null() && compare(value, rule.max) > 0) return Fit::Above;
  if (value.type().is(TypeId::Numeric) && capabilities_.limits.digits != 0) return fit_numeric(value);
  return Fit::Held;
}

Fit ValueWriter::fit_numeric(const Value& value) const {
  using Kind = NumericValue::Kind;
  const auto number = value.as<NumericValue>();
  if (number.kind == Kind::MinusInfinity) return Fit::Below;
  if (number.kind == Kind::NaN || number.kind == Kind::PlusInfinity) return Fit::Above;

  const std::string text = to_text(value);
  Digits digits = digits_of(value);
  digits.scale -= std::min(digits.scale, static_cast<int>(text.size() - 1 - text.find_last_not_of('0')));
  const auto max_digits = static_cast<int>(capabilities_.limits.digits);
  if (digits.whole > max_digits) return text.front() == '-' ? Fit::Below : Fit::Above;
  const bool held =
      digits.whole + digits.scale <= max_digits && digits.scale <= static_cast<int>(capabilities_.limits.scale);
  return held ? Fit::Held : Fit::Unequal;
}

std::string ValueWriter::text_of(const Value& value) const {
  const bool is_timestamp = value.type().is(TypeId::Timestamp) || value.type().is(TypeId::TimestampTz);
  return is_timestamp && !capabilities_.has(Feature::TypedParameters) ? timestamp_text(value) : to_text(value);
}

std::string ValueWriter::string_literal(std::string_view text) const {
  const bool backslashes = capabilities_.has(Feature::BackslashEscapes);
  std::string literal = "'";
  for (const char c : text) {
    if (c == '\'' || (c == '\\' && backslashes)) literal += c;
    literal += c;
  }
  // The source drops the inserted backslash and line break, which leaves the text's own.
  if (capabilities_.has(Feature::LineContinuation))
    absl::StrReplaceAll({{"\\\n", "\\\\\n\n"}, {"\\\r", "\\\\\n\r"}}, &literal);
  return literal + '\'';
}

std::string ValueWriter::type_name(Type type, Digits digits) const {
  const TypeRule* rule = capabilities_.rule_for(type);
  if (rule == nullptr || !rule->name) return cast_name(type);
  return rule->name.fill({}, [digits](std::string_view name) {
    return std::to_string(name == "scale" ? digits.scale : std::max(digits.whole + digits.scale, 1));
  });
}

std::string ValueWriter::literal(const Value& value) const {
  const auto lookup = [&](std::string_view name) -> std::string {
    if (name == "type") return type_name(value.type().with_typmod(-1));
    if (name == "text") return string_literal(text_of(value));
    if (name == "hex") return absl::BytesToHexString(std::string(value.as<std::string_view>()));
    const std::string number = bare_number(value);
    return signed_term(name == "decimal" && number.find('.') == std::string::npos ? number + '.' : number);
  };
  if (value.is_null()) return capabilities_.syntax.null ? capabilities_.syntax.null.fill({}, lookup) : "NULL";
  // An array is written as text whatever its elements are.
  if (value.type().is_array) return lookup("text") + "::" + lookup("type");
  const SqlTemplate& form = capabilities_.rule_for(value.type())->literal;
  return form ? form.fill({}, lookup) : lookup("text");
}

Value ValueWriter::bound_form(const Value& value) const {
  const Type type = value.type();
  if (capabilities_.has(Feature::TypedParameters)) {
    return type.detail == nullptr ? value : Value::text(to_text(value), types::Unknown);
  }
  if (is_integer(type) || type.is(TypeId::Bool)) return Value::integer(value.as<std::int64_t>());
  if (is_float(type)) return Value::real(value.as<double>());
  if (type.is(TypeId::Numeric) && !capabilities_.has(Feature::FixedScale)) return cast_value(value, types::Float8);
  return type.is(TypeId::Bytea) ? value : Value::text(text_of(value));
}

std::string ValueWriter::parameter(const Value& value, const std::string& placeholder) const {
  const SqlTemplate& form = capabilities_.rule_for(value.type())->parameter;
  if (form.is_identity()) return placeholder;
  return form.fill({placeholder}, [&](std::string_view name) {
    if (name == "type") return cast_name(value.type().with_typmod(-1));
    const auto limit = [](int digits, std::size_t most) { return std::min(digits, static_cast<int>(most)); };
    const Digits digits = digits_of(value);
    const auto most = static_cast<int>(capabilities_.limits.digits);
    const int scale = limit(std::min(digits.scale, most - digits.whole), capabilities_.limits.scale);
    return std::to_string(name == "scale" ? scale : most);
  });
}

}  // namespace sluice::pushdown
