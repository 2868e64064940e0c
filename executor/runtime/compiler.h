#pragma once

#include <unordered_map>

#include "algebra/traversal.h"
#include "executor/runtime/flow.h"

namespace sluice::execution {

// Turns a physical plan into stages: column ids become positions, and expressions evaluators.
struct Compiler {
  // `printed` are the output columns that reach the client untouched and that nothing else reads.
  Stage compile(const Step& step, const ColumnSet& printed = {});

  std::unordered_map<std::uint32_t, std::vector<Column>> shared_layouts;  // of each With and Recursion so far
  std::unordered_map<std::uint32_t, double> most_keys;                    // that any scan so far takes from a feed
  Expr scan_filter;  // from a Filter to the local scan right below it
};

// What an operator is compiled from, besides its own description.
struct Site {
  Compiler& compiler;
  const PhysicalNode& node;
  const ColumnSet& printed;

  const std::vector<Column>& input_layout(std::size_t index = 0) const { return node.inputs[index]->output; }
  Stage input(std::size_t index = 0) const { return compiler.compile(node.inputs[index]); }
  // For an operator that hands on its input's columns, and itself looks only at those in `read`.
  Stage input_passed_on(const ColumnSet& read, std::size_t index = 0) const;
};

FlowFactory compile_operator(const SourceScan& scan, const Site& site);
FlowFactory compile_operator(const Scan& scan, const Site& site);
FlowFactory compile_operator(const Values& values, const Site& site);
FlowFactory compile_operator(const Filter& filter, const Site& site);
FlowFactory compile_operator(const Project& project, const Site& site);
FlowFactory compile_operator(const JoinStep& join, const Site& site);
FlowFactory compile_operator(const Aggregate& aggregate, const Site& site);
FlowFactory compile_operator(const Window& window, const Site& site);
FlowFactory compile_operator(const Sort& sort, const Site& site);
FlowFactory compile_operator(const TopN& top, const Site& site);
FlowFactory compile_operator(const Limit& limit, const Site& site);
FlowFactory compile_operator(const DistinctOn& distinct, const Site& site);
FlowFactory compile_operator(const SetOp& set_op, const Site& site);
FlowFactory compile_operator(const Expand& expand, const Site& site);
FlowFactory compile_operator(const With& with, const Site& site);
FlowFactory compile_operator(const SharedScan& scan, const Site& site);
FlowFactory compile_operator(const Recursion& recursion, const Site& site);

}  // namespace sluice::execution
