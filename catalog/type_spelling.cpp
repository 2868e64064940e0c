#include "catalog/type_spelling.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <string>
#include <utility>
#include <vector>

#include "core/text/ascii.h"

namespace sluice {
namespace {

constexpr std::pair<std::string_view, TypeId> kAliases[] = {
    {"int", TypeId::Int4}, {"decimal", TypeId::Numeric}, {"float", TypeId::Float8}, {"char", TypeId::Bpchar}};

std::optional<Type> named_type(std::string_view name) {
  for (const auto& [alias, id] : kAliases) {
    if (alias == name) return Type{id};
  }
  for (const TypeInfo& info : builtin_types()) {
    if ((info.name == name || info.sql_name == name) && is_storable(info.id)) return Type{info.id};
  }
  return std::nullopt;
}

std::optional<Type> with_modifiers(Type type, const std::vector<int>& numbers) {
  constexpr int kMaxPrecision = 1000;
  constexpr int kMaxLength = 10 << 20;
  const int first = numbers.front();
  switch (type.id) {
    case TypeId::Numeric: {
      const int scale = numbers.size() > 1 ? numbers[1] : 0;
      if (numbers.size() > 2 || first < 1 || first > kMaxPrecision || scale > kMaxPrecision) return std::nullopt;
      return type.with_typmod(numeric_typmod(first, scale));
    }
    case TypeId::Varchar:
    case TypeId::Bpchar:
      if (numbers.size() > 1 || first < 1 || first > kMaxLength) return std::nullopt;
      return type.with_typmod(length_typmod(first));
    case TypeId::Time:
    case TypeId::TimeTz:
    case TypeId::Timestamp:
    case TypeId::TimestampTz:
      if (numbers.size() > 1 || first > 6) return std::nullopt;
      return type.with_typmod(first);
    default: return std::nullopt;
  }
}

}  // namespace

bool is_storable(TypeId id) {
  return id <= TypeId::TimestampTz || id == TypeId::Oid || (id >= TypeId::Float4 && id <= TypeId::Interval) ||
         (id >= TypeId::Text && id <= TypeId::Xml);
}

std::optional<Type> type_from_spelling(std::string_view spelling) {
  std::string name = ascii_lower(spelling);
  std::vector<int> numbers;
  if (const std::size_t open = name.find('('), close = name.find(')'); open < close && close != std::string::npos) {
    for (const auto part : absl::StrSplit(name.substr(open + 1, close - open - 1), ',')) {
      if (!absl::SimpleAtoi(part, &numbers.emplace_back()) || numbers.back() < 0) return std::nullopt;
    }
    name.erase(open, close - open + 1);
  }
  absl::RemoveExtraAsciiWhitespace(&name);
  const std::optional<Type> type = named_type(name);
  return type && !numbers.empty() ? with_modifiers(*type, numbers) : type;
}

}  // namespace sluice
