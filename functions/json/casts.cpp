#include "functions/json/document.h"
#include "functions/json/families.h"
#include "functions/kernel/row_kernel.h"

namespace sluice {
namespace {

using std::string_view;
using types::Bool, types::Int4, types::Json, types::Text;

template <JsonLayout Layout>
string_view to_text(Scope& scope, string_view bytes) {
  TextBuffer out;
  append_jsonb_text(Jsonb(bytes), out, Layout);
  return scope.arena.store(out);
}

Jsonb expect_for_cast(string_view bytes, JsonKind wanted, Type target) {
  const Jsonb value(bytes);
  if (value.kind() == wanted) return value;
  throw invalid_json_argument(fmt::format("cannot cast jsonb {} to type {}",
                                          value.kind() == JsonKind::Number ? "numeric" : name_of(value.kind()),
                                          type_name(target)));
}

bool to_boolean(string_view bytes) { return expect_for_cast(bytes, JsonKind::Boolean, Bool).is_true(); }

Vector to_number(const KernelCall& call) {
  Vector numbers = strict_result({call.arguments, call.rows, types::Numeric, call.context});
  for (std::size_t row = 0; row < call.rows; ++row) {
    if (numbers.is_null(row)) continue;
    const Jsonb value = expect_for_cast(call.arguments[0].get<string_view>(row), JsonKind::Number, call.result_type);
    numbers.set(row, Datum::of(value.number(numbers.arena())));
  }
  return cast_vector(numbers, call.result_type, call.context);
}

string_view json_to_jsonb(Scope& scope, string_view text) { return jsonb_from_text(text, scope.arena); }

constexpr Function kFunctions[] = {
    {"jsonb_pretty", {kJsonb}, Text, Immutable, vectorise<to_text<JsonLayout::Indented>>},
};

constexpr Cast kCasts[] = {
    {Json, kJsonb, CastContext::Assignment, Immutable, vectorise<json_to_jsonb>},
    {kJsonb, Json, CastContext::Assignment, Immutable, vectorise<to_text<JsonLayout::OneLine>>},
    {kJsonb, Bool, CastContext::Explicit, Immutable, vectorise<to_boolean>},
    {kJsonb, types::Int2, CastContext::Explicit, Immutable, to_number},
    {kJsonb, Int4, CastContext::Explicit, Immutable, to_number},
    {kJsonb, types::Int8, CastContext::Explicit, Immutable, to_number},
    {kJsonb, types::Float4, CastContext::Explicit, Immutable, to_number},
    {kJsonb, types::Float8, CastContext::Explicit, Immutable, to_number},
    {kJsonb, types::Numeric, CastContext::Explicit, Immutable, to_number},
};

}  // namespace

Family json_cast_family() { return {"Printing jsonb", kFunctions, kCasts}; }

}  // namespace sluice
