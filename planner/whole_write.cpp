#include "planner/whole_write.h"

#include <algorithm>

#include "planner/rewrites/rewrites.h"
#include "pushdown/writes/write_text.h"

namespace sluice {
namespace {

std::string obstacle_to(const BoundWrite& write, const Settings& settings) {
  const auto scans = [&](const auto& test) {
    return contains_node(write.rows.plan, [&](const Plan& node) {
      return node->as<Scan>() != nullptr && test(*node->as<Scan>()->table);
    });
  };
  if (!settings.flag("pushdown") || !settings.flag("filter_pushdown")) return "pushdown is off";
  if (scans([&](const Table& table) { return !table.source || table.source->name != write.table->source->name; }))
    return "it reads a table that is elsewhere";
  if (write.allowed) return "a policy checks its new rows";
  if (write.returning && !write.returning->carried.empty()) return "RETURNING reads another table";
  const bool is_postgres = write_dialect(*write.table->source) == WriteDialect::Postgres;
  const std::vector<ForeignKey>& keys = write.table->foreign_keys;
  const auto cascades_here = [&](const ForeignKey& key) {
    return key.target_table == write.table->oid && key.on_delete != 'a' && key.on_delete != 'r';
  };
  // Other sources act on a foreign key after each row, which changes the rows that are still to be looked at.
  if (write.kind == WriteStatement::Kind::Delete && !is_postgres &&
      std::any_of(keys.begin(), keys.end(), cascades_here))
    return "a deletion changes other rows of the table";
  if (write.kind != WriteStatement::Kind::Insert) return {};
  const bool is_plain =
      !write.conflict && !write.inserted.empty() && scans([](const Table& /*table*/) { return true; }) &&
      std::none_of(write.inserted.begin(), write.inserted.end(), [](const WrittenColumn& it) { return it.is_default; });
  return is_plain && is_postgres ? "" : "the gateway computes its rows";
}

}  // namespace

TranslatedWrite plan_whole_write(const BoundWrite& write, const PlanRequest& request) {
  if (std::string obstacle = obstacle_to(write, request.settings); !obstacle.empty())
    return {std::nullopt, std::move(obstacle)};
  ColumnFactory columns = write.rows.columns;
  RewriteContext context{columns, request, {}, HintBook(write.rows.hints)};
  std::vector<ColumnAssignment> values;
  for (const WrittenColumn& column : write.kind == WriteStatement::Kind::Insert ? write.inserted : write.updated) {
    values.push_back({column.column, column.place ? column_ref(write.rows.result[*column.place].column) : nullptr});
    if (column.place) context.result.insert(values.back().value->index);
  }
  Plan rows = rewrite(write.rows.plan, context);
  for (; rows->as<Project>() != nullptr; rows = rows->input()) {
    const std::vector<Assignment>& computed = rows->as<Project>()->columns;
    if (std::any_of(computed.begin(), computed.end(), [](const Assignment& it) { return is_volatile(it.value); }))
      break;
    const Substitution definitions = substitution_of(computed);
    for (ColumnAssignment& value : values) {
      if (value.value) value.value = substitute(value.value, definitions);
    }
  }
  return translate_write(write, rows, values, {*write.table->source, request.session, request.parameters});
}

}  // namespace sluice
