#include "gateway/statements/inner_query.h"

#include <utility>

namespace sluice {

BindContext bind_context_of(Portal& portal) {
  BindContext context = portal.request->bind_context();
  context.parameter_types = portal.statement->parameter_types();
  return context;
}

QueryRun::Binder binder_of(std::function<BoundQuery(const BindContext&)> bind, Portal& portal) {
  return [bind = std::move(bind), &portal] {
    BoundQuery query = bind_with_fresh_names(*portal.request, [&] { return bind(bind_context_of(portal)); });
    return QueryRun::Bound{std::make_shared<const CachedQuery>(std::move(query)), portal.parameters};
  };
}

QueryRun::Binder binder_of(const QueryStatement& query, Portal& portal) {
  return binder_of([&query](const BindContext& context) { return bind_query(query, context); }, portal);
}

std::vector<Value> evaluate_row(std::function<BoundQuery(const BindContext&)> bind, Portal& portal) {
  QueryRun query(portal.request, binder_of(std::move(bind), portal), {.for_client = false});
  std::vector<Value> values;
  if (const std::optional<Batch> row = query.next()) {
    for (const Vector& column : row->columns) values.push_back(column.value(0));
  }
  return values;
}

}  // namespace sluice
