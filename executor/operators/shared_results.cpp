// With, Recursion, and the SharedScans that read their rows.

#include <algorithm>
#include <mutex>
#include <utility>

#include "executor/join/steady_inputs.h"
#include "executor/rows/batch_log.h"
#include "executor/rows/key_table.h"
#include "executor/rows/ordered_reader.h"
#include "executor/rows/projection.h"
#include "executor/runtime/compiler.h"

namespace sluice::execution {
namespace {

// Rows that any number of readers go through, each at its own pace. Thread-safe.
class SharedRows : public Published {
 public:
  using Published::Published;
  virtual void announce_reader() {}
  virtual std::optional<Batch> batch_at(std::size_t index) = 0;
};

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

// Runs a With's definition only as far as its foremost reader has come.
class Definition final : public SharedRows {
 public:
  Definition(std::uint32_t handle, const Stage& stage, const Context& context)
      : SharedRows(handle), stage_(stage), branch_(context), permit_(*context.run), log_(context) {}

  void stop() { branch_.stop(); }

  void announce_reader() override {
    std::call_once(opened_, [&] {
      flow_ = stage_.open_single_lane(branch_.context());
      permit_.release();
    });
  }

  std::optional<Batch> batch_at(std::size_t index) override {
    if (std::optional<Batch> batch = logged(index)) return batch;
    const std::lock_guard producing(producer_mutex_);
    if (std::optional<Batch> batch = logged(index)) return batch;
    if (failure_) std::rethrow_exception(failure_);
    try {
      return produce();
    } catch (...) {
      failure_ = std::current_exception();
      throw;
    }
  }

 private:
  std::optional<Batch> logged(std::size_t index) {
    const std::lock_guard lock(log_mutex_);
    if (index >= log_.size()) return std::nullopt;
    return log_.at(index);
  }

  std::optional<Batch> produce() {
    if (!std::exchange(prepared_, true)) flow_->prepare();
    std::optional<Batch> batch = flow_->next(0);
    const std::lock_guard lock(log_mutex_);
    if (batch) log_.append(*batch);
    return batch;
  }

  const Stage& stage_;
  Branch branch_;
  QueryPermit permit_;
  std::once_flag opened_;
  std::mutex producer_mutex_;
  FlowPtr flow_;
  bool prepared_ = false;
  std::exception_ptr failure_;
  std::mutex log_mutex_;
  BatchLog log_;
};

struct WithSpec {
  std::uint32_t handle;
  Stage definition;
  Stage body;
};

class WithFlow final : public Flow {
 public:
  WithFlow(const WithSpec& spec, const Context& context)
      : definition_(spec.handle, spec.definition, context), body_(spec.body.open(context.publishing(definition_))) {}
  ~WithFlow() override { definition_.stop(); }

  std::size_t prepare() override { return body_->prepare(); }
  std::optional<Batch> next(std::size_t lane) override { return body_->next(lane); }

 private:
  Definition definition_;
  FlowPtr body_;
};

// The rows that one run of a Recursion's step, or of a body that runs on blocks, reads.
class Round final : public SharedRows {
 public:
  Round(std::uint32_t handle, const Context& context) : SharedRows(handle), log(context) {}
  std::optional<Batch> batch_at(std::size_t index) override {
    if (index >= log.size()) return std::nullopt;
    return log.at(index);
  }

  BatchLog log;
};

struct BlockwiseSpec {
  WithSpec with;
  const With::Blocks& blocks;
  RowOrder ties;
};

// Runs the body on ever larger blocks of the definition, until it has given the rows that are wanted.
class BlockwiseFlow final : public Flow {
 public:
  BlockwiseFlow(const BlockwiseSpec& spec, const Context& context)
      : spec_(spec),
        context_(context),
        permit_(*context.run),
        definition_(spec.with.definition.open_single_lane(context)),
        reader_([this] { return definition_->next(0); }, spec.ties),
        block_(spec.with.handle, context),
        block_rows_(std::max<std::uint64_t>(spec.blocks.first_rows, 1)) {}

  std::size_t prepare() override { return definition_->prepare(); }

