#include "algebra/evaluator.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "algebra/evaluation/node.h"
#include "core/error.h"
#include "functions/casts.h"

namespace sluice {

using evaluation::NodePtr;
using evaluation::Operand;
using evaluation::Rows;

std::vector<RowIndex> Evaluator::Node::select(const Rows& rows) const {
  const Vector truth = evaluate(rows);
  std::vector<RowIndex> chosen(rows.count);
  std::size_t count = 0;
  for (std::size_t row = 0; row < rows.count; ++row) {
    chosen[count] = rows.in_batch(row);
    count += static_cast<std::size_t>(truth.get<std::int64_t>(row) != 0 && !truth.is_null(row));
  }
  chosen.resize(count);
  return chosen;
}

Value Evaluator::Node::value(const Bindings& bindings) const {
  const Batch one_row{{}, 1};
  return evaluate({one_row, bindings, nullptr, 1}).value(0);
}

namespace {

Value typed(const Value& value, Type type) { return value.is_null() ? Value::null(type) : value; }

// A parameter, or a column of an outer query.
Value bound_value(const ExprNode& expr, const Bindings& bindings) {
  if (expr.kind == ExprKind::Parameter) {
    if (expr.index < bindings.parameters.size()) return typed(bindings.parameters[expr.index], expr.type);
    throw SqlError(SqlState::UndefinedParameter, "there is no parameter ${}", expr.index + 1);
  }
  if (bindings.outer_row != nullptr) {
    const auto found = bindings.outer_row->find(expr.index);
    if (found != bindings.outer_row->end()) return typed(found->second, expr.type);
  }
  throw SqlError(SqlState::InternalError, "column #{} is read where no input gives it", expr.index);
}

class ColumnNode final : public Evaluator::Node {
 public:
  explicit ColumnNode(std::size_t position) : position_(position) {}
  Vector evaluate(const Rows& rows) const override {
    const Vector& column = rows.batch.columns[position_];
    return rows.selection == nullptr ? column : column.gather({rows.selection, rows.count});
  }

 private:
  std::size_t position_;
};

class ConstantNode final : public Evaluator::Node {
 public:
  explicit ConstantNode(Value value) : value_(std::move(value)) {
    const MemoryScope outlives_the_statement(nullptr);
    vector_ = Vector::constant(value_, 1);
  }
  Vector evaluate(const Rows& rows) const override { return vector_.repeated(0, rows.count); }
  Value value(const Bindings& /*bindings*/) const override { return value_; }

 private:
  Value value_;
  Vector vector_;
};

class BoundNode final : public Evaluator::Node {
 public:
  explicit BoundNode(Expr expr) : expr_(std::move(expr)) {}
  Vector evaluate(const Rows& rows) const override { return Vector::constant(value(rows.bindings), rows.count); }
  Value value(const Bindings& bindings) const override { return bound_value(*expr_, bindings); }

 private:
  Expr expr_;
};

// Computes an invariant expression for one row, on behalf of all.
class OnceNode final : public Evaluator::Node {
 public:
  explicit OnceNode(NodePtr inner) : inner_(std::move(inner)) {}
  Vector evaluate(const Rows& rows) const override {
    const Batch one_row{{}, 1};
    return inner_->evaluate({one_row, rows.bindings, nullptr, 1}).repeated(0, rows.count);
  }

 private:
  NodePtr inner_;
};

// A call or a cast. Without a kernel it only relabels its argument.
class KernelNode final : public Evaluator::Node {
 public:
  KernelNode(Kernel kernel, Type type, std::vector<Operand> arguments)
      : kernel_(kernel), type_(type), arguments_(std::move(arguments)) {}
  Vector evaluate(const Rows& rows) const override {
    if (kernel_ == nullptr) return arguments_[0].node->evaluate(rows).retyped(type_);
    std::vector<Vector> arguments;
    arguments.reserve(arguments_.size());
    for (const Operand& argument : arguments_) arguments.push_back(argument.node->evaluate(rows));
    Vector result = kernel_({arguments, rows.count, type_, rows.bindings.context});
    if (result.type() != type_) return result.retyped(type_);
    return result;
  }

