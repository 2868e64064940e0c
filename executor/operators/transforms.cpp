// Filter and Project: the operators that keep nothing between batches.

#include <utility>

#include "executor/rows/projection.h"
#include "executor/runtime/compiler.h"

namespace sluice::execution {
namespace {

struct FilterSpec {
  Stage input;
  Evaluator predicate;

  Batch apply(Batch batch, const Bindings& bindings) const {
    const std::vector<RowIndex> rows = predicate.select(batch, bindings);
    return rows.empty() ? Batch() : keep_rows(std::move(batch), rows);
  }
};

struct ProjectSpec {
  Stage input;
  Projection projection;

  Batch apply(const Batch& batch, const Bindings& bindings) const { return projection.apply(batch, bindings); }
};

template <class Spec>
class TransformFlow final : public Flow {
 public:
  TransformFlow(const Spec& spec, const Context& context)
      : spec_(spec), bindings_(context.bindings()), input_(spec.input.open(context)) {}

  std::size_t prepare() override { return input_->prepare(); }
  std::optional<Batch> next(std::size_t lane) override {
    std::optional<Batch> batch = input_->next(lane);
    if (!batch) return std::nullopt;
    return spec_.apply(std::move(*batch), bindings_);
  }

 private:
  const Spec& spec_;
  Bindings bindings_;
  FlowPtr input_;
};

}  // namespace

FlowFactory compile_operator(const Filter& filter, const Site& site) {
  const ColumnSet read = columns_read(filter.predicate);
  FilterSpec spec{site.input_passed_on(read), Evaluator(filter.predicate, site.input_layout())};
  if (intersects(read, ids_of(site.input_layout())) || is_volatile(filter.predicate)) {
    return flow_factory<TransformFlow<FilterSpec>>(std::move(spec));
  }
  // The predicate is the same for every row, so the input need not run to find that it is false.
  return [spec = std::move(spec)](const Context& context) {
    return spec.predicate.select({{}, 1}, context.bindings()).empty() ? empty_flow() : spec.input.open(context);
  };
}

FlowFactory compile_operator(const Project& project, const Site& site) {
  Projection projection(site.input_layout());
  ColumnSet printed;
  ColumnSet read;
  for (const Assignment& assignment : project.columns) {
    projection.add(assignment.value);
    const bool only_printed = assignment.value->kind == ExprKind::Column && site.printed.contains(assignment.column.id);
    (only_printed ? printed : read).merge(columns_read(assignment.value));
  }
  Stage input = Site{site.compiler, site.node, printed}.input_passed_on(read);
  return flow_factory<TransformFlow<ProjectSpec>>(ProjectSpec{std::move(input), std::move(projection)});
}

}  // namespace sluice::execution
