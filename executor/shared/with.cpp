#include <algorithm>
#include <mutex>
#include <utility>

#include "executor/rows/ordered_reader.h"
#include "executor/runtime/compiler.h"
#include "executor/shared/shared_rows.h"

namespace sluice::execution {
namespace {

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
    block_.log.clear();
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

}  // namespace

FlowFactory compile_operator(const With& with, const Site& site) {
  const Stage definition = site.input(0);
  site.compiler.shared_layouts[with.handle] = site.input_layout(0);
  if (!with.blocks) return flow_factory<WithFlow>(WithSpec{with.handle, definition, site.input_passed_on({}, 1)});
  return flow_factory<BlockwiseFlow>(BlockwiseSpec{
      {with.handle, definition, site.input(1)}, *with.blocks, ascending(with.blocks->ties, site.input_layout(0))});
}

}  // namespace sluice::execution
