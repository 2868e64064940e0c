#include <algorithm>
#include <utility>

#include "algebra/traversal.h"
#include "sql/binding/deferred_calls.h"
#include "sql/binding/expressions/expressions.h"
#include "sql/binding/types/coercion.h"
#include "sql/binding/types/collations.h"
#include "sql/binding/types/comparisons.h"

namespace sluice::binding {
namespace {

using Bound = WindowFrame::Bound;
using Unit = WindowFrame::Unit;

// PostgreSQL's bits in WindowDef::frame_options. Each bit for the end of a frame follows that for its start.
constexpr int kFrameGiven = 0x1;
constexpr int kRows = 0x4;
constexpr int kGroups = 0x8;
constexpr std::pair<int, Bound> kStartBounds[] = {{0x20, Bound::UnboundedPreceding},
                                                  {0x80, Bound::UnboundedFollowing},
                                                  {0x200, Bound::CurrentRow},
                                                  {0x800, Bound::Preceding},
                                                  {0x2000, Bound::Following}};
constexpr std::pair<int, WindowFrame::Exclusion> kExclusions[] = {{0x8000, WindowFrame::Exclusion::CurrentRow},
                                                                  {0x10000, WindowFrame::Exclusion::Group},
                                                                  {0x20000, WindowFrame::Exclusion::Ties}};

// `before` limits the search to the definitions that come earlier in the WINDOW clause.
const PgQuery__WindowDef& named_window(const Scope& scope, std::string_view name, const PgQuery__WindowDef* before,
                                       int offset) {
  for (const pg::Node* node : scope.named_windows) {
    if (node->window_def == before) break;
    if (node->window_def->name == name) return *node->window_def;
  }
  throw SqlError(SqlState::UndefinedObject, "window {} does not exist", quoted(name)).at(offset);
}

std::optional<Type> range_offset_type(Type key) {
  if (is_integer(key)) return types::Int8;
  if (is_float(key)) return types::Float8;
  if (key.is(TypeId::Numeric)) return types::Numeric;
  if (category_of(key) == 'D' || key.is(TypeId::Interval)) return types::Interval;
  return std::nullopt;
}

Expr bind_range_offset(Scope& scope, const Operand& offset, Type key) {
  const std::optional<Type> type = range_offset_type(key);
  const std::string refusal =
      "RANGE with offset PRECEDING/FOLLOWING is not supported for column type " + type_name(key);
  if (!type) throw SqlError(SqlState::FeatureNotSupported, "{}", refusal).at(offset.offset);
  if (!can_coerce(offset.type(), *type)) {
    throw SqlError(SqlState::FeatureNotSupported, "{} and offset type {}", refusal, type_name(offset.type()))
        .with_hint("Cast the offset value to an appropriate type.")
        .at(offset.offset);
  }
  const bool like_key = offset.is_unknown() && is_integer(key);
  return coerce(scope.binding, like_key ? coerce(scope.binding, offset, key) : offset, *type).expr;
}

Expr bind_offset(Scope& scope, const pg::Node* node, const PendingWindow& window, int location) {
  if (node == nullptr) return nullptr;
  const Unit unit = window.call.frame.unit;
  if (unit == Unit::Range && window.order.size() != 1) {
    throw SqlError(SqlState::WindowingError,
                   "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column")
        .at(location);
  }
  constexpr std::string_view kUnitNames[] = {"ROWS", "RANGE", "GROUPS"};
  const std::string_view name = kUnitNames[static_cast<std::size_t>(unit)];
  const Operand offset = bind_in_clause(scope, *node, Clause::WindowFrame);
  Expr result = unit == Unit::Range ? bind_range_offset(scope, offset, window.order.front().value.type())
                                    : coerce_for(scope.binding, offset, types::Int8, name).expr;
  if (scope.reads_input(result)) {
    throw SqlError(SqlState::InvalidColumnReference, "argument of {} must not contain variables", name)
        .at(offset.offset);
  }
  if (contains(result, is_subquery) || varies_by_row({result})) {
    throw unsupported("a subquery or an outer column in a window frame").at(offset.offset);
  }
  return result;
}

void bind_frame(Scope& scope, const PgQuery__WindowDef& node, PendingWindow& window) {
  WindowFrame& frame = window.call.frame;
  const auto has = [&](int option) { return (node.frame_options & option) != 0; };
  if (has(kRows)) frame.unit = Unit::Rows;
  if (has(kGroups)) frame.unit = Unit::Groups;
  for (const auto& [bit, bound] : kStartBounds) {
    if (has(bit)) frame.start = bound;
    if (has(bit * 2)) frame.end = bound;
  }
  for (const auto& [bit, exclusion] : kExclusions) {
    if (has(bit)) frame.exclusion = exclusion;
  }
  if (frame.unit == Unit::Groups && window.order.empty()) {
    throw SqlError(SqlState::WindowingError, "GROUPS mode requires an ORDER BY clause").at(node.location);
  }
  frame.start_offset = bind_offset(scope, node.start_offset, window, node.location);
  frame.end_offset = bind_offset(scope, node.end_offset, window, node.location);
}

PendingWindow bind_definition(Scope& scope, const PgQuery__WindowDef& node);

// The partitioning and order that `node` takes from the window that it names.
PendingWindow inherited_by(Scope& scope, const PgQuery__WindowDef& node) {
  if (!pg::given(node.refname)) return {};
  const PgQuery__WindowDef& base = named_window(scope, node.refname, &node, node.location);
  PendingWindow window = bind_definition(scope, base);
  const auto cannot_override = [&](std::string_view clause) {
    throw SqlError(SqlState::WindowingError, "cannot override {} clause of window {}", clause, quoted(node.refname))
        .at(node.location);
  };
  if (node.n_partition_clause > 0) cannot_override("PARTITION BY");
  if (node.n_order_clause > 0 && !window.order.empty()) cannot_override("ORDER BY");
  if ((base.frame_options & kFrameGiven) != 0) {
    throw SqlError(SqlState::WindowingError, "cannot copy window {} because it has a frame clause",
                   quoted(node.refname))
        .at(node.location);
  }
  return window;
}

PendingWindow bind_definition(Scope& scope, const PgQuery__WindowDef& node) {
  const Override clause(scope.clause, Clause::WindowDefinition);
  PendingWindow window = inherited_by(scope, node);
  if (node.n_order_clause > 0) window.order = bind_sort_operands(scope, {node.order_clause, node.n_order_clause});
  for (const Operand& key : bind_expressions(scope, {node.partition_clause, node.n_partition_clause})) {
    window.partition.push_back(resolve_unknown(scope.binding, key));
    require_equality(window.partition.back());
  }
  bind_frame(scope, node, window);
  return window;
}

void check_window_syntax(const PgQuery__FuncCall& node, const Function& function) {
  const auto refuse = [&](bool present, const std::string& message) {
    if (present) throw SqlError(SqlState::FeatureNotSupported, "{}", message).at(node.location);
  };
  refuse(function.has(OrderedSet), fmt::format("OVER is not supported for ordered-set aggregate {}", function.name));
  refuse(node.agg_distinct != 0, "DISTINCT is not implemented for window functions");
  refuse(node.n_agg_order > 0, "aggregate ORDER BY is not implemented for window functions");
  refuse(node.agg_filter != nullptr && function.is<WindowKernel>(),
         "FILTER is not implemented for non-aggregate window functions");
}

bool same_window(const PendingWindow& left, const PendingWindow& right) {
  return same_expressions(expressions_of(left.partition), expressions_of(right.partition)) &&
         same_order(left.order, right.order);
}

bool same_call(const WindowCall& left, const WindowCall& right) {
  const WindowFrame& mine = left.frame;
  const WindowFrame& theirs = right.frame;
  return left.function == right.function && same_expressions(left.arguments, right.arguments) &&
         same_expr(left.filter, right.filter) && mine.unit == theirs.unit && mine.start == theirs.start &&
         mine.end == theirs.end && mine.exclusion == theirs.exclusion &&
         same_expr(mine.start_offset, theirs.start_offset) && same_expr(mine.end_offset, theirs.end_offset);
}

}  // namespace

Operand bind_window_call(Scope& scope, const PgQuery__FuncCall& node, const ResolvedCall& resolved, Expr filter) {
  check_window_syntax(node, *resolved.function);
  for (const Operand& argument : resolved.arguments) {
    if (const LiftedCall* inner = scope.find_call(argument.expr, CallKind::Window)) {
      throw SqlError(SqlState::WindowingError, "window function calls cannot be nested").at(inner->offset);
    }
    if (const LiftedCall* inner = scope.find_call(argument.expr, CallKind::SetReturning)) {
      throw SqlError(SqlState::FeatureNotSupported, "window function calls cannot contain set-returning function calls")
          .at(inner->offset);
    }
  }
  scope.check_allowed(CallKind::Window, node.location);
  const PgQuery__WindowDef& over = *node.over;
  PendingWindow window =
      bind_definition(scope, pg::given(over.name) ? named_window(scope, over.name, nullptr, over.location) : over);
  window.call.function = resolved.function;
  window.call.arguments = expressions_of(resolved.arguments);
  window.call.filter = std::move(filter);

  auto known = std::ranges::find_if(scope.windows, [&](const PendingWindow& other) {
    return same_call(other.call, window.call) && same_window(other, window);
  });
  if (known == scope.windows.end()) {
    window.call.result = scope.binding.columns.make(resolved.result, std::string(resolved.function->name));
    scope.calls.push_back({window.call.result.id, CallKind::Window, node.location});
    known = scope.windows.insert(known, std::move(window));
  }
  return {column_ref(known->call.result), node.location, any_explicit_collation(resolved.arguments)};
}

void check_named_windows(Scope& scope) {
  for (const pg::Node* node : scope.named_windows) {
    const PgQuery__WindowDef& window = *node->window_def;
    if (&named_window(scope, window.name, nullptr, window.location) != &window) {
      throw SqlError(SqlState::WindowingError, "window {} is already defined", quoted(window.name)).at(window.location);
    }
    bind_definition(scope, window);
  }
}

Plan with_windows(Scope& scope, Plan plan) {
  std::vector<PendingWindow> pending = std::move(scope.windows);
  while (!pending.empty()) {
    const PendingWindow first = pending.front();
    ColumnMaker keys(scope, plan);
    Window window{{}, keys.sort_keys(first.order), {}};
    for (const Operand& key : first.partition) window.partition.push_back(keys.column_for(key.expr));
    std::erase_if(pending, [&](const PendingWindow& other) {
      const bool shared = same_window(other, first);
      if (shared) window.calls.push_back(other.call);
      return shared;
    });
    plan = above(scope, keys.plan(), std::move(window));
  }
  return plan;
}

}  // namespace sluice::binding
