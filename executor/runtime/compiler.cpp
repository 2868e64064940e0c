#include "executor/runtime/compiler.h"

#include <algorithm>

namespace sluice::execution {
namespace {

bool is_heavy(const PhysicalNode& node) {
  constexpr double kMicroseconds = 2000;
  constexpr double kRows = 10000;
  if (node.cost > kMicroseconds || node.rows > kRows || (node.guessed && node.as<SourceScan>() != nullptr)) return true;
  return std::ranges::any_of(node.inputs, [](const Step& input) { return is_heavy(*input); });
}

}  // namespace

Stage Compiler::compile(const Step& step, const ColumnSet& printed) {
  if (const auto* filter = step->as<Filter>(); filter != nullptr && step->inputs[0]->as<Scan>() != nullptr) {
    scan_filter = filter->predicate;
  }
  const Site site{*this, *step, printed};
  return {step.get(), std::visit([&](const auto& op) { return compile_operator(op, site); }, step->op),
          is_heavy(*step)};
}

Stage Site::input_passed_on(const ColumnSet& read, std::size_t index) const {
  ColumnSet untouched;
  for (const Column& column : input_layout(index)) {
    if (printed.contains(column.id) && !read.contains(column.id)) untouched.insert(column.id);
  }
  return compiler.compile(node.inputs[index], untouched);
}

}  // namespace sluice::execution
