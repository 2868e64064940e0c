#include <gtest/gtest.h>

#include <vector>

#include "core/codec.h"
#include "functions/accumulator.h"
#include "functions/registry.h"

namespace sluice {
namespace {

Vector column_of(Type type, std::initializer_list<const char*> texts) {
  VectorBuilder column(type);
  for (const char* text : texts) column.append(text != nullptr ? value_from_text(text, type) : Value::null(type));
  return column.finish();
}

// The aggregate of all rows, with those from `split` on folded apart and then merged in.
Value merged_result(const Function& function, const Vector& column, std::size_t split) {
  const std::vector<Type> argument_types(function.parameters.size(), column.type());
  const auto fold_rows = [&](std::size_t first, std::size_t count) {
    auto accumulator = std::get<AccumulatorFactory>(function.body)(argument_types, function.result, {});
    accumulator->resize(1);
    accumulator->update(std::vector(argument_types.size(), column.slice(first, count)), std::vector<RowIndex>(count));
    return accumulator;
  };
  const auto total = fold_rows(0, split);
  const std::vector<RowIndex> group = {0};
  total->merge(*fold_rows(split, column.size() - split), group, group);
  return total->finish(0, 1).value(0);
}

void expect_any_split_to_agree(const Function& function, const Vector& column) {
  const Value whole = merged_result(function, column, column.size());
  for (std::size_t split = 0; split < column.size(); ++split) {
    const Value merged = merged_result(function, column, split);
    if (is_float(whole.type())) {
      EXPECT_NEAR(merged.as<double>(), whole.as<double>(), 1e-9) << signature_of(function) << " at " << split;
    } else {
      EXPECT_EQ(to_text(merged), to_text(whole)) << signature_of(function) << " at " << split;
    }
  }
}

TEST(NumberAggregates, MergingPartsGivesTheResultOfTheWhole) {
  const Vector columns[] = {
      column_of(types::Int4, {nullptr, "7", "-2147483648", "12", "2147483647", "3"}),
      column_of(types::Float8, {nullptr, "0.1", "-7", "12.5", nullptr, "3"}),
      column_of(types::Numeric, {nullptr, "1.5", "9e36", "0.001", "-1e60", "9223372036854775807", "1e-45", "2"}),
      column_of(types::Text, {"b", nullptr, "", "a long string that needs more room", "c"}),
  };
  int checked = 0;
  for (const Family& family : aggregate_families()) {
    for (const Function& function : family.functions) {
      if (!function.is<AccumulatorFactory>() || function.has(OrderedSet)) continue;
      for (const Vector& column : columns) {
        if (function.parameters.size() > 0 && function.parameters[0] != column.type()) continue;
        expect_any_split_to_agree(function, column);
        ++checked;
      }
    }
  }
  EXPECT_GT(checked, 40);
}

}  // namespace
}  // namespace sluice
