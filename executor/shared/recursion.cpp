#include <array>
#include <utility>

#include "executor/join/steady_inputs.h"
#include "executor/rows/key_table.h"
#include "executor/rows/projection.h"
#include "executor/runtime/compiler.h"
#include "executor/shared/shared_rows.h"

namespace sluice::execution {
namespace {

struct RecursionSpec {
  struct Input {
    Stage stage;
    Projection projection;
  };
  std::uint32_t handle;
  bool distinct;
  Input seed;
  Input step;
};

// Hands on each batch as it is made, so that a Limit above can end a recursion that would not end by itself.
class RecursionFlow final : public Flow {
 public:
  RecursionFlow(const RecursionSpec& spec, const Context& context)
      : spec_(spec),
        context_(context),
        permit_(*context.run),
        seen_(spec.seed.projection.types()),
        rounds_{Round(spec.handle, context), Round(spec.handle, context)},
        running_(&spec.seed),
        flow_(spec.seed.stage.open_single_lane(context)) {}

  std::size_t prepare() override { return flow_->prepare(); }

  std::optional<Batch> next(std::size_t /*lane*/) override {
    std::optional<Batch> batch = flow_->next(0);
    if (!batch) return start_round() ? std::optional(Batch()) : std::nullopt;
    Batch rows = running_->projection.apply(*batch, context_.bindings());
    if (spec_.distinct) rows = keep_rows(rows, seen_.insert_new(HashedKeys(rows)));
    if (rows.rows != 0) this_round_->log.append(rows);
    return rows;
  }

 private:
  bool start_round() {
    if (this_round_->log.size() == 0) return false;
    flow_.reset();
    std::swap(last_round_, this_round_);
    this_round_->log.clear();
    running_ = &spec_.step;
    flow_ = running_->stage.open_single_lane(context_.publishing(steady_inputs_).publishing(*last_round_));
    flow_->prepare();
    return true;
  }

  const RecursionSpec& spec_;
  Context context_;
  QueryPermit permit_;
  KeyTable seen_;
  std::array<Round, 2> rounds_;
  Round* last_round_ = &rounds_.front();
  Round* this_round_ = &rounds_.back();
  SteadyInputs steady_inputs_{context_};
  const RecursionSpec::Input* running_;
  FlowPtr flow_;
};

}  // namespace

FlowFactory compile_operator(const Recursion& recursion, const Site& site) {
  site.compiler.shared_layouts[recursion.handle] = recursion.columns;
  const auto input = [&](std::size_t index) -> RecursionSpec::Input {
    return {site.input(index),
            Projection::of_columns(site.input_layout(index), recursion.input_columns[index], recursion.columns)};
  };
  return flow_factory<RecursionFlow>(RecursionSpec{recursion.handle, recursion.distinct, input(0), input(1)});
}

}  // namespace sluice::execution
