#include <algorithm>
#include <utility>

#include "executor/rows/ordered_reader.h"
#include "executor/rows/sorter.h"
#include "executor/runtime/compiler.h"
#include "executor/window/frame_aggregates.h"
#include "executor/window/frames.h"

namespace sluice::execution {
namespace {

struct WindowSpec {
  const Window& window;
  Stage input;
  RowOrder keys;  // those of the partition, then those of the order
  std::vector<CallInput> calls;

  std::span<const OrderKey> partition_keys() const { return std::span(keys).first(window.partition.size()); }
  std::span<const OrderKey> order_keys() const { return std::span(keys).subspan(window.partition.size()); }
};

// Sorts its input, on disk if need be, and then works on a few whole partitions at a time. Calls that only
// number rows need no whole partitions, so for them one may be larger than memory.
class WindowFlow final : public Flow {
 public:
  WindowFlow(const WindowSpec& spec, const Context& context)
      : spec_(spec),
        context_(context),
        input_(spec.input.open(context)),
        sorter_(context, spec.keys),
        sorted_([this] { return sorter_.next(); }, spec.partition_keys()),
        only_numbers_rows_(
            std::ranges::all_of(spec.calls, [](const CallInput& call) { return numbers_rows(call.function()); })) {}

  std::size_t prepare() override {
    for (const WindowCall& call : spec_.window.calls) frame_finders_.emplace_back(call.frame, context_);
    drain_serially(context_, *input_, [&](Batch batch) { sorter_.add(std::move(batch)); });
    return 1;
  }

  std::optional<Batch> next(std::size_t /*lane*/) override {
    std::optional<Batch> first = sorted_.next();
    if (!first) return std::nullopt;
    if (only_numbers_rows_) return numbered(std::move(*first));
    const WindowBlock block(sorted_.completed(std::move(*first)), spec_.partition_keys(), spec_.order_keys());
    Batch result = block.rows;
    for (std::size_t call = 0; call < spec_.calls.size(); ++call) {
      result.columns.push_back(compute(spec_.calls[call], block, frame_finders_[call].frames_of(block).span()));
    }
    return result;
  }

 private:
  Batch numbered(Batch rows) {
    const WindowBlock block(std::move(rows), spec_.partition_keys(), spec_.order_keys());
    const auto continues = [&](std::span<const OrderKey> keys) {
      return last_row_.rows != 0 && compare_rows(keys, last_row_, 0, block.rows, 0) == 0;
    };
    if (!continues(spec_.partition_keys())) earlier_rows_ = 0;
    Batch result = block.rows;
    for (const CallInput& call : spec_.calls) {
      EarlierRows earlier{earlier_rows_, continues(spec_.keys)};
      if (earlier_rows_ != 0) earlier.last_result = last_row_.columns[result.columns.size()].get<std::int64_t>(0);
      result.columns.push_back(std::get<WindowKernel>(call.function().body)(
          {result.rows, {}, call.result_type(), block.partitions.span(), block.peers.span(), {}, earlier}));
    }
    const RowRange last_partition = block.partitions[result.rows - 1];
    earlier_rows_ = (last_partition.begin == 0 ? earlier_rows_ : 0) + last_partition.size();
    last_row_ = result.slice(result.rows - 1, 1);
    return result;
  }

  Vector compute(const CallInput& call, const WindowBlock& block, std::span<const FramePieces> frames) const {
    context_.check_cancellation();
    const auto* kernel = std::get_if<WindowKernel>(&call.function().body);
    if (kernel == nullptr) return aggregate_frames(call, block.rows, frames, context_);
    const std::vector<Vector> arguments = call.arguments(block.rows, std::nullopt, context_.bindings());
    return (*kernel)(
               {block.rows.rows, arguments, call.result_type(), block.partitions.span(), block.peers.span(), frames})
        .retyped(call.result_type());
  }

  const WindowSpec& spec_;
  Context context_;
  FlowPtr input_;
  Sorter sorter_;
  OrderedReader sorted_;
  bool only_numbers_rows_;
  std::vector<FrameFinder> frame_finders_;
  Batch last_row_;                 // with its results
  std::int64_t earlier_rows_ = 0;  // in its partition
};

}  // namespace

FlowFactory compile_operator(const Window& window, const Site& site) {
  const std::vector<Column>& layout = site.input_layout();
  WindowSpec spec{window, site.input(), ascending(window.partition, layout), {}};
  for (const OrderKey& key : order_by(window.order, layout)) spec.keys.push_back(key);
  for (const WindowCall& call : window.calls) {
    spec.calls.emplace_back(*call.function, call.arguments, call.filter, call.result.type, layout);
  }
  return flow_factory<WindowFlow>(std::move(spec));
}

}  // namespace sluice::execution
