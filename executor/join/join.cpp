// Reads a join's inputs until their sizes show which to hold and how, and then runs that strategy.

#include <algorithm>
#include <utility>

#include "executor/join/block_joins.h"
#include "executor/join/join_input.h"
#include "executor/join/matcher.h"
#include "executor/join/steady_inputs.h"
#include "executor/rows/sorter.h"

namespace sluice::execution {
namespace {

// Streams one input, in any number of lanes, past all rows of the other.
class InMemoryJoin final : public Flow {
 public:
  InMemoryJoin(HeldRows& held, Flow& streamed, bool in_sorted_runs, const Context& context)
      : held_(held), streamed_(streamed), in_sorted_runs_(in_sorted_runs), context_(context) {}

  std::size_t prepare() override {
    lanes_ = std::vector<Lane>(streamed_.prepare());
    streaming_lanes_ = lanes_.size();
    return lanes_.size();
  }

  std::optional<Batch> next(std::size_t index) override {
    Lane& lane = lanes_[index];
    while (!lane.ended_last) {
      if (std::optional<Batch> batch = lane.matcher ? lane.matcher->next() : std::nullopt) return batch;
      lane.matcher.reset();
      if (std::optional<Batch> batch = in_sorted_runs_ ? next_sorted_run(index) : streamed_.next(index)) {
        lane.matcher.emplace(held_, std::move(*batch), context_);
        continue;
      }
      if (--streaming_lanes_ != 0) return std::nullopt;
      lane.ended_last = true;
    }
    return held_.next_lone_rows();
  }

 private:
  struct Lane {
    std::optional<Matcher> matcher;
    bool ended_last = false;
  };

  std::optional<Batch> next_sorted_run(std::size_t lane) {
    constexpr std::size_t kBatchesPerRun = 32;
    constexpr std::size_t kMostBytes = std::size_t{8} << 20U;
    const std::size_t room = context_.memory_share(16 * lanes_.size(), kMostBytes);
    BatchBuilder builder;
    while (const std::optional<Batch> batch = streamed_.next(lane)) {
      builder.append(*batch);
      if (builder.rows() >= kBatchesPerRun * context_.batch_rows() || builder.footprint() >= room) break;
    }
    const Batch run = builder.finish();
    if (run.rows == 0) return std::nullopt;
    std::vector<RowIndex> rows = all_rows(run.rows);
    sort_rows(run, held_.spec().sides[opposite(held_.side())].keys, rows, *context_.cancellation);
    return run.gather(rows);
  }

  HeldRows& held_;
  Flow& streamed_;
  bool in_sorted_runs_;
  const Context& context_;
  std::vector<Lane> lanes_;
  std::atomic<std::size_t> streaming_lanes_ = 0;
};

class JoinFlow final : public Flow {
 public:
  JoinFlow(const JoinSpec& spec, const Context& context)
      : spec_(spec),
        context_(context),
        held_side_(spec.step.build_left ? Left : Right),
        steady_(SteadyInputs::of(spec, context)) {
    if (steady_ != nullptr) held_side_ = steady_->side;
    Context with_feeds = context;
    for (const FeedSpec& feed : spec.feeds) with_feeds = with_feeds.publishing(feeds_.emplace_back(feed).collector);
    if (steady_ == nullptr || !steady_->rows) inputs_[held_side_].emplace(spec.sides[held_side_], context, &feeds_);
    inputs_[streamed_side()].emplace(spec.sides[streamed_side()], with_feeds, nullptr);
  }

  ~JoinFlow() override { stop_reading_ahead(); }

  std::size_t prepare() override {
    if (steady_ != nullptr) strategy_ = across_rounds();
    if (!strategy_) strategy_ = steady_ == nullptr && arrive_in_order() ? merge() : choose_by_size();
    context_.record_strategy(std::move(description_));
    return strategy_->prepare();
  }

  std::optional<Batch> next(std::size_t lane) override { return strategy_->next(lane); }

 private:
  Side streamed_side() const { return opposite(held_side_); }
  JoinInput& held() { return *inputs_[held_side_]; }
  JoinInput& streamed() { return *inputs_[streamed_side()]; }
  bool is_sort_join() const { return spec_.step.method == JoinMethod::Sort && !spec_.step.keys.empty(); }

  bool may_swap() const { return spec_.step.distribution != JoinStep::Distribution::Replicated; }

  bool arrive_in_order() {
    return is_sort_join() && spec_.step.inputs_ordered && feeds_.empty() && held().prepare() == 1 &&
           streamed().prepare() == 1;
  }

  FlowPtr merge() {
    description_ = "merge of ordered inputs";
    const auto source = [this](Side side) { return [this, side] { return inputs_[side]->next(0); }; };
    return open_merge_join(spec_, held_side_, {source(Left), source(Right)}, context_);
  }

  // Null when the steady input does not fit in memory.
  FlowPtr across_rounds() {
    if (!steady_->rows) {
      held().read_ahead([this] { return !context_.must_spill(held().bytes_to_hold()); });
      steady_->too_large = !held().read_to_end();
      if (steady_->too_large) return nullptr;
      context_.record_memory(held().bytes_to_hold());
      steady_->rows.emplace(spec_, held_side_, held().take_rows_read_ahead(), steady_->context);
    }
    description_ = fmt::format("{} {}, kept across rounds", name_of_index(), held_side_ == Left ? "left" : "right");
    return std::make_unique<InMemoryJoin>(*steady_->rows, streamed(), false, context_);
  }

