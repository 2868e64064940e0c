#include "sql/binding/binding.h"

#include <algorithm>
#include <utility>

#include "algebra/traversal.h"
#include "catalog/user.h"

namespace sluice::binding {
namespace {

constexpr int kMaxParameters = 65535;

// BETWEEN, NULLIF and others use an operand twice, but one plan node must define each column.
// While binding, the `index` of a subquery expression tells which one it is.
class SubqueryCopier {
 public:
  SubqueryCopier(ColumnFactory& columns, std::size_t subqueries) : columns_(columns), seen_(subqueries) {}

  Plan separate(const Plan& plan) {
    return map_plan_expressions(plan, [&](const Expr& root) {
      return transform(root, [&](const Expr& expr) { return is_subquery(expr) ? separate(*expr) : expr; });
    });
  }

 private:
  Expr separate(ExprNode node) {
    node.subquery = separate(node.subquery);
    if (seen_[node.index]) copy(node);
    seen_[node.index] = true;
    node.index = 0;
    return make_expr(std::move(node));
  }

  void copy(ExprNode& node) {
    std::unordered_map<ColumnId, Column> renamed;
    node.subquery = copy_plan(node.subquery, columns_, renamed);
    Substitution substitution;
    for (const auto& [id, column] : renamed) substitution.emplace(id, column_ref(column));
    for (Expr& argument : node.arguments) argument = substitute(argument, substitution);
  }

  ColumnFactory& columns_;
  std::vector<bool> seen_;
};

}  // namespace

Binding::Binding(const BindContext& given, std::vector<Type> parameter_types, const WrittenHints& written)
    : context(given),
      hints(written, given.attached_hints),
      parameter_types_(std::move(parameter_types)),
      first_lifted_(parameter_types_.size()) {}

void Binding::check_readable(const Target& column, int offset) const {
  if (forbidden.empty() || column.value.expr->kind != ExprKind::Column) return;
  const auto found = forbidden.find(column.value.expr->index);
  if (found != forbidden.end()) throw SqlError(found->second).at(offset);
}

void Binding::keep_secret(Secrecy secrecy) {
  Secrecy& kept = outermost().secrecy_;
  if (!session_user().admin) kept = std::max(kept, secrecy);
}

void Binding::continue_from(Binding& statement) {
  outer = &statement;
  depth = statement.depth + 1;
  columns = std::move(statement.columns);
  subqueries_ = statement.subqueries_;
  hints.continue_from(statement.hints);
}

void Binding::return_to(Binding& statement, int offset) {
  statement.columns = std::move(columns);
  statement.subqueries_ = subqueries_;
  statement.cacheable &= cacheable;
  statement.hints.add_nested(hints, offset);
}

Operand Binding::parameter_reference(int number, int offset) {
  const int limit = context.infer_parameters ? kMaxParameters : static_cast<int>(parameter_types_.size());
  if (number < 1 || number > limit) {
    throw SqlError(SqlState::UndefinedParameter, "there is no parameter ${}", number).at(offset);
  }
  const auto index = static_cast<std::uint32_t>(number - 1);
  if (index >= parameter_types_.size()) parameter_types_.resize(index + 1, types::Unknown);
  Operand reference{parameter(index, parameter_types_[index]), offset};
  if (reference.is_unknown()) untyped_references_.emplace(reference.expr, offset);
  return reference;
}

Expr Binding::infer_parameter(const Operand& reference, Type type) {
  const std::uint32_t index = reference.expr->index;
  Type& known = parameter_types_[index];
  if (!known.is(TypeId::Unknown) && !known.same_base(type)) {
    throw SqlError(SqlState::AmbiguousParameter, "inconsistent types deduced for parameter ${}", index + 1)
        .with_detail(fmt::format("{} versus {}", type_name(known), type_name(type)))
        .at(reference.offset);
  }
  known = type.with_typmod(-1).with_collation(Collation::Default);
  untyped_references_.erase(reference.expr);
  return parameter(index, known);
}

Operand Binding::refreshed(const Operand& operand) {
  if (operand.expr->kind != ExprKind::Parameter || !operand.is_unknown()) return operand;
  const Type known = parameter_types_[operand.expr->index];
  return known.is(TypeId::Unknown) ? operand : operand.with(infer_parameter(operand, known));
}

Operand Binding::lift(const Operand& constant) {
  if (constant.origin == Operand::Origin::Computed || constant.expr->value.is_null()) return constant;
  // The grammar folds a minus sign into a number, which then starts one byte before its literal.
  const auto start = static_cast<std::size_t>(constant.literal_offset);
  const auto literal = std::lower_bound(context.literals.begin(), context.literals.end(), start,
                                        [](const Literal& left, std::size_t right) { return left.offset < right; });
  if (literal == context.literals.end() || literal->offset > start + 1) return constant;
  const bool negated = literal->offset != start;
  if (negated && literal->text.front() == '\'') return constant;

  const auto index = static_cast<std::uint32_t>(first_lifted_ + lifted_.size());
  const auto position = static_cast<std::size_t>(literal - context.literals.begin());
  lifted_.push_back({position, constant.type(), constant.expr->value, negated});
  return constant.with(parameter(index, constant.type()));
}

Expr Binding::subquery_expression(ExprKind kind, Type type, Plan plan, std::vector<Expr> arguments) {
  return make_expr({.kind = kind,
                    .type = type,
                    .arguments = std::move(arguments),
                    .index = subqueries_++,
                    .subquery = std::move(plan)});
}

void Binding::check_parameters() const {
  const auto undetermined = [](SqlState state, std::size_t index) {
    return SqlError(state, "could not determine data type of parameter ${}", index + 1);
  };
  for (const auto& [reference, offset] : untyped_references_) {
    if (parameter_types_[reference->index].is(TypeId::Unknown)) continue;
    throw undetermined(SqlState::AmbiguousParameter, reference->index).at(offset);
  }
  for (std::size_t index = 0; index < parameter_types_.size(); ++index) {
    if (parameter_types_[index].is(TypeId::Unknown)) throw undetermined(SqlState::IndeterminateDatatype, index);
  }
}

BoundQuery Binding::finish(const Subquery& query) {
  check_parameters();
  if (!forbidden.empty()) {
    for (const Column column : outer_columns(query.plan)) check_readable({"", {column_ref(column)}}, -1);
    for (const Target& target : query.targets) check_readable(target, -1);
  }
  BoundQuery bound;
  bound.plan = subqueries_ == 0 ? query.plan : SubqueryCopier(columns, subqueries_).separate(query.plan);
  for (const Target& target : query.targets) {
    bound.result.push_back({target.name, column_of(target.value.expr), target.table_oid, target.column_number});
  }
  bound.columns = std::move(columns);
  bound.parameter_types = std::move(parameter_types_);
  bound.lifted = std::move(lifted_);
  bound.cacheable = cacheable;
  bound.secrecy = secrecy_;
  bound.hints = hints.finish();
  return bound;
}

}  // namespace sluice::binding
