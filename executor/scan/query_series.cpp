#include "executor/scan/query_series.h"

#include <algorithm>
#include <utility>

#include "executor/rows/row_order.h"

namespace sluice::execution {
namespace {

constexpr double kMicrosecondsWorthAConnection = 10000;
constexpr std::size_t kKeysWorthSorting = 64;

std::size_t divided_up(std::size_t total, std::size_t parts) { return (total + parts - 1) / parts; }

Batch admitted(const Batch& keys, const KeyUse& use) {
  std::vector<RowIndex> rows = all_rows(keys.rows);
  std::erase_if(rows, [&](RowIndex row) { return !use.admits(keys, row); });
  return keys.gather(rows);
}

// Whether the keys are most of the integers in their range, which then selects little more than they do.
bool fill_their_range(std::size_t keys, const KeyCollector& collector) {
  constexpr std::size_t kFewKeys = 1000;
  constexpr double kLeastDensity = 0.8;
  if (keys < kFewKeys) return false;
  const Batch range = collector.range();
  if (range.columns.size() != 1 || !is_integer(range.columns[0].type())) return false;
  const auto bound = [&](std::size_t row) { return static_cast<double>(range.columns[0].get<std::int64_t>(row)); };
  return static_cast<double>(keys) >= kLeastDensity * (bound(1) - bound(0));
}

}  // namespace

QuerySeries::QuerySeries(const SourceScan& scan, double expected_rows, std::vector<Batch> shipped,
                         const Context& context)
    : scan_(scan), expected_rows_(expected_rows), shipped_(std::move(shipped)), context_(context) {
  for (const bool splittable : {false, true}) {
    for (const KeyUse& use : scan.key_uses) {
      auto* collector = context.find<KeyCollector>(use.feed);
      if (use.splittable == splittable && collector != nullptr && count_ != 0) use_keys(use, *collector);
    }
  }
  const bool has_list = std::ranges::count(keys_, KeyArgument::Form::List, &KeyArgument::form) != 0;
  if (scan.pages != 0 && !scan.ordered && count_ == 1 && !has_list) split_by_pages();
  if (!strategy_.empty()) context.record_strategy(std::move(strategy_));
}

void QuerySeries::note(std::string_view form) { strategy_.append(strategy_.empty() ? "" : ", ").append(form); }

std::size_t QuerySeries::connections() const { return context_.run->request().sources.concurrency(*scan_.source); }

void QuerySeries::use_keys(const KeyUse& use, KeyCollector& collector) {
  if (start_on_first_keys(use, collector)) return note("key lists, overlapped");
  collector.await(context_);
  std::optional<Batch> list = collector.list();
  const bool had_keys = list && list->rows != 0;
  if (had_keys && use.admits) list = admitted(*list, use);
  if (list && list->rows == 0) {
    if (use.empty_gives_no_rows) count_ = 0;
    return note(had_keys ? "partition skipped" : "no keys");
  }
  const bool sendable = list && use.keys_per_query != 0 && (use.splittable || list->rows <= use.keys_per_query);
  if (sendable && static_cast<double>(list->rows) <= use.max_keys && !fill_their_range(list->rows, collector)) {
    return use_list(use, *list);
  }
  Batch range = collector.range();
  const auto is_ordered = [](const Vector& column) { return has_ordering(column.type()); };
  if (!std::ranges::all_of(range.columns, is_ordered)) return note("no key filter");
  keys_.push_back({use.feed, KeyArgument::Form::Range, std::move(range)});
  note("key range");
}

// Once a chunk has gone, the rest must go as lists too, so this is only for keys that are expected to stay few enough.
bool QuerySeries::start_on_first_keys(const KeyUse& use, KeyCollector& collector) {
  constexpr double kChunks = 8;
  constexpr std::size_t kLeastChunk = 1000;
  const double expected = collector.limits().trickling_keys;
  if (use.admits || !use.splittable || !use.indexed || use.keys_per_query == 0 || expected == 0 ||
      2 * expected > use.max_keys || scan_.source_cost < kMicrosecondsWorthAConnection) {
    return false;
  }
  chunk_keys_ = std::min(use.keys_per_query, std::max(kLeastChunk, static_cast<std::size_t>(expected / kChunks)));
  if (!collector.await(context_, chunk_keys_)) return false;
  chunked_ = &use;
  trickle_ = &collector;
  count_ = ~std::size_t{0};
  width_ = std::min(connections(), context_.run->degree());
  keys_.push_back({use.feed, KeyArgument::Form::List, {}});
  return true;
}

void QuerySeries::use_list(const KeyUse& use, const Batch& keys) {
  std::size_t queries = divided_up(keys.rows, use.keys_per_query);
  if (use.splittable) {
    const auto worthwhile =
        static_cast<std::size_t>(static_cast<double>(keys.rows) * use.cost_per_key / kMicrosecondsWorthAConnection);
    queries = std::max(queries, std::min({connections(), context_.run->source_degree(), worthwhile, keys.rows}));
  }
  note(queries == 1 ? "key list" : "key lists");
  keys_.push_back({use.feed, KeyArgument::Form::List, sorted(keys)});
  if (queries == 1) return;
  chunked_ = &use;
  all_keys_ = keys_.back().keys;
  chunk_keys_ = divided_up(keys.rows, queries);
  count_ = divided_up(keys.rows, chunk_keys_);
  width_ = std::min(count_, connections());
}

void QuerySeries::split_by_pages() {
  width_ = count_ = std::min<std::uint64_t>({connections(), context_.run->degree(), scan_.pages});
  by_pages_ = count_ > 1;
  if (by_pages_) note("page ranges");
}

// In order, a source reads its index and often its table from front to back.
Batch QuerySeries::sorted(const Batch& keys) const {
  if (keys.rows < kKeysWorthSorting) return keys;
  RowOrder order;
  for (const Vector& column : keys.columns) order.emplace_back(order.size(), column.type());
  std::vector<RowIndex> rows = all_rows(keys.rows);
  sort_rows(keys, order, rows, *context_.cancellation);
  return keys.gather(rows);
}

Batch QuerySeries::next_chunk() {
  // Chunks grow when there are more keys than were expected, so that the queries stay few.
  if (trickle_ != nullptr) chunk_keys_ = std::min(chunked_->keys_per_query, std::max(chunk_keys_, keys_taken_ / 8));
  const std::size_t most = std::min(chunked_->keys_per_query, 2 * chunk_keys_);
  Batch chunk = trickle_ != nullptr ? sorted(trickle_->await_keys(context_, keys_taken_, chunk_keys_, most))
                                    : all_keys_.slice(keys_taken_, std::min(chunk_keys_, all_keys_.rows - keys_taken_));
  keys_taken_ += chunk.rows;
  return chunk;
}

std::optional<SourceQuery> QuerySeries::next() {
  if (!ended() && chunked_ != nullptr) {
    keys_.back().keys = next_chunk();
    if (keys_.back().keys.rows == 0) count_ = sent_;
  }
  if (ended()) return std::nullopt;
  std::optional<PageRange> pages;
  if (by_pages_) {
    pages = PageRange{scan_.pages * sent_ / count_, std::nullopt};
    if (sent_ + 1 < count_) pages->end = scan_.pages * (sent_ + 1) / count_;
  }
  ++sent_;
  for (const KeyArgument& argument : keys_) {
    if (argument.form == KeyArgument::Form::List) add(context_.counters->keys_sent, argument.keys.rows);
  }
  const double share = trickle_ != nullptr ? static_cast<double>(chunk_keys_) / trickle_->limits().trickling_keys
                                           : 1 / static_cast<double>(count_);
  const Bindings bindings = context_.bindings();
  SourceQuery query = scan_.translation->render({bindings, keys_, shipped_, pages});
  query.reusable = query.reusable || scan_.reusable;
  query.expected_rows = expected_rows_ * share;
  return query;
}

}  // namespace sluice::execution
