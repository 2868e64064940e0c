#include "algebra/traversal.h"

#include <algorithm>
#include <map>

#include "functions/casts.h"
#include "functions/function.h"

namespace sluice {
namespace {

// Shows each part of an operator to a handler: `expression` for expressions, `read` for columns read by id alone, and
// `defined` for the columns that it names for its output. `Op` is const or not.
template <class Op, class OnExpr, class OnRead, class OnDefined>
void walk(Op& op, const OnExpr& on_expression, const OnRead& read, const OnDefined& defined) {
  const auto expression = [&](auto& expr) {
    if (expr) on_expression(expr);
  };
  const auto each = [](auto& items, const auto& handler) {
    for (auto& item : items) handler(item);
  };
  const auto sort_key = [&](auto& key) { read(key.column); };
  const auto assignment = [&](auto& item) {
    expression(item.value);
    defined(item.column);
  };
  std::visit(
      [&]<class Node>(Node& node) {
        using Plain = std::remove_const_t<Node>;
        if constexpr (std::is_same_v<Plain, Project>) {
          each(node.columns, assignment);
        } else if constexpr (requires { node.columns; }) {
          each(node.columns, defined);
        }
        if constexpr (std::is_same_v<Plain, Values>) {
          for (auto& row : node.rows) each(row, expression);
        } else if constexpr (std::is_same_v<Plain, Filter>) {
          expression(node.predicate);
        } else if constexpr (std::is_same_v<Plain, Join>) {
          expression(node.condition);
          expression(node.mark_test);
          if (node.kind == JoinKind::Mark) defined(node.mark);
        } else if constexpr (std::is_same_v<Plain, Aggregate>) {
          each(node.keys, assignment);
          if (!node.grouping_sets.empty()) defined(node.set_index);
          for (auto& call : node.calls) {
            each(call.arguments, expression);
            expression(call.filter);
            each(call.order, sort_key);
            defined(call.result);
          }
        } else if constexpr (std::is_same_v<Plain, Window>) {
          each(node.partition, read);
          each(node.order, sort_key);
          for (auto& call : node.calls) {
            each(call.arguments, expression);
            expression(call.filter);
            expression(call.frame.start_offset);
            expression(call.frame.end_offset);
            defined(call.result);
          }
        } else if constexpr (std::is_same_v<Plain, Sort>) {
          each(node.keys, sort_key);
        } else if constexpr (std::is_same_v<Plain, Limit>) {
          expression(node.count);
          expression(node.offset);
          each(node.ties, sort_key);
        } else if constexpr (std::is_same_v<Plain, DistinctOn>) {
          each(node.keys, read);
        } else if constexpr (std::is_same_v<Plain, With>) {
          if (node.blocks) each(node.blocks->ties, read);
        } else if constexpr (std::is_same_v<Plain, Expand>) {
          for (auto& call : node.calls) {
            each(call.arguments, expression);
            each(call.results, defined);
          }
          if (node.ordinality) defined(*node.ordinality);
        } else if constexpr (requires { node.input_columns; }) {
          for (auto& columns : node.input_columns) each(columns, read);
        }
      },
      op);
}

constexpr auto kIgnore = [](const auto&) {};

using ColumnMap = std::map<ColumnId, Column>;

void collect_outer(const Plan& plan, ColumnMap& outer);

void collect_read(const Expr& expr, ColumnMap& read) {
  if (expr->kind == ExprKind::Column) read.emplace(expr->index, column_of(expr));
  if (!expr->subquery) {
    for (const Expr& argument : expr->arguments) collect_read(argument, read);
    return;
  }
  ColumnMap inside;
  for (const Expr& argument : expr->arguments) collect_read(argument, inside);
  for (const Column column : expr->subquery->output) inside.erase(column.id);
  read.merge(inside);
  collect_outer(expr->subquery, read);
}

void collect_read(const Operator& op, ColumnMap& read) {
  walk(
      op, [&](const Expr& expr) { collect_read(expr, read); }, [&](Column column) { read.emplace(column.id, column); },
      kIgnore);
}

void collect_outer(const Plan& plan, ColumnMap& outer) {
  ColumnMap read;
  collect_read(plan->op, read);
  for (const Plan& input : plan->inputs) {
    if (read.empty()) break;
    for (const Column column : input->output) read.erase(column.id);
  }
  outer.merge(read);
  const auto* join = plan->as<Join>();
  if (join == nullptr || !join->lateral) {
    for (const Plan& input : plan->inputs) collect_outer(input, outer);
    return;
  }
  ColumnMap right;
  collect_outer(plan->inputs[1], right);
  for (const Column column : plan->inputs[0]->output) right.erase(column.id);
  outer.merge(right);
  collect_outer(plan->inputs[0], outer);
}

ColumnSet keys_of(const ColumnMap& columns) {
  ColumnSet ids;
  for (const auto& entry : columns) ids.insert(ids.end(), entry.first);
  return ids;
}

Expr with_subquery(const Expr& expr, Plan subquery) {
  if (subquery == expr->subquery) return expr;
  ExprNode node = *expr;
  node.subquery = std::move(subquery);
  return make_expr(std::move(node));
}

using Handles = std::unordered_map<std::uint32_t, std::uint32_t>;

Plan with_ids(const Plan& plan, const std::unordered_map<ColumnId, Column>& renamed, const Handles& handles) {
  const auto column = [&](Column& old) {
    if (const auto found = renamed.find(old.id); found != renamed.end()) old.id = found->second.id;
  };
  const auto expression = [&](Expr& root) {
    root = transform(root, [&](const Expr& expr) {
      if (expr->subquery) return with_subquery(expr, with_ids(expr->subquery, renamed, handles));
      if (expr->kind != ExprKind::Column || !renamed.contains(expr->index)) return expr;
      return column_ref({renamed.at(expr->index).id, expr->type});
    });
  };
  Operator op = plan->op;
  walk(op, expression, column, column);
  if (auto* scan = std::get_if<SharedScan>(&op))
    std::for_each(scan->shared_columns.begin(), scan->shared_columns.end(), column);
  std::visit(
      [&](auto& node) {
        if constexpr (requires { node.handle; }) {
          if (handles.contains(node.handle)) node.handle = handles.at(node.handle);
        }
      },
      op);
  std::vector<Plan> inputs;
  inputs.reserve(plan->inputs.size());
  for (const Plan& input : plan->inputs) inputs.push_back(with_ids(input, renamed, handles));
  return make_plan(std::move(op), std::move(inputs));
}

bool is_volatile_call(const Expr& expr) { return expr->function != nullptr && expr->function->volatility == Volatile; }

bool cast_can_fail(Type from, Type to) {
  if (is_relabel(from, to)) return false;
  if (to.typmod >= 0 && !is_string(to)) return true;
  if (is_integer(from)) return !(is_float(to) || to.is(TypeId::Numeric) || is_string(to));
  return !is_string(to) && !(from.is(TypeId::Float4) && to.is(TypeId::Float8));
}

}  // namespace

ColumnSet ids_of(const std::vector<Column>& columns) {
  ColumnSet ids;
  for (const Column column : columns) ids.insert(ids.end(), column.id);
  return ids;
}

bool is_subset(const ColumnSet& part, const ColumnSet& whole) {
  return std::all_of(part.begin(), part.end(), [&](ColumnId id) { return whole.contains(id); });
}

bool intersects(const ColumnSet& left, const ColumnSet& right) {
  if (left.size() > right.size()) return intersects(right, left);
  return std::any_of(left.begin(), left.end(), [&](ColumnId id) { return right.contains(id); });
}

bool contains(const Expr& expr, const std::function<bool(const Expr&)>& test) {
  return test(expr) || std::any_of(expr->arguments.begin(), expr->arguments.end(),
                                   [&](const Expr& argument) { return contains(argument, test); });
}

Expr transform(const Expr& expr, const ExprMapper& mapper) {
  if (expr->arguments.empty()) return mapper(expr);
  std::vector<Expr> arguments;
  arguments.reserve(expr->arguments.size());
  for (const Expr& argument : expr->arguments) arguments.push_back(transform(argument, mapper));
  return mapper(with_arguments(expr, std::move(arguments)));
}

ColumnSet columns_read(const Expr& expr) {
  ColumnMap read;
  collect_read(expr, read);
  return keys_of(read);
}

ColumnSet columns_read(const Operator& op) {
  ColumnMap read;
  collect_read(op, read);
  return keys_of(read);
}

std::vector<Column> outer_columns(const Plan& plan) {
  ColumnMap outer;
  collect_outer(plan, outer);
  std::vector<Column> columns;
  for (const auto& entry : outer) columns.push_back(entry.second);
  return columns;
}

Expr substitute(const Expr& expr, const Substitution& substitution) {
  return transform(expr, [&](const Expr& node) {
    if (node->subquery) {
      return with_subquery(node, map_plan_expressions(node->subquery, [&](const Expr& inner) {
                             return substitute(inner, substitution);
                           }));
    }
    const auto found = node->kind == ExprKind::Column ? substitution.find(node->index) : substitution.end();
    return found == substitution.end() ? node : found->second;
  });
}

void for_each_expression(const Operator& op, const std::function<void(const Expr&)>& visitor) {
  walk(op, visitor, kIgnore, kIgnore);
}

Operator map_expressions(const Operator& op, const ExprMapper& mapper) {
  Operator mapped = op;
  walk(
      mapped, [&](Expr& expr) { expr = mapper(expr); }, kIgnore, kIgnore);
  return mapped;
}

Plan map_plan_expressions(const Plan& plan, const ExprMapper& mapper) {
  std::vector<Plan> inputs;
  inputs.reserve(plan->inputs.size());
  for (const Plan& input : plan->inputs) inputs.push_back(map_plan_expressions(input, mapper));
  bool changed = false;
  Operator op = map_expressions(plan->op, [&](const Expr& expr) {
    Expr mapped = mapper(expr);
    changed = changed || mapped != expr;
    return mapped;
  });
  return changed ? make_plan(std::move(op), std::move(inputs)) : with_inputs(plan, std::move(inputs));
}

bool contains_node(const Plan& plan, const std::function<bool(const Plan&)>& test) {
  bool found = test(plan);
  for_each_expression(plan->op, [&](const Expr& root) {
    found = found ||
            contains(root, [&](const Expr& expr) { return expr->subquery && contains_node(expr->subquery, test); });
  });
  return found || std::any_of(plan->inputs.begin(), plan->inputs.end(),
                              [&](const Plan& input) { return contains_node(input, test); });
}

void for_each_node(const Plan& plan, const std::function<void(const Plan&)>& visit) {
  contains_node(plan, [&](const Plan& node) {
    visit(node);
    return false;
  });
}

bool is_volatile(const Expr& expr) {
  return contains(
      expr, [](const Expr& node) { return is_volatile_call(node) || (node->subquery && is_volatile(node->subquery)); });
}

bool is_volatile(const Plan& plan) {
  return contains_node(plan, [](const Plan& node) {
    bool found = false;
    for_each_expression(node->op, [&](const Expr& expr) { found = found || contains(expr, is_volatile_call); });
    return found;
  });
}

bool can_fail(const Expr& expr) {
  return contains(expr, [](const Expr& node) {
    if (node->kind == ExprKind::Cast) return cast_can_fail(node->arguments[0]->type, node->type);
    return node->subquery || (node->function != nullptr && !node->function->has(NeverFails));
  });
}

Plan copy_plan(const Plan& plan, ColumnFactory& columns, std::unordered_map<ColumnId, Column>& renamed) {
  const ColumnSet outer = ids_of(outer_columns(plan));
  Handles handles;
  ColumnSet seen;
  for_each_node(plan, [&](const Plan& node) {
    walk(node->op, kIgnore, kIgnore, [&](Column column) {
      if (!outer.contains(column.id) && seen.insert(column.id).second) renamed[column.id] = columns.copy_of(column);
    });
    if (const auto* with = node->as<With>()) handles[with->handle] = columns.next_handle();
    if (const auto* recursion = node->as<Recursion>()) handles[recursion->handle] = columns.next_handle();
  });
  return with_ids(plan, renamed, handles);
}

}  // namespace sluice
