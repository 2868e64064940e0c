#include "sql/binding/scope.h"

#include <algorithm>

namespace sluice::binding {

std::string_view clause_name(Clause clause) {
  switch (clause) {
    case Clause::From: return "FROM clause of their own query level";
    case Clause::FromFunction: return "functions in FROM";
    case Clause::JoinCondition: return "JOIN conditions";
    case Clause::Where: return "WHERE";
    case Clause::GroupBy: return "GROUP BY";
    case Clause::Having: return "HAVING";
    case Clause::Select: return "SELECT";
    case Clause::OrderBy: return "ORDER BY";
    case Clause::DistinctOn: return "DISTINCT ON";
    case Clause::Limit: return "LIMIT";
    case Clause::Offset: return "OFFSET";
    case Clause::Values: return "VALUES";
    case Clause::Filter: return "FILTER";
    case Clause::WindowDefinition: return "window definitions";
    case Clause::WindowFrame: return "window frames";
    case Clause::Update: return "UPDATE";
    case Clause::Arguments: return "EXECUTE or CALL arguments";
    case Clause::Policy: return "policy expressions";
  }
  return {};
}

void Relation::hide_last_columns(std::size_t count) {
  hidden_columns.assign(columns.end() - static_cast<std::ptrdiff_t>(count), columns.end());
  columns.resize(columns.size() - count);
}

const LiftedCall* Scope::find_call(const Expr& expr, CallKind kind) const {
  if (calls.empty()) return nullptr;
  ColumnSet read = columns_read(expr);
  for (auto call = deferred.rbegin(); call != deferred.rend(); ++call) {
    if (intersects(ids_of(call->results), read)) add_columns_read(call->arguments, read);
  }
  const auto found = std::ranges::find_if(
      calls, [&](const LiftedCall& call) { return call.kind == kind && read.contains(call.result); });
  return found == calls.end() ? nullptr : &*found;
}

void Scope::check_allowed(CallKind kind, int offset) const {
  if (clause_allows(clause, kind)) return;
  const auto refuse = [&](SqlState state, std::string_view calls_name) {
    throw SqlError(state, "{} are not allowed in {}", calls_name, clause_name(clause)).at(offset);
  };
  switch (kind) {
    case CallKind::Aggregate: refuse(SqlState::GroupingError, "aggregate functions"); break;
    case CallKind::Grouping: refuse(SqlState::GroupingError, "grouping operations"); break;
    case CallKind::Window: refuse(SqlState::WindowingError, "window functions"); break;
    case CallKind::SetReturning: refuse(SqlState::FeatureNotSupported, "set-returning functions"); break;
  }
}

const Relation* Scope::last_round() const {
  const auto found =
      std::ranges::find_if(relations, [](const auto& relation) { return relation->last_round_of != nullptr; });
  return found == relations.end() ? nullptr : found->get();
}

bool Scope::lifts_literals() const {
  if (binding.context.literals.empty() || (clause != Clause::Where && clause != Clause::JoinCondition)) return false;
  // A subquery that is bound once may stand for two in the text.
  for (const Scope* outer = parent; outer != nullptr; outer = outer->parent) {
    if (outer->matches_subqueries) return false;
  }
  return true;
}

bool clause_allows(Clause clause, CallKind kind) {
  if (clause == Clause::Select || clause == Clause::OrderBy || clause == Clause::DistinctOn) return true;
  if (clause == Clause::WindowDefinition) return kind != CallKind::Window;
  if (kind == CallKind::SetReturning) return clause == Clause::GroupBy || clause == Clause::FromFunction;
  return clause == Clause::Having && kind != CallKind::Window;
}

void add_columns_read(const std::vector<Expr>& expressions, ColumnSet& columns) {
  for (const Expr& expr : expressions) columns.merge(columns_read(expr));
}

}  // namespace sluice::binding
