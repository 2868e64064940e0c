#pragma once

#include <optional>
#include <vector>

#include "algebra/traversal.h"

namespace sluice {

// Small questions about the shape of plans and expressions, which all parts of the planner ask.

std::vector<const Scan*> scans_of(const Plan& plan);
// The source of the first table that the plan reads, and that of all its tables. Null if there is none.
const Source* first_source(const Plan& plan);
const Source* only_source(const Plan& plan);

// For a plan that starts with any number of filters: what is below them, their terms, and the table below them or null.
const Plan& below_filters(const Plan& plan);
std::vector<Expr> filter_terms(const Plan& plan);
const Scan* filtered_scan(const Plan& plan);

// The column that a scan gives for this position of its table.
std::optional<ColumnId> column_at(const Scan& scan, int position);

bool is_column(const Expr& expr, ColumnId id);
bool is_null_constant(const Expr& expr);
bool has_term(const std::vector<Expr>& terms, const Expr& wanted);
bool is_key_filter(const Expr& term);
// Whether the term says that its first argument is one of some values: =, IN or = ANY.
bool lists_values(const Expr& term);
// Whether it has one value throughout a run, but may have another in the next.
bool varies_between_runs(const Expr& expr);
// The expression without the casts around it that change neither its value nor how it compares.
const Expr& without_relabelling(const Expr& expr);

bool is_barrier(const Plan& plan);
// Whether evaluating the expression tells nothing of a row but its result: it cannot fail, and has no effects.
bool is_leak_proof(const Expr& expr);

ColumnSet united(ColumnSet left, const ColumnSet& right);
std::vector<Column> columns_among(const std::vector<Column>& columns, const ColumnSet& needed);

}  // namespace sluice
