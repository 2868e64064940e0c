#include <utility>

#include "executor/rows/key_table.h"
#include "executor/rows/row_order.h"
#include "executor/runtime/compiler.h"

namespace sluice::execution {
namespace {

struct DistinctOnSpec {
  Stage input;
  Positions keys;
  std::vector<Type> key_types;
  std::optional<RowOrder> adjacent;  // when rows with equal keys arrive together
};

class DistinctOnFlow final : public Flow {
 public:
  DistinctOnFlow(const DistinctOnSpec& spec, const Context& context)
      : spec_(spec), input_(spec.input.open_single_lane(context)), seen_(spec.key_types) {
    if (spec.adjacent) repeats_.emplace(*spec.adjacent);
  }

  std::size_t prepare() override { return input_->prepare(); }
  std::optional<Batch> next(std::size_t /*lane*/) override {
    const std::optional<Batch> batch = input_->next(0);
    if (!batch) return std::nullopt;
    if (repeats_) return repeats_->apply(*batch);
    return keep_rows(*batch, seen_.insert_new(HashedKeys(pick_columns(*batch, spec_.keys))));
  }

 private:
  const DistinctOnSpec& spec_;
  FlowPtr input_;
  KeyTable seen_;
  std::optional<RepeatFilter> repeats_;
};

bool is_sorted_first_by(const PhysicalNode& node, const ColumnSet& columns) {
  const auto* sort = node.as<Sort>();
  if (sort == nullptr || sort->keys.size() < columns.size()) return false;
  return ids_of_keys(std::span(sort->keys).first(columns.size())) == columns;
}

}  // namespace

FlowFactory compile_operator(const DistinctOn& distinct, const Site& site) {
  const ColumnSet keys = ids_of(distinct.keys);
  DistinctOnSpec spec{site.input_passed_on(keys), positions_of(distinct.keys, site.input_layout()),
                      types_of(distinct.keys), std::nullopt};
  if (is_sorted_first_by(*site.node.inputs[0], keys)) spec.adjacent = ascending(distinct.keys, site.input_layout());
  return flow_factory<DistinctOnFlow>(std::move(spec));
}

}  // namespace sluice::execution
