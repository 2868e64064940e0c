// Calls whose arguments or results have another shape than the function's own.

#include <algorithm>
#include <vector>

#include "functions/arrays/families.h"
#include "functions/kernel/row_kernel.h"

namespace sluice {
namespace {

using namespace types;

// f(a, VARIADIC array). The arguments are the name of f, and then its own.
Element variadic_call(const Row& row) {
  const std::string_view name = row.text(0);
  const std::size_t last = row.size() - 1;
  // Only format() takes a NULL array for an empty one.
  if (row.is_null(last) && name != "format") return std::nullopt;
  std::vector<Vector> arguments;
  for (std::size_t i = 1; i < last; ++i) arguments.push_back(row.call.arguments[i].repeated(row.index, 1));
  const Vector elements = array_elements(row.call.arguments[last].value(row.index));
  for (std::size_t i = 0; i < elements.size(); ++i) arguments.push_back(elements.repeated(i, 1));

  const std::span<const Function* const> overloads = functions_named(name);
  const Function& function =
      **std::ranges::find_if(overloads, [](const Function* each) { return each->has(Variadic); });
  const Vector result = std::get<Kernel>(function.body)({arguments, 1, row.call.result_type, row.call.context});
  return result.is_null(0) ? Element() : copy_into(row.arena, result.type().physical(), result.datum(0));
}

// A plain function's result beside sets, in ROWS FROM.
void one_row(const Row& row, std::span<VectorBuilder> out) { append_element(row.element(0), out[0]); }

constexpr Function kFunctions[] = {
    {"variadic_call", {Text, Any}, Any, Stable, all_rows<variadic_call>, Internal | Variadic | SeesNulls},
    {"one_row", {AnyElement}, AnyElement, Immutable, whole_set<one_row>, Internal | SeesNulls | NeverFails},
};

}  // namespace

Family indirect_call_family() { return {"Indirect calls", kFunctions}; }

}  // namespace sluice
