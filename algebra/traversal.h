#pragma once

#include <functional>
#include <set>
#include <unordered_map>

#include "algebra/plan.h"

namespace sluice {

using ColumnSet = std::set<ColumnId>;
using Substitution = std::unordered_map<ColumnId, Expr>;
using ExprMapper = std::function<Expr(const Expr&)>;

ColumnSet ids_of(const std::vector<Column>& columns);
bool is_subset(const ColumnSet& part, const ColumnSet& whole);
bool intersects(const ColumnSet& left, const ColumnSet& right);

// Whether `test` holds for any node of the expression. Does not enter subqueries' plans.
bool contains(const Expr& expr, const std::function<bool(const Expr&)>& test);
// Rebuilds the expression from the leaves up. Does not enter subqueries' plans.
Expr transform(const Expr& expr, const ExprMapper& mapper);

// The columns that an expression reads from outside itself, those of its subqueries included.
ColumnSet columns_read(const Expr& expr);
// The columns that an operator reads: in its expressions, sort keys and so on.
ColumnSet columns_read(const Operator& op);
// The columns that a plan reads and does not define: its references to outer queries.
std::vector<Column> outer_columns(const Plan& plan);

// Replaces column references, inside subqueries too.
Expr substitute(const Expr& expr, const Substitution& substitution);

void for_each_expression(const Operator& op, const std::function<void(const Expr&)>& visitor);
Operator map_expressions(const Operator& op, const ExprMapper& mapper);
// Applies `mapper` to each expression of each node of the plan. Does not enter subqueries' plans.
Plan map_plan_expressions(const Plan& plan, const ExprMapper& mapper);

// Whether `test` holds for any node of the plan, those of subqueries included.
bool contains_node(const Plan& plan, const std::function<bool(const Plan&)>& test);
void for_each_node(const Plan& plan, const std::function<void(const Plan&)>& visit);  // likewise, parents first

bool is_volatile(const Expr& expr);
bool is_volatile(const Plan& plan);
// Whether evaluating the expression can raise an error.
bool can_fail(const Expr& expr);

// A plan in which each column that `plan` defines has a new id, so that both can stand in one query.
// `renamed` gets the new column for each old id.
Plan copy_plan(const Plan& plan, ColumnFactory& columns, std::unordered_map<ColumnId, Column>& renamed);

}  // namespace sluice
