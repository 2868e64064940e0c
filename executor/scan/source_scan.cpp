#include <algorithm>
#include <mutex>
#include <utility>

#include "core/codec.h"
#include "executor/rows/batches.h"
#include "executor/runtime/compiler.h"
#include "executor/scan/query_series.h"

namespace sluice::execution {
namespace {

struct SourceScanSpec {
  const SourceScan& scan;
  const PhysicalNode& node;
  std::vector<Stage> shipped;
  Positions printed;
};

// Turns values into their text, or text that stands for values of `type` into those.
Vector in_other_form(const Vector& column, Type type, const EvalContext& session) {
  const bool is_text = column.type().is(TypeId::Unknown);
  VectorBuilder result(is_text ? type : types::Unknown, column.size());
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (column.is_null(row)) {
      result.append_null();
    } else if (is_text) {
      result.append(value_from_text(column.get<std::string_view>(row), type, session));
    } else {
      result.append(Value::text(to_text(column.value(row), session)));
    }
  }
  return result.finish();
}

class SourceScanFlow final : public Flow {
 public:
  SourceScanFlow(const SourceScanSpec& spec, const Context& context)
      : spec_(spec), context_(context), permit_(*context.run) {
    for (const Stage& input : spec.shipped) shipped_.push_back(input.open(context));
    if (shipped_.empty() && spec.scan.key_uses.empty() && context.run->reserve_early_query(*spec.scan.source)) start();
  }

  std::size_t prepare() override {
    if (!series_) start();
    lanes_.resize(std::min(series_->width(), context_.run->degree()));
    return lanes_.size();
  }

  std::optional<Batch> next(std::size_t index) override {
    Lane& lane = lanes_[index];
    while (lane.stream || take_stream(lane)) {
      std::optional<Batch> batch = read(*lane.stream);
      const std::uint64_t bytes = lane.stream->bytes_read();
      add(context_.counters->bytes, bytes - lane.bytes_counted);
      context_.run->count_source_bytes(bytes - std::exchange(lane.bytes_counted, bytes));
      if (batch) {
        const std::optional<RowsSeen>& limit = spec_.scan.replan_after;
        if (limit && static_cast<double>(rows_ += batch->rows) > limit->rows) context_.run->give_up_plan(*limit);
        if (several_queries_) keep_forms_alike(*batch);
        return batch;
      }
      lane = {};
      --running_;
    }
    return std::nullopt;
  }

 private:
  struct Lane {
    std::unique_ptr<RowStream> stream;
    std::uint64_t bytes_counted = 0;
  };

  // Timed in every run, so that a slow statement can be traced to its source afterwards.
  std::optional<Batch> read(RowStream& stream) const {
    const Stopwatch not_own_time(context_, nullptr);
    const Clock::time_point start = Clock::now();
    std::optional<Batch> batch = stream.next();
    add(context_.counters->wait_time, nanoseconds_since(start));
    return batch;
  }

  void start() {
    std::vector<Batch> shipped;
    for (std::size_t index = 0; index < shipped_.size(); ++index) {
      BatchBuilder rows;
      rows.append(empty_batch(types_of(spec_.node.inputs[index]->output)));
      drain_serially(context_, *shipped_[index], [&](const Batch& batch) { rows.append(batch); });
      shipped.push_back(rows.finish());
    }
    series_.emplace(spec_.scan, spec_.node.rows, std::move(shipped), context_);
    send_ready_queries();
    several_queries_ = running_ > 1 || !series_->ended();
  }

  void send_ready_queries() {
    while (running_ < series_->width() && series_->next_is_ready()) send_next_query();
    if (series_->ended()) permit_.release();
  }

  void send_next_query() {
    std::optional<SourceQuery> query = series_->next();
    if (!query) return;
    const ExecutionRequest& request = context_.run->request();
    for (const std::size_t position : spec_.printed) query->columns[position].may_stay_text = request.result_as_text;
    if (context_.counters->queries++ == 0) context_.run->record(context_.counters->first_sql, query->sql);
    unread_.push_back(request.sources.open(*spec_.scan.source, std::move(*query), *context_.cancellation));
    ++running_;
  }

  bool take_stream(Lane& lane) {
    const std::lock_guard lock(series_mutex_);
    if (unread_.empty()) send_next_query();
    send_ready_queries();
    if (unread_.empty()) return false;
    lane.stream = std::move(unread_.front());
    unread_.erase(unread_.begin());
    return true;
  }

  // One query may deliver a column as text and the next as values, but operators that keep rows need one form.
  void keep_forms_alike(Batch& batch) {
    if (const std::lock_guard lock(forms_mutex_); stays_text_.empty()) {
      for (const Vector& column : batch.columns) stays_text_.push_back(column.type().is(TypeId::Unknown));
    }
    for (const std::size_t position : spec_.printed) {
      Vector& column = batch.columns[position];
      if (column.type().is(TypeId::Unknown) == stays_text_[position]) continue;
      column = in_other_form(column, spec_.node.output[position].type, context_.run->request().session);
    }
  }

  const SourceScanSpec& spec_;
  Context context_;
  QueryPermit permit_;
  std::vector<FlowPtr> shipped_;
  std::mutex series_mutex_;
  std::optional<QuerySeries> series_;
  std::vector<std::unique_ptr<RowStream>> unread_;
  std::atomic<std::size_t> running_ = 0;
  Counter rows_ = 0;
  std::vector<Lane> lanes_;
  bool several_queries_ = false;
  std::mutex forms_mutex_;
  std::vector<bool> stays_text_;  // as in the first batch
};

}  // namespace

FlowFactory compile_operator(const SourceScan& scan, const Site& site) {
  SourceScanSpec spec{scan, site.node, {}, {}};
  for (std::size_t index = 0; index < site.node.inputs.size(); ++index) spec.shipped.push_back(site.input(index));
  for (std::size_t position = 0; position < site.node.output.size(); ++position) {
    if (site.printed.contains(site.node.output[position].id)) spec.printed.push_back(position);
  }
  for (const KeyUse& use : scan.key_uses) {
    double& most = site.compiler.most_keys[use.feed];
    most = std::max(most, use.max_keys);
  }
  return flow_factory<SourceScanFlow>(std::move(spec));
}

}  // namespace sluice::execution
