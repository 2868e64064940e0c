// Sort and TopN, and the operators that depend on their input's order: Limit and DistinctOn.

#include <algorithm>
#include <utility>

#include "executor/rows/key_table.h"
#include "executor/rows/sorter.h"
#include "executor/runtime/compiler.h"

namespace sluice::execution {
namespace {

ColumnSet ids_of_keys(std::span<const SortKey> keys) {
  ColumnSet ids;
  for (const SortKey& key : keys) ids.insert(key.column.id);
  return ids;
}

struct SortSpec {
  Stage input;
  RowOrder order;
  std::uint64_t wanted;
};

class SortFlow final : public Flow {
 public:
  SortFlow(const SortSpec& spec, const Context& context)
      : spec_(spec), context_(context), input_(spec.input.open(context)), sorter_(context, spec.order, spec.wanted) {}

  std::size_t prepare() override {
    drain_serially(context_, *input_, [&](Batch batch) { sorter_.add(std::move(batch)); });
    const char* in_memory = spec_.wanted == Sorter::kAll ? "in memory" : "top-N";
    context_.record_strategy(sorter_.spilled() ? "external merge" : in_memory);
    return 1;
  }
  std::optional<Batch> next(std::size_t /*lane*/) override { return sorter_.next(); }

 private:
  const SortSpec& spec_;
  Context context_;
  FlowPtr input_;
  Sorter sorter_;
};

FlowFactory compile_sort(std::span<const SortKey> keys, std::uint64_t wanted, const Site& site) {
  return flow_factory<SortFlow>(
      SortSpec{site.input_passed_on(ids_of_keys(keys)), order_by(keys, site.input_layout()), wanted});
}

struct LimitSpec {
  Stage input;
  Expr count;
  Expr offset;
  RowOrder ties;
};

class LimitFlow final : public Flow {
 public:
  LimitFlow(const LimitSpec& spec, const Context& context)
      : spec_(spec),
        to_skip_(row_count(spec.offset, context, SqlState::InvalidOffset, "OFFSET").value_or(0)),
        to_give_(row_count(spec.count, context, SqlState::InvalidLimit, "LIMIT").value_or(Sorter::kAll)),
        input_(to_give_ == 0 ? nullptr : spec.input.open_single_lane(context)) {}

  std::size_t prepare() override { return input_ ? input_->prepare() : 1; }

  std::optional<Batch> next(std::size_t /*lane*/) override {
    const std::optional<Batch> batch = input_ ? input_->next(0) : std::nullopt;
    if (!batch) return std::nullopt;
    const std::size_t begin = std::min<std::uint64_t>(to_skip_, batch->rows);
    std::size_t end = begin + std::min<std::uint64_t>(to_give_, batch->rows - begin);
    to_skip_ -= begin;
    to_give_ -= end - begin;
    if (to_give_ == 0) {
      if (!spec_.ties.empty()) end = end_of_ties(*batch, end);
      if (spec_.ties.empty() || end < batch->rows) input_.reset();
    }
    return batch->slice(begin, end - begin);
  }

 private:
  static std::optional<std::uint64_t> row_count(const Expr& expr, const Context& context, SqlState state,
                                                std::string_view clause) {
    const Value value = expr ? evaluate_once(expr, context.bindings()) : Value();
    if (value.is_null()) return std::nullopt;
    if (value.as<std::int64_t>() < 0) throw SqlError(state, "{} must not be negative", clause);
    return value.as<std::int64_t>();
  }

  std::size_t end_of_ties(const Batch& batch, std::size_t end) {
    if (last_counted_.rows == 0) last_counted_ = batch.slice(end - 1, 1);
    while (end < batch.rows && compare_rows(spec_.ties, last_counted_, 0, batch, end) == 0) ++end;
    return end;
  }

  const LimitSpec& spec_;
  std::uint64_t to_skip_;
  std::uint64_t to_give_;
  FlowPtr input_;  // null once the limit is met, which stops the sources
  Batch last_counted_;
};

struct DistinctOnSpec {
  Stage input;
  Positions keys;
  std::vector<Type> key_types;
  std::optional<RowOrder> adjacent;  // when rows with equal keys arrive together
};

class DistinctOnFlow final : public Flow {
 public:
  DistinctOnFlow(const DistinctOnSpec& spec, const Context& context)
      : spec_(spec), input_(spec.input.open_single_lane(context)), seen_(spec.key_types) {
    if (spec.adjacent) repeats_.emplace(*spec.adjacent);
  }

  std::size_t prepare() override { return input_->prepare(); }
  std::optional<Batch> next(std::size_t /*lane*/) override {
    const std::optional<Batch> batch = input_->next(0);
    if (!batch) return std::nullopt;
    if (repeats_) return repeats_->apply(*batch);
    return keep_rows(*batch, seen_.insert_new(HashedKeys(pick_columns(*batch, spec_.keys))));
  }

 private:
  const DistinctOnSpec& spec_;
  FlowPtr input_;
  KeyTable seen_;
  std::optional<RepeatFilter> repeats_;
};

bool is_sorted_first_by(const PhysicalNode& node, const ColumnSet& columns) {
  const auto* sort = node.as<Sort>();
  if (sort == nullptr || sort->keys.size() < columns.size()) return false;
  return ids_of_keys(std::span(sort->keys).first(columns.size())) == columns;
}

}  // namespace

FlowFactory compile_operator(const Sort& sort, const Site& site) { return compile_sort(sort.keys, Sorter::kAll, site); }

FlowFactory compile_operator(const TopN& top, const Site& site) {
  if (top.count == 0) return [](const Context& /*context*/) { return empty_flow(); };
  return compile_sort(top.keys, top.count, site);
}

FlowFactory compile_operator(const Limit& limit, const Site& site) {
  return flow_factory<LimitFlow>(LimitSpec{site.input_passed_on(ids_of_keys(limit.ties)), limit.count, limit.offset,
                                           order_by(limit.ties, site.input_layout())});
}

FlowFactory compile_operator(const DistinctOn& distinct, const Site& site) {
  const ColumnSet keys = ids_of(distinct.keys);
  DistinctOnSpec spec{site.input_passed_on(keys), positions_of(distinct.keys, site.input_layout()),
                      types_of(distinct.keys), std::nullopt};
  if (is_sorted_first_by(*site.node.inputs[0], keys)) spec.adjacent = ascending(distinct.keys, site.input_layout());
  return flow_factory<DistinctOnFlow>(std::move(spec));
}

}  // namespace sluice::execution
