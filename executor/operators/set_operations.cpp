// UNION ALL, and INTERSECT and EXCEPT as an aggregation that counts the rows of each input in their union.

#include <algorithm>
#include <atomic>
#include <utility>

#include "executor/aggregation/aggregate.h"
#include "executor/runtime/compiler.h"
#include "functions/registry.h"

namespace sluice::execution {
namespace {

struct UnionSpec {
  struct Input {
    Stage stage;
    Projection projection;
  };
  std::vector<Input> inputs;
};

// Each lane reads one whole input after another.
class UnionFlow final : public Flow {
 public:
  UnionFlow(const UnionSpec& spec, const Context& context) : spec_(spec), context_(context) {
    for (const UnionSpec::Input& input : spec.inputs) flows_.push_back(input.stage.open_single_lane(context));
  }

  std::size_t prepare() override {
    const std::size_t heavy = std::ranges::count_if(spec_.inputs, [](const auto& input) { return input.stage.heavy; });
    lanes_.resize(std::clamp<std::size_t>(heavy, 1, context_.run->degree()));
    return lanes_.size();
  }

  std::optional<Batch> next(std::size_t lane) override {
    std::optional<std::size_t>& input = lanes_[lane];
    if (!input) {
      input = inputs_taken_++;
      if (*input >= flows_.size()) return std::nullopt;
      flows_[*input]->prepare();
    }
    if (const std::optional<Batch> batch = flows_[*input]->next(0)) {
      return spec_.inputs[*input].projection.apply(*batch, context_.bindings());
    }
    input.reset();
    return Batch();
  }

 private:
  const UnionSpec& spec_;
  Context context_;
  std::vector<FlowPtr> flows_;
  std::vector<std::optional<std::size_t>> lanes_;  // the input that each is reading
  std::atomic<std::size_t> inputs_taken_ = 0;
};

struct CountingSpec {
  const SetOp& op;
  UnionSpec inputs;  // with one more column, which says whether the row is from the second
  AggregateSpec counts;
};

class CountingFlow final : public Flow {
 public:
  CountingFlow(const CountingSpec& spec, const Context& context)
      : op_(spec.op),
        batch_rows_(context.batch_rows()),
        counts_(open_aggregate(spec.counts, std::make_unique<UnionFlow>(spec.inputs, context), context)) {}

  std::size_t prepare() override { return counts_->prepare(); }

  std::optional<Batch> next(std::size_t /*lane*/) override {
    if (row_ == groups_.rows) {
      std::optional<Batch> batch = counts_->next(0);
      if (!batch) return std::nullopt;
      groups_ = std::move(*batch);
      row_ = 0;
    }
    std::vector<RowIndex> rows;
    while (row_ < groups_.rows && rows.size() < batch_rows_) {
      if (copies_given_ < copies_of(row_)) {
        rows.push_back(row_);
        ++copies_given_;
      } else {
        ++row_;
        copies_given_ = 0;
      }
    }
    return pick_columns(groups_, first_positions(op_.columns.size())).gather(rows);
  }

 private:
  std::int64_t copies_of(RowIndex row) const {
    const auto second = groups_.columns[op_.columns.size() + 1].get<std::int64_t>(row);
    std::int64_t first = groups_.columns[op_.columns.size()].get<std::int64_t>(row) - second;
    if (!op_.all) first = std::min<std::int64_t>(first, 1);
    return op_.kind == SetOpKind::Intersect ? std::min(first, second) : first - second;
  }

  const SetOp& op_;
  std::size_t batch_rows_;
  FlowPtr counts_;
  Batch groups_;
  RowIndex row_ = 0;
  std::int64_t copies_given_ = 0;
};

// Groups by all columns, and counts all rows and those of the second input.
AggregateSpec counts_of(const std::vector<Column>& columns) {
  const Column from_second{~ColumnId{0}, types::Bool};
  const AggregateCall count{{0, types::Int8}, find_function("count", {})};
  Aggregate aggregate{passed_on(columns), {count, count}};
  aggregate.calls.back().filter = column_ref(from_second);
  std::vector<Column> layout = columns;
  layout.push_back(from_second);
  return {aggregate, layout};
}

}  // namespace

FlowFactory compile_operator(const SetOp& set_op, const Site& site) {
  UnionSpec spec;
  for (std::size_t index = 0; index < site.node.inputs.size(); ++index) {
    spec.inputs.push_back({site.input(index), Projection::of_columns(site.input_layout(index),
                                                                     set_op.input_columns[index], set_op.columns)});
    if (set_op.kind != SetOpKind::Union) spec.inputs.back().projection.add(boolean(index != 0));
  }
  if (set_op.kind == SetOpKind::Union) return flow_factory<UnionFlow>(std::move(spec));
  return flow_factory<CountingFlow>(CountingSpec{set_op, std::move(spec), counts_of(set_op.columns)});
}

}  // namespace sluice::execution
