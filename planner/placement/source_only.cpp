#include "planner/placement/source_only.h"

#include "algebra/properties.h"
#include "core/error.h"
#include "functions/function.h"

namespace sluice {

std::optional<std::string> source_only_use(const Operator& op) {
  std::optional<std::string> name;
  const auto note = [&](Type type) {
    if (type.id == TypeId::Carried) name = "type " + type_name(type);
  };
  const auto note_order = [&](const std::vector<SortKey>& keys) {
    for (const SortKey& key : keys) note(key.column.type);
  };
  const auto note_columns = [&](const std::vector<Column>& columns) {
    for (const Column column : columns) note(column.type);
  };
  for_each_expression(op, [&](const Expr& root) {
    contains(root, [&](const Expr& expr) {
      if (!needs_source(expr)) return false;
      if (expr->kind == ExprKind::Call) name = fmt::format("function {}", expr->function->name);
      // A carried type says more than the name of an operator or a cast does.
      note(expr->type);
      for (const Expr& argument : expr->arguments) note(argument->type);
      return false;
    });
  });
  std::visit(Overloaded{
                 [&](const Sort& sort) { note_order(sort.keys); },
                 [&](const DistinctOn& distinct) { note_columns(distinct.keys); },
                 [&](const Window& window) {
                   note_columns(window.partition);
                   note_order(window.order);
                 },
                 [&](const SetOp& set) {
                   if (set.kind != SetOpKind::Union) note_columns(set.columns);
                 },
                 [&](const Aggregate& aggregate) {
                   for (const Assignment& key : aggregate.keys) note(key.column.type);
                   for (const AggregateCall& call : aggregate.calls) {
                     note_order(call.order);
                     if (call.distinct || call.function->name == "min" || call.function->name == "max")
                       note(call.arguments[0]->type);
                   }
                 },
                 [](const auto&) {},
             },
             op);
  return name;
}

void require_local_operators(const Operator& op) {
  if (const auto use = source_only_use(op)) {
    throw unsupported(fmt::format("a use of {} that cannot run at its source", *use));
  }
}

}  // namespace sluice
