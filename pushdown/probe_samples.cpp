#include "pushdown/probe_samples.h"

#include "core/codec.h"

namespace sluice::pushdown {
namespace {

using Texts = std::vector<std::string_view>;

// The integers are small, since they also serve as lengths and counts.
Texts awkward_texts(TypeId type) {
  switch (type) {
    case TypeId::Bool: return {"t", "f"};
    case TypeId::Int2:
    case TypeId::Int4:
    case TypeId::Int8: return {"0", "1", "-1", "2", "7", "-7"};
    case TypeId::Numeric: return {"0.000", "0.500", "-2.500", "7.000", "-0.005", "123.456"};
    case TypeId::Float4:
    case TypeId::Float8: return {"0", "0.5", "2.5", "-3.5", "0.1"};
    case TypeId::Text:
    case TypeId::Varchar: return {"", "a", "A", " a ", "a%", "é", "ß", "a\\b", "it's", "日本😀"};
    case TypeId::Bytea: return {"\\x", "\\x00", "\\x61ff"};
    case TypeId::Date: return {"1969-12-31", "2021-01-03", "2024-01-31", "2024-02-29", "2024-12-30", "9999-12-31"};
    case TypeId::Timestamp:
    case TypeId::TimestampTz: return {"1969-12-31 23:59:59.999999", "2021-01-03 00:00", "2024-02-29 12:30:45.5"};
    case TypeId::Interval: return {"1 mon", "-1 day", "36 hours"};
    default: return {};
  }
}

std::vector<Value> parsed(const Texts& texts, Type type) {
  std::vector<Value> values;
  values.reserve(texts.size());
  for (const std::string_view text : texts) values.push_back(value_from_text(text, type));
  return values;
}

}  // namespace

std::vector<Value> awkward_values(Type type) {
  std::vector<Value> values = parsed(type.is_array ? Texts{} : awkward_texts(type.id), type);
  if (!values.empty()) values.push_back(Value::null(type));
  return values;
}

std::vector<Value> option_values(Type type) {
  if (type.is(TypeId::Numeric)) return parsed({"0", "-2.5", "100"}, type);
  if (!type.is(TypeId::Text)) return parsed(awkward_texts(type.id), type);
  return parsed(
      {"year",   "isoyear", "quarter", "month",   "week",       "day",   "dow", "isodow", "doy", "hour", "minute",
       "second", "epoch",   "YYYY",    "YYYY-MM", "YYYY-MM-DD", "990.0", "a%",  "a",      "_",   "a\\%"},
      type);
}

}  // namespace sluice::pushdown