 private:
  Kernel kernel_;
  Type type_;
  std::vector<Operand> arguments_;
};

Kernel cast_kernel(Type from, Type to) {
  if (is_relabel(from, to)) return nullptr;
  if (const std::optional<Cast> found = find_cast(from, to)) return found->kernel;
  throw SqlError(SqlState::CannotCoerce, "cannot cast type {} to {}", type_name(from), type_name(to));
}

NodePtr make_operator(const ExprNode& expr, std::vector<Operand> arguments) {
  using namespace evaluation;
  switch (expr.kind) {
    case ExprKind::Call:
      return std::make_unique<KernelNode>(std::get<Kernel>(expr.function->body), expr.type, std::move(arguments));
    case ExprKind::Cast:
      return std::make_unique<KernelNode>(cast_kernel(expr.arguments[0]->type, expr.type), expr.type,
                                          std::move(arguments));
    case ExprKind::Compare: return make_comparison(expr.op, std::move(arguments[0].node), std::move(arguments[1].node));
    case ExprKind::And:
    case ExprKind::Or: return make_connective(expr.kind, std::move(arguments));
    case ExprKind::Not: return make_not(std::move(arguments[0].node));
    case ExprKind::IsNull: return make_is_null(std::move(arguments[0].node));
    case ExprKind::Case: return make_case(expr.type, std::move(arguments));
    case ExprKind::Coalesce: return make_coalesce(expr.type, std::move(arguments));
    case ExprKind::InList: return make_in_list(std::move(arguments));
    case ExprKind::AnyOf:
    case ExprKind::AllOf: return make_quantified(expr, std::move(arguments[0]), std::move(arguments[1]));
    default: throw unsupported("a subquery in this position");
  }
}

bool widens_moment(const Expr& expr) {
  if (expr->kind != ExprKind::Cast || expr->type.typmod >= 0) return false;
  const Type from = expr->arguments[0]->type;
  if (expr->type.is(TypeId::Timestamp)) return from.is(TypeId::Date);
  return expr->type.is(TypeId::TimestampTz) && (from.is(TypeId::Date) || from.is(TypeId::Timestamp));
}

Operand compile(const Expr& expr, std::span<const Column> layout);

// PostgreSQL compares dates and timestamps of different types without a cast that could fail.
Operand compile_argument(const ExprNode& expr, std::size_t index, std::span<const Column> layout) {
  const Expr& argument = expr.arguments[index];
  if (expr.kind != ExprKind::Compare || !widens_moment(argument) || widens_moment(expr.arguments[1 - index])) {
    return compile(argument, layout);
  }
  Operand moment = compile(argument->arguments[0], layout);
  moment.node = evaluation::make_compared_moment(std::move(moment.node), argument->type);
  if (moment.invariant) moment.node = std::make_unique<OnceNode>(std::move(moment.node));
  return moment;
}

Operand compile(const Expr& expr, std::span<const Column> layout) {
  switch (expr->kind) {
    case ExprKind::Constant: return {std::make_unique<ConstantNode>(typed(expr->value, expr->type)), true};
    case ExprKind::KeyFilter: return {std::make_unique<ConstantNode>(Value::boolean(true)), true};
    case ExprKind::Parameter: return {std::make_unique<BoundNode>(expr), true};
    case ExprKind::Column: {
      const auto found = std::ranges::find(layout, expr->index, &Column::id);
      if (found == layout.end()) return {std::make_unique<BoundNode>(expr), true};
      return {std::make_unique<ColumnNode>(found - layout.begin()), false};
    }
    default: break;
  }
  bool invariant = expr->function == nullptr || expr->function->volatility != Volatile;
  std::vector<Operand> arguments;
  for (std::size_t index = 0; index < expr->arguments.size(); ++index) {
    arguments.push_back(compile_argument(*expr, index, layout));
    invariant = invariant && arguments.back().invariant;
  }
  NodePtr node = make_operator(*expr, std::move(arguments));
  if (invariant) node = std::make_unique<OnceNode>(std::move(node));
  return {std::move(node), invariant};
}

}  // namespace

Evaluator::Evaluator(const Expr& expr, std::span<const Column> layout)
    : root_(compile(expr, layout).node), type_(expr->type) {}

Vector Evaluator::evaluate(const Batch& batch, const Bindings& bindings) const {
  if (batch.rows == 0) return {type_, 0};
  return root_->evaluate({batch, bindings, nullptr, batch.rows});
}

std::vector<RowIndex> Evaluator::select(const Batch& batch, const Bindings& bindings) const {
  if (batch.rows == 0) return {};
  return root_->select({batch, bindings, nullptr, batch.rows});
}

Vector Evaluator::evaluate(const Batch& batch, Selection rows, const Bindings& bindings) const {
  if (rows.empty()) return {type_, 0};
  return root_->evaluate({batch, bindings, rows.data(), rows.size()});
}

Value evaluate_once(const Expr& expr, const Bindings& bindings) {
  if (expr->kind == ExprKind::Constant) return typed(expr->value, expr->type);
  if (expr->kind == ExprKind::Parameter || expr->kind == ExprKind::Column) return bound_value(*expr, bindings);
  return compile(expr, {}).node->value(bindings);
}

}  // namespace sluice
