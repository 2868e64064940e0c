#include "executor/rows/projection.h"
#include "executor/runtime/compiler.h"
#include "executor/shared/shared_rows.h"

namespace sluice::execution {
namespace {

struct SharedScanSpec {
  std::uint32_t handle;
  Projection projection;
};

class SharedScanFlow final : public Flow {
 public:
  SharedScanFlow(const SharedScanSpec& spec, const Context& context)
      : spec_(spec), bindings_(context.bindings()), rows_(*context.find<SharedRows>(spec.handle)) {
    rows_.announce_reader();
  }

  std::size_t prepare() override { return 1; }
  std::optional<Batch> next(std::size_t /*lane*/) override {
    const std::optional<Batch> batch = rows_.batch_at(index_++);
    if (!batch) return std::nullopt;
    return spec_.projection.apply(*batch, bindings_);
  }

 private:
  const SharedScanSpec& spec_;
  Bindings bindings_;
  SharedRows& rows_;
  std::size_t index_ = 0;
};

}  // namespace

FlowFactory compile_operator(const SharedScan& scan, const Site& site) {
  const std::vector<Column>& layout = site.compiler.shared_layouts.at(scan.handle);
  return flow_factory<SharedScanFlow>(
      SharedScanSpec{scan.handle, Projection::of_columns(layout, scan.shared_columns, scan.columns)});
}

}  // namespace sluice::execution
