#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pushdown/translator.h"
#include "sql/bound_write.h"

// Writes, and clauses of writes, that a source can run by itself with exactly PostgreSQL's effect.
namespace sluice {

struct TranslatedWrite {
  std::optional<SourceQuery> query;  // with the present values of the parameters
  std::string reason = {};           // why there is none
};

// An UPDATE or DELETE of the rows of `rows`, or an INSERT of one row for each. `values` read its columns. With
// RETURNING, its result is laid out as in row_statements.h.
TranslatedWrite translate_write(const BoundWrite& write, const Plan& rows, const std::vector<ColumnAssignment>& values,
                                const TranslationContext& context);

// The ON CONFLICT clause that was bound for the source.
TranslatedWrite translate_conflict(const BoundWrite& write, const TranslationContext& context);

}  // namespace sluice
