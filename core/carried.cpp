#include "core/carried.h"

#include <string>
#include <utility>

#include "core/text/utf8.h"

namespace sluice {
namespace {

struct RangeFamily {
  std::string_view prefix;  // of "range" and "multirange"
  Type bound;
};

constexpr RangeFamily kRangeFamilies[] = {{"int4", types::Int4},    {"int8", types::Int8},
                                          {"num", types::Numeric},  {"date", types::Date},
                                          {"ts", types::Timestamp}, {"tstz", types::TimestampTz}};

// Takes what stands before the next comma or closing bracket, without its quotes and escapes.
std::string take_bound(std::string_view& text) {
  std::string bound;
  for (bool in_quotes = false; !text.empty(); text.remove_prefix(1)) {
    if (!in_quotes && (text[0] == ',' || text[0] == ')' || text[0] == ']')) break;
    if (text[0] == '"') {
      in_quotes = !in_quotes;
      continue;
    }
    if (text[0] == '\\' && text.size() > 1) text.remove_prefix(1);
    bound += text[0];
  }
  return bound;
}

void append_restyled(std::string_view text, Type type, const EvalContext& from, const EvalContext& to,
                     std::string& out) {
  const Type bound_type = bound_type_of(type).value_or(type);
  for (bool in_range = false; !text.empty();) {
    const char mark = text[0];
    out += mark;
    text.remove_prefix(1);
    in_range = mark == '[' || mark == '(' || (in_range && mark == ',');
    if (!in_range) continue;
    const std::size_t before = text.size();
    const std::string written = take_bound(text);
    if (text.size() == before) continue;  // unbounded
    const std::string shown = to_text(value_from_text(written, bound_type, from), to);
    out += shown.find(' ') == std::string::npos ? shown : '"' + shown + '"';
  }
}

Datum read_range(std::string_view input, Type type, const EvalContext& context, Arena& arena) {
  std::string text;
  append_restyled(input, type, context, {}, text);
  return Datum::of(arena.store(text));
}

Datum read_binary_range(std::string_view input, Type type, const EvalContext& context, Arena& arena) {
  check_utf8(input);
  return read_range(input, type, context, arena);
}

void write_range(Datum datum, Type type, const EvalContext& context, std::string& out) {
  append_restyled(datum.as<std::string_view>(), type, {}, context, out);
}

}  // namespace

std::string_view builtin_carried_name(Type type) {
  if (!type.is(TypeId::Carried) || type.detail == nullptr) return {};
  return type.detail->source_name.starts_with("pg_catalog.") ? type.detail->name : std::string_view();
}

std::optional<Type> bound_type_of(Type type) {
  const std::string_view name = builtin_carried_name(type);
  for (const auto& [prefix, bound] : kRangeFamilies) {
    if (!name.starts_with(prefix)) continue;
    if (const std::string_view kind = name.substr(prefix.size()); kind == "range" || kind == "multirange") return bound;
  }
  return std::nullopt;
}

bool has_moment_bounds(Type type) {
  const std::optional<Type> bound = bound_type_of(type);
  return bound && info_of(bound->id).category == 'D';
}

const Codec kMomentRangeCodec{read_range, write_range, read_binary_range, write_range};

}  // namespace sluice
