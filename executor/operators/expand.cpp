#include <algorithm>
#include <utility>

#include "executor/rows/batches.h"
#include "executor/runtime/compiler.h"
#include "functions/function.h"

namespace sluice::execution {
namespace {

struct CallSpec {
  const Function* function;
  std::vector<Evaluator> arguments;
  std::vector<Type> results;
};

struct ExpandSpec {
  Stage input;
  std::vector<CallSpec> calls;
  bool with_ordinality;
};

// One set-returning function, and the rows that it has given and that are not yet handed on.
class Generator {
 public:
  explicit Generator(const CallSpec& spec) : spec_(spec) {
    for (const Type type : spec.results) outputs_.emplace_back(type);
  }

  void start_batch(const Batch& batch, const Bindings& bindings) {
    arguments_.clear();
    for (const Evaluator& argument : spec_.arguments) arguments_.push_back(argument.evaluate(batch, bindings));
    rows_ = batch.rows;
  }

  void start_row(std::size_t row) {
    produced_ = 0;
    state_.reset();
    has_more_ = spec_.function->has(SeesNulls) ||
                std::ranges::none_of(arguments_, [&](const Vector& argument) { return argument.is_null(row); });
  }

  void generate(std::size_t row, const EvalContext& context) {
    const std::size_t before = size();
    const KernelCall call{arguments_, rows_, spec_.results.front(), context, &state_};
    has_more_ = std::get<SetKernel>(spec_.function->body)(call, row, produced_, outputs_);
    produced_ += size() - before;
    if (!has_more_) state_.reset();
  }

  bool has_more() const { return has_more_; }
  std::size_t size() const { return outputs_.front().size(); }

  void pad_to(std::size_t rows) {
    for (VectorBuilder& output : outputs_) {
      while (output.size() < rows) output.append_null();
    }
  }

  void hand_on(std::size_t rows, std::vector<Vector>& columns) {
    for (VectorBuilder& output : outputs_) {
      const Vector all = output.finish();
      columns.push_back(all.slice(0, rows));
      if (rows < all.size()) output.append_all(all.slice(rows, all.size() - rows));
    }
  }

 private:
  const CallSpec& spec_;
  std::vector<Vector> arguments_;
  std::size_t rows_ = 0;
  std::vector<VectorBuilder> outputs_;
  std::uint64_t produced_ = 0;
  std::unique_ptr<SetState> state_;
  bool has_more_ = false;
};

class ExpandFlow final : public Flow {
 public:
  ExpandFlow(const ExpandSpec& spec, const Context& context)
      : spec_(spec),
        context_(context),
        input_(spec.input.open_single_lane(context)),
        generators_(spec.calls.begin(), spec.calls.end()) {}

  std::size_t prepare() override { return input_->prepare(); }

  std::optional<Batch> next(std::size_t /*lane*/) override {
    if (row_ == batch_.rows && !start_batch()) return std::nullopt;
    std::vector<RowIndex> origins;
    VectorBuilder ordinality(types::Int8);
    while (row_ < batch_.rows && origins.size() < context_.batch_rows()) {
      const std::size_t rows = generate_in_step(origins.size());
      while (spec_.with_ordinality && ordinality.size() < rows) ordinality.append_stored(Datum::of(++ordinal_));
      origins.resize(rows, static_cast<RowIndex>(row_));
      if (std::ranges::none_of(generators_, &Generator::has_more)) start_row(row_ + 1);
    }
    Batch result = batch_.gather(origins);
    for (Generator& generator : generators_) generator.hand_on(result.rows, result.columns);
    if (spec_.with_ordinality) result.columns.push_back(ordinality.finish());
    return result;
  }

 private:
  bool start_batch() {
    std::optional<Batch> batch = input_->next(0);
    if (!batch) return false;
    batch_ = std::move(*batch);
    for (Generator& generator : generators_) generator.start_batch(batch_, context_.bindings());
    start_row(0);
    return true;
  }

  void start_row(std::size_t row) {
    row_ = row;
    ordinal_ = 0;
    if (row == batch_.rows) return;
    for (Generator& generator : generators_) generator.start_row(row);
  }

  // All generators have `complete` rows. Returns how many they all have after one more step.
  std::size_t generate_in_step(std::size_t complete) {
    std::size_t longest = complete;
    std::optional<std::size_t> shortest_unfinished;
    for (Generator& generator : generators_) {
      if (generator.has_more() && generator.size() == complete) generator.generate(row_, context_.bindings().context);
      longest = std::max(longest, generator.size());
      if (generator.has_more()) shortest_unfinished = std::min(shortest_unfinished.value_or(longest), generator.size());
    }
    const std::size_t rows = shortest_unfinished.value_or(longest);
    for (Generator& generator : generators_) generator.pad_to(rows);
    return rows;
  }

  const ExpandSpec& spec_;
  Context context_;
  FlowPtr input_;
  std::vector<Generator> generators_;
  Batch batch_;
  std::size_t row_ = 0;
  std::int64_t ordinal_ = 0;
};

}  // namespace

FlowFactory compile_operator(const Expand& expand, const Site& site) {
  ExpandSpec spec{site.input(), {}, expand.ordinality.has_value()};
  for (const SetCall& call : expand.calls) {
    CallSpec& compiled = spec.calls.emplace_back(CallSpec{call.function, {}, types_of(call.results)});
    for (const Expr& argument : call.arguments) compiled.arguments.emplace_back(argument, site.input_layout());
  }
  return flow_factory<ExpandFlow>(std::move(spec));
}

}  // namespace sluice::execution
