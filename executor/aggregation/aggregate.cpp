#include "executor/aggregation/aggregate.h"

#include <algorithm>
#include <mutex>
#include <shared_mutex>
#include <utility>

#include "executor/runtime/compiler.h"
#include "executor/runtime/task.h"

namespace sluice::execution {
namespace {

// With more groups than this, merging the lanes' tables would cost what having them saved.
constexpr std::size_t kMostGroupsPerLane = 100000;

// Each lane starts with a table of its own. They are united at the end, or as soon as one grows large, and from then
// on the lanes take turns. Only the united table may overflow to disk, so a group is never both in memory and there.
class AggregateFlow final : public Flow {
 public:
  AggregateFlow(const AggregateSpec& spec, FlowPtr input, const Context& context)
      : spec_(spec), context_(context), input_(std::move(input)) {}

  std::size_t prepare() override {
    lanes_ = input_->prepare();
    table_.emplace(spec_, context_);
    add_groups_of_empty_sets();
    if (lanes_ > 1 && std::ranges::all_of(spec_.calls, &AggregateCallSpec::can_be_merged)) {
      for (std::size_t lane = 0; lane < lanes_; ++lane) lane_tables_.emplace_back(spec_, context_);
    }
    drain(context_, *input_, lanes_, [&](std::size_t lane, const Batch& batch) { consume(lane, batch); });
    unite();
    end_input();
    return 1;
  }

  std::optional<Batch> next(std::size_t /*lane*/) override {
    if (given_ == table_->groups() && !group_overflowed_rows()) return std::nullopt;
    const std::size_t count = std::min(context_.batch_rows(), table_->groups() - given_);
    return table_->results(std::exchange(given_, given_ + count), count);
  }

 private:
  struct Overflow {
    SpillFile rows;
    unsigned depth;
  };

  // The keys outside the set are NULL, and the set's index is one more key.
  Batch keys_of_set(std::size_t set, const Batch& keys) const {
    Batch masked{{}, keys.rows};
    for (std::size_t key = 0; key < spec_.keys.types().size(); ++key) {
      const bool in_set = std::ranges::count(spec_.grouping_sets[set], static_cast<int>(key)) != 0;
      masked.columns.push_back(in_set ? keys.columns[key] : null_vector(spec_.key_types[key], keys.rows));
    }
    std::fill_n(masked.columns.emplace_back(types::Int4, keys.rows).values<std::int64_t>(), keys.rows, set);
    return masked;
  }

  void add_groups_of_empty_sets() {
    for (std::size_t set = 0; set < spec_.grouping_sets.size(); ++set) {
      if (spec_.grouping_sets[set].empty()) table_->add_empty_group(HashedKeys(keys_of_set(set, {{}, 1})));
    }
  }

  void consume(std::size_t lane, const Batch& batch) {
    Batch keys = spec_.keys.apply(batch, context_.bindings());
    if (spec_.grouping_sets.empty()) return add(lane, batch, HashedKeys(std::move(keys)));
    for (std::size_t set = 0; set < spec_.grouping_sets.size(); ++set) {
      add(lane, batch, HashedKeys(keys_of_set(set, keys)));
    }
  }

  void add(std::size_t lane, const Batch& batch, const HashedKeys& keys) {
    if (lanes_ == 1) return add_to_united(batch, keys);
    if (const std::shared_lock lock(mutex_); !lane_tables_.empty()) {
      GroupTable& own = lane_tables_[lane];
      if (own.groups() < kMostGroupsPerLane && !own.fills_memory()) return own.add(batch, keys);
    }
    const std::unique_lock lock(mutex_);
    take_turn(context_, [&] { add_to_united(batch, keys); });
  }

  void add_to_united(const Batch& batch, const HashedKeys& keys) {
    unite();
    table_->add(batch, keys);
    table_->close_if_full();
  }

  void unite() {
    for (; !lane_tables_.empty(); lane_tables_.pop_back()) table_->absorb(lane_tables_.back());
  }

  void end_input() {
    for (SpillFile& rows : table_->end_input()) {
      if (rows.rows() != 0) overflows_.push_back({std::move(rows), table_->depth() + 1});
    }
    given_ = 0;
  }

  bool group_overflowed_rows() {
    if (overflows_.empty()) return false;
    Overflow overflow = std::move(overflows_.back());
    overflows_.pop_back();
    table_.emplace(spec_, context_, overflow.depth);
    while (std::optional<Batch> batch = overflow.rows.read_next()) {
      context_.check_cancellation();
      table_->add_overflowed(std::move(*batch));
      table_->close_if_full();
    }
    end_input();
    return true;
  }

  const AggregateSpec& spec_;
  Context context_;
  FlowPtr input_;
  std::size_t lanes_ = 1;
  std::shared_mutex mutex_;  // shared while a lane uses its own table
  std::vector<GroupTable> lane_tables_;
  std::optional<GroupTable> table_;
  std::vector<Overflow> overflows_;
  std::size_t given_ = 0;
};

}  // namespace

FlowPtr open_aggregate(const AggregateSpec& spec, FlowPtr input, const Context& context) {
  return std::make_unique<AggregateFlow>(spec, std::move(input), context);
}

FlowFactory compile_operator(const Aggregate& aggregate, const Site& site) {
  return [input = site.input(), spec = AggregateSpec(aggregate, site.input_layout())](const Context& context) {
    return open_aggregate(spec, input.open(context), context);
  };
}

}  // namespace sluice::execution
