#include <algorithm>
#include <limits>

#include "executor/rows/row_order.h"
#include "executor/runtime/compiler.h"

namespace sluice::execution {
namespace {

constexpr std::uint64_t kNoLimit = std::numeric_limits<std::uint64_t>::max();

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
        to_give_(row_count(spec.count, context, SqlState::InvalidLimit, "LIMIT").value_or(kNoLimit)),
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

}  // namespace

FlowFactory compile_operator(const Limit& limit, const Site& site) {
  return flow_factory<LimitFlow>(LimitSpec{site.input_passed_on(ids_of_keys(limit.ties)), limit.count, limit.offset,
                                           order_by(limit.ties, site.input_layout())});
}

}  // namespace sluice::execution
