#include <utility>

#include "executor/rows/sorter.h"
#include "executor/runtime/compiler.h"

namespace sluice::execution {
namespace {

struct SortSpec {
  Stage input;
  RowOrder order;
  std::uint64_t wanted;
};

class SortFlow final : public Flow {
 public:
  SortFlow(const SortSpec& spec, const Context& context)
      : spec_(spec), context_(context), input_(spec.input.open(context)), sorter_(context, spec.order, spec.wanted) {}

  std::size_t prepare() override {
    drain_serially(context_, *input_, [&](Batch batch) { sorter_.add(std::move(batch)); });
    const char* in_memory = spec_.wanted == Sorter::kAll ? "in memory" : "top-N";
    context_.record_strategy(sorter_.spilled() ? "external merge" : in_memory);
    return 1;
  }
  std::optional<Batch> next(std::size_t /*lane*/) override { return sorter_.next(); }

 private:
  const SortSpec& spec_;
  Context context_;
  FlowPtr input_;
  Sorter sorter_;
};

FlowFactory compile_sort(std::span<const SortKey> keys, std::uint64_t wanted, const Site& site) {
  return flow_factory<SortFlow>(
      SortSpec{site.input_passed_on(ids_of_keys(keys)), order_by(keys, site.input_layout()), wanted});
}

}  // namespace

FlowFactory compile_operator(const Sort& sort, const Site& site) { return compile_sort(sort.keys, Sorter::kAll, site); }

FlowFactory compile_operator(const TopN& top, const Site& site) {
  if (top.count == 0) return [](const Context& /*context*/) { return empty_flow(); };
  return compile_sort(top.keys, top.count, site);
}

}  // namespace sluice::execution
