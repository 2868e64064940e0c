

#include "functions/aggregates/list_accumulator.h"
#include "functions/kernel/row_kernel.h"
#include "functions/text/bytes.h"
#include "functions/text/families.h"

namespace sluice {
namespace {

using namespace types;
using std::string_view;

string_view concatenate(Scope& scope, string_view left, string_view right) { return join(scope.arena, {left, right}); }

string_view concat_from(const Row& row, std::size_t first, string_view separator) {
  TextBuffer out;
  string_view pending;
  for (std::size_t argument = first; argument < row.size(); ++argument) {
    if (row.is_null(argument)) continue;
    row.append_text(argument, out += pending);
    out.check_size();
    pending = separator;
  }
  return row.arena.store(out);
}

string_view concat(const Row& row) { return concat_from(row, 0, ""); }

std::optional<string_view> concat_with_separator(const Row& row) {
  if (row.is_null(0)) return std::nullopt;
  return concat_from(row, 1, row.text(0));
}

Element string_agg(const Collected& group) {
  const Vector& values = group.columns[0];
  const Vector& separators = group.columns[1];
  TextBuffer out;
  bool any = false;
  for (const RowIndex row : group.rows) {
    if (values.is_null(row)) continue;
    if (any && !separators.is_null(row)) out += separators.get<string_view>(row);
    out += values.get<string_view>(row);
    out.check_size();
    any = true;
  }
  return any ? Datum::of(group.arena.store(out)) : Element();
}

constexpr Function kFunctions[] = {
    {"||", {Text, Text}, Text, Immutable, vectorise<concatenate>, NeverFails},
    {"||", {Bytea, Bytea}, Bytea, Immutable, vectorise<concatenate>, NeverFails},
    {"||", {Text, AnyNonArray}, Text, Stable, on_text<vectorise<concatenate>>},
    {"||", {AnyNonArray, Text}, Text, Stable, on_text<vectorise<concatenate>>},
    {"textcat", {Text, Text}, Text, Immutable, vectorise<concatenate>, NeverFails},
    {"concat", {Any}, Text, Stable, all_rows<concat>, SeesNulls | Variadic},
    {"concat_ws", {Text, Any}, Text, Stable, all_rows<concat_with_separator>, SeesNulls | Variadic},
    {"string_agg", {Text, Text}, Text, Immutable, collect<string_agg>, SeesNulls | OrderSensitive},
    {"string_agg", {Bytea, Bytea}, Bytea, Immutable, collect<string_agg>, SeesNulls | OrderSensitive},
};

}  // namespace

Family concatenation_family() { return {"Concatenation", kFunctions}; }

}  // namespace sluice