  FlowPtr choose_by_size() {
    read_inputs();
    if (streamed_is_smaller()) {
      reader_.reset();
      held_side_ = streamed_side();
      swapped_ = true;
    }
    if (held().read_to_end()) return in_memory();
    return is_sort_join() ? sort_and_merge() : partition();
  }

  bool has_room_to_read_ahead(const JoinInput& input) const {
    constexpr std::size_t kMostBytes = std::size_t{128} << 20U;
    const std::size_t bytes = input.bytes_to_hold();
    return bytes < std::min(context_.run->request().memory.ceiling() / 8, kMostBytes) && !context_.must_spill(bytes);
  }

  bool streamed_is_smaller() {
    constexpr std::size_t kRowsThatMatter = 1000;
    return may_swap() && streamed().read_to_end() && held().bytes_to_hold() > 2 * streamed().bytes_to_hold() &&
           (held().rows_read_ahead() > kRowsThatMatter || streamed().rows_read_ahead() == 0);
  }

  // Reads the input that is to be held until it ends, fills memory or outgrows the other.
  void read_inputs() {
    const auto worth_holding = [this] {
      return !context_.must_spill(held().bytes_to_hold()) && !streamed_is_smaller();
    };
    if (context_.run->uses_threads() && spec_.sides[streamed_side()].stage.heavy) {
      read_streamed_input_meanwhile();
    } else if (feeds_.empty() && may_swap()) {
      constexpr double kFewRows = 8192;
      const double surprise = std::max(kFewRows, 4 * spec_.sides[held_side_].stage.node->rows);
      held().read_ahead([&] { return static_cast<double>(held().rows_read_ahead()) < surprise && worth_holding(); });
      if (held().read_to_end()) return;
      streamed().read_ahead([this] {
        return 2 * streamed().bytes_to_hold() < held().bytes_to_hold() && has_room_to_read_ahead(streamed());
      });
    }
    held().read_ahead(worth_holding);
  }

  void read_streamed_input_meanwhile() {
    JoinInput& input = streamed();
    reader_.emplace(input.context(), [this, &input] {
      input.read_ahead([&] { return !ready_to_stream_ && has_room_to_read_ahead(input); });
    });
  }

  void take_over_streamed_input() {
    ready_to_stream_ = true;
    reader_.reset();
    context_.check_cancellation();
  }

  void stop_reading_ahead() {
    if (reader_) streamed().stop();
    reader_.reset();
  }

  FlowPtr in_memory() {
    if (held().rows_read_ahead() == 0 && !spec_.gives_unmatched_rows(streamed_side())) {
      stop_reading_ahead();
      inputs_[streamed_side()].reset();
      description_ = held_side_ == Left ? "left input empty" : "right input empty";
      return empty_flow();
    }
    context_.record_memory(held().bytes_to_hold());
    held_rows_.emplace(spec_, held_side_, held().take_rows_read_ahead(), context_);
    take_over_streamed_input();
    // A search in a few batches of rows stays in the processor's cache. In more, it pays to search in order.
    constexpr std::size_t kBatchesInCache = 8;
    const bool in_sorted_runs = is_sort_join() && held_rows_->rows().rows > kBatchesInCache * context_.batch_rows();
    description_ = in_sorted_runs ? "sorted runs merged against" : name_of_index();
    description_ += held_side_ == Left ? " left" : " right";
    description_ += held_rows_->partitions().describe(context_);
    if (swapped_) description_ += ", swapped";
    return std::make_unique<InMemoryJoin>(*held_rows_, streamed(), in_sorted_runs, context_);
  }

  const char* name_of_index() const {
    if (is_sort_join()) return "sorted index on";
    if (!spec_.step.keys.empty() || spec_.sides[Left].mark_key) return "hash on";
    return spec_.inequalities.empty() ? "loop over" : "range index on";
  }

  // The held input goes first in both of these, since the other may be waiting for its keys.
  FlowPtr partition() {
    PartitionedJoinBuilder builder(spec_, held_side_, held().batches_read_ahead(), context_);
    builder.add_input(held_side_, held());
    take_over_streamed_input();
    builder.add_input(streamed_side(), streamed());
    description_ =
        spec_.step.keys.empty() ? "blocks from disk" : "hash on disk" + builder.partitions().describe(context_);
    return builder.finish();
  }

  FlowPtr sort_and_merge() {
    std::array<BatchSource, 2> sources;
    for (const Side side : {held_side_, streamed_side()}) {
      if (side != held_side_) take_over_streamed_input();
      auto sorter = std::make_shared<Sorter>(context_, spec_.sides[side].keys);
      drain_serially(context_, *inputs_[side], [&](Batch batch) { sorter->add(std::move(batch)); });
      sorter->spill();
      sources[side] = [sorter] { return sorter->next(); };
    }
    description_ = "both sorted and merged";
    return open_merge_join(spec_, held_side_, std::move(sources), context_);
  }

  const JoinSpec& spec_;
  Context context_;
  Side held_side_;
  SteadyInputs::Input* steady_;
  bool swapped_ = false;
  std::string description_;
  std::list<JoinInput::Feed> feeds_;
  std::array<std::optional<JoinInput>, 2> inputs_;
  std::atomic<bool> ready_to_stream_ = false;
  std::optional<Task> reader_;  // reads the streamed input ahead
  std::optional<HeldRows> held_rows_;
  FlowPtr strategy_;
};

}  // namespace

FlowPtr open_join(const JoinSpec& spec, const Context& context) { return std::make_unique<JoinFlow>(spec, context); }

}  // namespace sluice::execution