  std::optional<Batch> next(std::size_t /*lane*/) override {
    if (std::optional<Batch> batch = body_ ? body_->next(0) : std::nullopt) {
      rows_given_ += batch->rows;
      return batch;
    }
    body_.reset();
    if (rows_given_ >= spec_.blocks.wanted_rows || !read_block()) return std::nullopt;
    body_ = spec_.with.body.open_single_lane(context_.publishing(block_));
    body_->prepare();
    return Batch();
  }

 private:
  bool read_block() {
    constexpr std::uint64_t kGrowth = 4;
    constexpr std::uint64_t kLargestBlock = 100000;
    block_.log = BatchLog(context_);
    Batch last;
    for (std::uint64_t rows = 0; rows < block_rows_; rows += last.rows) {
      std::optional<Batch> batch = reader_.next(block_rows_ - rows);
      if (!batch) break;
      last = std::move(*batch);
      block_.log.append(last);
    }
    if (last.rows == 0) return false;
    while (std::optional<Batch> tied = spec_.ties.empty() ? std::nullopt : reader_.next_tied_with(last)) {
      block_.log.append(std::move(*tied));
    }
    block_rows_ = std::max(block_rows_, std::min(block_rows_ * kGrowth, kLargestBlock));
    return true;
  }

  const BlockwiseSpec& spec_;
  Context context_;
  QueryPermit permit_;
  FlowPtr definition_;
  OrderedReader reader_;
  Round block_;
  std::uint64_t block_rows_;
  std::uint64_t rows_given_ = 0;
  FlowPtr body_;
};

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
        last_round_(spec.handle, context),
        this_round_(context),
        running_(&spec.seed),
        flow_(spec.seed.stage.open_single_lane(context)) {}

  std::size_t prepare() override { return flow_->prepare(); }

  std::optional<Batch> next(std::size_t /*lane*/) override {
    std::optional<Batch> batch = flow_->next(0);
    if (!batch) return start_round() ? std::optional(Batch()) : std::nullopt;
    Batch rows = running_->projection.apply(*batch, context_.bindings());
    if (spec_.distinct) rows = keep_rows(rows, seen_.insert_new(HashedKeys(rows)));
    if (rows.rows != 0) this_round_.append(rows);
    return rows;
  }

 private:
  bool start_round() {
    if (this_round_.size() == 0) return false;
    flow_.reset();
    last_round_.log = std::exchange(this_round_, BatchLog(context_));
    running_ = &spec_.step;
    flow_ = running_->stage.open_single_lane(context_.publishing(steady_inputs_).publishing(last_round_));
    flow_->prepare();
    return true;
  }

  const RecursionSpec& spec_;
  Context context_;
  QueryPermit permit_;
  KeyTable seen_;
  Round last_round_;
  BatchLog this_round_;
  SteadyInputs steady_inputs_{context_};
  const RecursionSpec::Input* running_;
  FlowPtr flow_;
};

}  // namespace

FlowFactory compile_operator(const SharedScan& scan, const Site& site) {
  const std::vector<Column>& layout = site.compiler.shared_layouts.at(scan.handle);
  return flow_factory<SharedScanFlow>(
      SharedScanSpec{scan.handle, Projection::of_columns(layout, scan.shared_columns, scan.columns)});
}

FlowFactory compile_operator(const With& with, const Site& site) {
  const Stage definition = site.input(0);
  site.compiler.shared_layouts[with.handle] = site.input_layout(0);
  if (!with.blocks) return flow_factory<WithFlow>(WithSpec{with.handle, definition, site.input_passed_on({}, 1)});
  return flow_factory<BlockwiseFlow>(BlockwiseSpec{
      {with.handle, definition, site.input(1)}, *with.blocks, ascending(with.blocks->ties, site.input_layout(0))});
}

FlowFactory compile_operator(const Recursion& recursion, const Site& site) {
  site.compiler.shared_layouts[recursion.handle] = recursion.columns;
  const auto input = [&](std::size_t index) -> RecursionSpec::Input {
    return {site.input(index),
            Projection::of_columns(site.input_layout(index), recursion.input_columns[index], recursion.columns)};
  };
  return flow_factory<RecursionFlow>(RecursionSpec{recursion.handle, recursion.distinct, input(0), input(1)});
}

}  // namespace sluice::execution
