// Rows that the gateway has itself: VALUES lists, system and temporary tables, and materialised views.

#include <algorithm>
#include <atomic>
#include <utility>

#include "executor/runtime/compiler.h"
#include "executor/scan/part_filter.h"

namespace sluice::execution {
namespace {

class ValuesFlow final : public Flow {
 public:
  ValuesFlow(const Values& values, const Context& context) : values_(values), context_(context) {}

  std::size_t prepare() override { return 1; }
  std::optional<Batch> next(std::size_t /*lane*/) override {
    Batch batch{{}, std::min(context_.batch_rows(), values_.rows.size() - given_)};
    if (batch.rows == 0) return std::nullopt;
    for (std::size_t index = 0; index < values_.columns.size(); ++index) {
      VectorBuilder column(values_.columns[index].type, batch.rows);
      for (const std::vector<Expr>& row : std::span(values_.rows).subspan(given_, batch.rows)) {
        column.append(evaluate_once(row[index], context_.bindings()));
      }
      batch.columns.push_back(column.finish());
    }
    given_ += batch.rows;
    return batch;
  }

 private:
  const Values& values_;
  Context context_;
  std::size_t given_ = 0;
};

class LocalScanFlow final : public Flow {
 public:
  // `filter` is what the rows go through next, or null.
  LocalScanFlow(const Scan& scan, Expr filter, const Context& context)
      : scan_(scan), filter_(std::move(filter)), context_(context) {}

  std::size_t prepare() override {
    constexpr std::size_t kPartsPerLane = 32;
    stream_ = context_.run->request().local_tables.scan(*scan_.table, scan_.positions);
    parted_ = dynamic_cast<const PartedRows*>(stream_.get());
    if (parted_ == nullptr) return 1;
    parts_ = parts_that_may_pass(*parted_, scan_.columns, filter_, context_.bindings());
    if (parts_.size() < parted_->parts()) {
      context_.record_strategy(
          fmt::format("{} of {} parts skipped", parted_->parts() - parts_.size(), parted_->parts()));
    }
    return std::clamp<std::size_t>(parts_.size() / kPartsPerLane, 1, context_.run->degree());
  }

  std::optional<Batch> next(std::size_t /*lane*/) override {
    if (parted_ == nullptr) return stream_->next();
    const std::size_t turn = parts_taken_++;
    return turn < parts_.size() ? std::optional(parted_->read(parts_[turn])) : std::nullopt;
  }

 private:
  const Scan& scan_;
  Expr filter_;
  Context context_;
  std::unique_ptr<RowStream> stream_;
  const PartedRows* parted_ = nullptr;
  std::vector<std::size_t> parts_;
  std::atomic<std::size_t> parts_taken_ = 0;
};

}  // namespace

FlowFactory compile_operator(const Values& values, const Site& /*site*/) {
  return [&values](const Context& context) { return std::make_unique<ValuesFlow>(values, context); };
}

FlowFactory compile_operator(const Scan& scan, const Site& site) {
  return [&scan, filter = std::exchange(site.compiler.scan_filter, nullptr)](const Context& context) {
    return std::make_unique<LocalScanFlow>(scan, filter, context);
  };
}

}  // namespace sluice::execution
