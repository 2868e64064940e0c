#include "pushdown/probe_samples.h"

#include <algorithm>

#include "core/codec.h"
#include "functions/registry.h"

namespace sluice::pushdown::probe {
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

// Values of the type on which databases tend to disagree, NULL among them. None for a type that has no samples.
std::vector<Value> awkward_values(Type type) {
  std::vector<Value> values = parsed(type.is_array ? Texts{} : awkward_texts(type.id), type);
  if (!values.empty()) values.push_back(Value::null(type));
  return values;
}

// Values for an argument that names something: a unit, a format, a pattern, a length.
std::vector<Value> option_values(Type type) {
  if (type.is(TypeId::Numeric)) return parsed({"0", "-2.5", "100"}, type);
  if (!type.is(TypeId::Text)) return parsed(awkward_texts(type.id), type);
  return parsed({"year",
                 "isoyear",
                 "quarter",
                 "month",
                 "week",
                 "day",
                 "dow",
                 "isodow",
                 "doy",
                 "hour",
                 "minute",
                 "second",
                 "epoch",
                 "YYYY",
                 "YYYY-MM",
                 "YYYY-MM-DD",
                 "DD.MM.YYYY HH24:MI:SS",
                 "UTC",
                 "990.0",
                 "a%",
                 "a",
                 "_",
                 "a\\%"},
                type);
}

constexpr std::size_t kMaxRows = 121;

std::vector<Subject> subjects_of(const Function& function) {
  if (function.volatility == Volatile || function.has(OrderedSet) || function.has(OrderSensitive)) return {};
  if (!function.is<Kernel>() && !function.is<AccumulatorFactory>()) return {};
  // What such a function takes is for the binder to say.
  if (function.has(Internal) && std::ranges::count(function.parameters, types::Any) != 0) return {};
  const auto is_open = [](Type type) { return type.id >= TypeId::Any; };
  const bool polymorphic = std::ranges::any_of(function.parameters, is_open);
  std::vector<Subject> subjects;
  for (const Type element : polymorphic ? std::vector{types::Int4, types::Numeric, types::Text} : std::vector{Type{}}) {
    const auto resolved = [&](Type type) {
      const bool is_array = type.id == TypeId::AnyArray || type.id == TypeId::AnyCompatibleArray;
      if (is_array) return array_of(element);
      return is_open(type) ? element : type;
    };
    Subject subject{signature_of(function), &function, {}, resolved(function.result)};
    for (const Type parameter : function.parameters) subject.parameters.push_back(resolved(parameter));
    if (function.has(Variadic)) subject.parameters.push_back(subject.parameters.back());
    subjects.push_back(std::move(subject));
  }
  return subjects;
}

}  // namespace

std::vector<Subject> all_subjects(const Capabilities& capabilities) {
  std::vector<Subject> subjects;
  for (const Family& family : all_families()) {
    for (const Function& function : family.functions) {
      for (Subject& subject : subjects_of(function)) subjects.push_back(std::move(subject));
    }
  }
  for (const auto& from : capabilities.types) {
    for (const auto& to : capabilities.types) {
      const Type argument{from.first};
      const Type result{to.first};
      if (argument == result || awkward_values(argument).empty() || awkward_values(result).empty() ||
          !find_cast(argument, result)) {
        continue;
      }
      subjects.push_back({cast_signature(argument, result), nullptr, {argument}, result});
    }
  }
  return subjects;
}

std::vector<Constants> constants_for(const FunctionRule& rule, const Subject& subject) {
  std::vector<Constants> choices = {Constants(subject.parameters.size())};
  const auto vary = [&](std::size_t position, const Pattern& allows) {
    if (position >= subject.parameters.size()) return;
    std::vector<Constants> varied;
    for (const Value& value : option_values(subject.parameters[position])) {
      if (!allows(to_text(value))) continue;
      for (const Constants& choice : choices) varied.emplace_back(choice)[position] = constant(value);
    }
    choices = std::move(varied);
  };
  for (const auto& condition : rule.when) vary(condition.first, condition.second);
  const auto any = [](std::string_view /*text*/) { return true; };
  if (rule.nonzero) vary(*rule.nonzero, any);
  if (rule.digits == DigitsRule::Rounded) vary(1, any);
  return choices;
}

std::vector<Row> sample_rows(const Subject& subject, const Constants& constants) {
  std::vector<Row> rows = {{}};
  for (std::size_t i = 0; i < subject.parameters.size(); ++i) {
    const Row values = constants[i] ? Row{constants[i]->value} : awkward_values(subject.parameters[i]);
    std::vector<Row> longer;
    const std::size_t all = rows.size() * values.size();
    for (std::size_t taken = 0; taken < std::min(all, kMaxRows); ++taken) {
      const std::size_t index = taken * all / std::min(all, kMaxRows);
      longer.emplace_back(rows[index / values.size()]).push_back(values[index % values.size()]);
    }
    rows = std::move(longer);
  }
  return rows;
}

}  // namespace sluice::pushdown::probe
