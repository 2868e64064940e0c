// Rows of the gateway's that go along with a statement, as arrays or as JSON.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <nlohmann/json.hpp>

#include "core/array.h"
#include "pushdown/operators/operators.h"

namespace sluice::pushdown {
namespace {

std::string shipped_arrays(Renderer& renderer, const Batch& rows) {
  std::vector<std::string> arrays;
  for (const Vector& column : rows.columns) arrays.push_back(renderer.parameter(array_value(column)));
  return absl::StrJoin(arrays, ", ");
}

std::string shipped_json(Renderer& renderer, const Batch& rows) {
  nlohmann::json document = nlohmann::json::array();
  for (std::size_t row = 0; row < rows.rows; ++row) {
    nlohmann::json& fields = document.emplace_back(nlohmann::json::array());
    for (const Vector& column : rows.columns) {
      if (column.is_null(row)) {
        fields.push_back(nullptr);
      } else if (is_string(column.type())) {
        fields.push_back(column.get<std::string_view>(row));
      } else {
        fields.push_back(column.get<std::int64_t>(row));
      }
    }
  }
  return renderer.parameter(Value::text(document.dump()));
}

std::string shipped_table(Scope& scope, const Shipped& shipped, const std::string& alias) {
  const Capabilities& capabilities = scope.capabilities;
  const bool as_arrays = capabilities.has(Feature::Arrays);
  std::vector<std::string> columns;
  for (const Column& column : shipped.columns) {
    const Type type = column.type;
    scope.require_type(type);
    const SqlTemplate& declaration = capabilities.rule_for(type)->shipped;
    const bool fits_json = declaration && (is_integer(type) || is_string(type) || type.is(TypeId::Bool));
    if (as_arrays ? type.is_array : !fits_json) refuse("shipping " + type_name(type));
    const std::string name = absl::StrCat("c", columns.size() + 1);
    columns.push_back(as_arrays ? name
                                : capabilities.syntax.shipped_column.fill(
                                      {name, std::to_string(columns.size()), declaration.fill({})}));
  }
  const auto write = [input = shipped.input, as_arrays](Renderer& renderer, std::span<const Value> /*values*/) {
    const Batch& rows = renderer.arguments().shipped[input];
    return as_arrays ? shipped_arrays(renderer, rows) : shipped_json(renderer, rows);
  };
  const std::string rows = scope.add_hole(
      {.sketch = absl::StrCat("<rows ", shipped.input, ">"), .values = {}, .write = write, .takes_rows = true});
  if (as_arrays) return absl::StrCat("unnest(", rows, ") ", alias, "(", absl::StrJoin(columns, ", "), ")");
  return absl::StrCat(capabilities.syntax.shipped_json.fill({rows, absl::StrJoin(columns, ", ")}), " ", alias);
}

}  // namespace

Block translate_shipped(Scope& scope, const Shipped& shipped) {
  if (!scope.capabilities.profile.takes_shipped_rows || shipped.columns.empty()) refuse("shipping these rows");
  scope.count_table();
  const std::string alias = scope.next_alias();
  Block block{shipped_table(scope, shipped, alias)};
  for (std::size_t i = 0; i < shipped.columns.size(); ++i) {
    const Type type = shipped.columns[i].type;
    Operand operand = derived_column(derived_operand({}, type, {}), item_name(alias, i));
    if (is_string(type)) operand.text.max_length = type.typmod >= 0 ? typmod_length(type.typmod) : kUnboundedLength;
    scope.columns.insert_or_assign(shipped.columns[i].id, std::move(operand));
  }
  return block;
}

}  // namespace sluice::pushdown
