#include "planner/explain/index_advice.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "algebra/properties.h"
#include "catalog/statistics.h"
#include "functions/function.h"
#include "planner/inspection.h"
#include "pushdown/source_profile.h"

namespace sluice {
namespace {

constexpr double kFewestRowsForIndex = 1000;

// What a term compares with values that are the same for all rows, in a way that an index could serve.
Expr searched_operand(const Expr& term) {
  const bool searches = (term->kind == ExprKind::Compare && term->op != CompareOp::NotEqual) ||
                        term->kind == ExprKind::InList || term->kind == ExprKind::AnyOf ||
                        term->kind == ExprKind::KeyFilter;
  if (!searches) return nullptr;
  if (term->kind == ExprKind::KeyFilter) return term->arguments[0];
  const bool commuted = term->kind == ExprKind::Compare && is_fixed(term->arguments[0]);
  const bool has_values = commuted || std::all_of(term->arguments.begin() + 1, term->arguments.end(), is_fixed);
  return has_values ? term->arguments[commuted ? 1 : 0] : nullptr;
}

std::optional<int> position_in(const Scan& scan, const Expr& operand) {
  const ColumnSet read = columns_read(operand);
  for (std::size_t i = 0; i < scan.columns.size() && read.size() == 1; ++i) {
    if (read.contains(scan.columns[i].id)) return scan.positions[i];
  }
  return std::nullopt;
}

bool could_use_index(const Table& table) {
  const bool is_stored = table.kind != TableKind::View && table.kind != TableKind::Foreign;
  const bool is_small = table.statistics && table.statistics->rows && *table.statistics->rows < kFewestRowsForIndex;
  return is_stored && !is_small && profile_of(*table.source).has_indexes;
}

std::vector<IndexAdvice> advice_on(const Scan& scan, const std::vector<Expr>& terms) {
  const Table& table = *scan.table;
  std::vector<IndexAdvice> found;
  for (const Expr& term : terms) {
    const Expr searched = searched_operand(term);
    const std::optional<int> position = searched ? position_in(scan, searched) : std::nullopt;
    if (!position) continue;
    const Expr& operand = without_relabelling(searched);
    const auto index = std::find_if(table.indexes.begin(), table.indexes.end(),
                                    [&](const Index& one) { return one.columns.front() == *position; });
    IndexAdvice advice = {IndexAdvice::Kind::Missing, table.schema + "." + table.name, table.columns[*position].name};
    if (operand->kind == ExprKind::Column) {
      if (index != table.indexes.end()) return {};
      if (!could_use_index(table)) continue;
    } else if (index != table.indexes.end() && (operand->kind == ExprKind::Cast || operand->kind == ExprKind::Call)) {
      const bool casts = operand->kind == ExprKind::Cast;
      advice.kind = casts ? IndexAdvice::Kind::Cast : IndexAdvice::Kind::Wrapped;
      advice.index = index->name;
      advice.wrapping = casts ? type_name(operand->type) : std::string(operand->function->name);
    } else {
      continue;
    }
    const auto is_known = [&](const IndexAdvice& known) { return known.column == advice.column; };
    if (std::none_of(found.begin(), found.end(), is_known)) found.push_back(std::move(advice));
  }
  std::stable_partition(found.begin(), found.end(), [](const IndexAdvice& one) { return !one.index.empty(); });
  return found;
}

void collect(const Plan& plan, std::vector<IndexAdvice>& advice) {
  if (const Scan* scan = filtered_scan(plan)) {
    for (IndexAdvice& one : advice_on(*scan, filter_terms(plan))) advice.push_back(std::move(one));
  }
  for (const Plan& input : below_filters(plan)->inputs) collect(input, advice);
}

}  // namespace

std::string IndexAdvice::text() const {
  if (kind == Kind::Missing) return fmt::format("No index of {} begins with {}", table, column);
  const std::string cause = kind == Kind::Cast ? fmt::format("The cast of {} to {}", column, wrapping)
                                               : fmt::format("Applying {} to {}", wrapping, column);
  return fmt::format("{} keeps the source from using the index {} of {}", cause, index, table);
}

std::string IndexAdvice::remedy() const {
  if (kind == Kind::Missing) return fmt::format("Create an index on {} of {} at the source.", column, table);
  return fmt::format("Compare {} itself with a value of its own type, so that the index {} can be used.", column,
                     index);
}

std::vector<IndexAdvice> index_advice(const Plan& fragment) {
  std::vector<IndexAdvice> advice;
  collect(fragment, advice);
  return advice;
}

}  // namespace sluice
