// Rows that the gateway has itself: VALUES lists, and system and temporary tables.

#include <algorithm>

#include "executor/runtime/compiler.h"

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
  LocalScanFlow(const Scan& scan, const Context& context) : scan_(scan), tables_(context.run->request().local_tables) {}

  std::size_t prepare() override {
    stream_ = tables_.scan(*scan_.table, scan_.positions);
    return 1;
  }
  std::optional<Batch> next(std::size_t /*lane*/) override { return stream_->next(); }

 private:
  const Scan& scan_;
  LocalTables& tables_;
  std::unique_ptr<RowStream> stream_;
};

}  // namespace

FlowFactory compile_operator(const Values& values, const Site& /*site*/) {
  return [&values](const Context& context) { return std::make_unique<ValuesFlow>(values, context); };
}

FlowFactory compile_operator(const Scan& scan, const Site& /*site*/) {
  return [&scan](const Context& context) { return std::make_unique<LocalScanFlow>(scan, context); };
}

}  // namespace sluice::execution
