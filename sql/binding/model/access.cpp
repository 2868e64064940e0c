#include "sql/binding/model/access.h"

#include <algorithm>
#include <utility>

#include "catalog/source_credentials.h"
#include "catalog/statistics.h"
#include "catalog/view.h"
#include "functions/system/session_info.h"
#include "sql/binding/model/stored_sql.h"

namespace sluice::binding {
namespace {

SqlError denied(const Table& table) {
  std::string_view kind = "table";
  if (table.kind == TableKind::View) kind = "view";
  if (table.kind == TableKind::MaterializedView) kind = "materialized view";
  return {SqlState::InsufficientPrivilege, "permission denied for {} {}", kind, table.name};
}

SqlError no_user_mapping(const User& user) {
  return {SqlState::UndefinedObject, "user mapping not found for {}", quoted(user.name)};
}

// A statement connects as its session's user, whatever views it reads.
void require_account(Binding& binding, const Table& table) {
  if (!table.source || !table.source->config) return;
  const SourceConfig& source = *table.source->config;
  const User& holder = binding.context.names.user();
  if (credential_for(binding.session_user(), source) != nullptr || holder.admin || uses_source_account(holder, source))
    return;
  throw no_user_mapping(binding.session_user());
}

// Policies and masks are an admin's words, so they may read any table; but its own policies bind the same user.
Expr bind_protection(Binding& binding, const std::string& sql, const LiteralStyle& style, const Relation& row,
                     const TableColumn* column) {
  const Table& table = *row.table;
  for (const Binding* level = &binding; level != nullptr; level = level->outer) {
    if (level->protected_table != table.oid || column != nullptr) continue;
    throw SqlError(SqlState::InvalidObjectDefinition, "infinite recursion detected in policy for relation {}",
                   quoted(table.name));
  }
  try {
    const User& subject = binding.policy_subject();
    NestedBinding inner(binding, binding.context.names.as_role(""), sql, style);
    inner->subject = &subject;
    inner->protected_table = column == nullptr ? table.oid : 0;
    return bind_row_expression(*inner, sql, row, column);
  } catch (const SqlError& error) {
    if (error.state() == SqlState::InvalidObjectDefinition) throw;
    throw SqlError(error.state(), "a {} of table {} cannot be applied", column == nullptr ? "policy" : "mask",
                   quoted(table.name))
        .with_hint("An admin finds the reason in sys.policies.");
  }
}

enum class Judged : std::uint8_t { StoredRow, NewRow };

// Any one of the permissive policies, and all of the restrictive ones.
Expr combined_policies(Binding& binding, const Relation& row, Right command, Judged judged) {
  const User& user = binding.policy_subject();
  std::vector<Expr> permissive;
  std::vector<Expr> required;
  for (const auto& [name, policy] : row.table->protection->policies) {
    const std::string& sql = judged == Judged::NewRow && !policy.check.empty() ? policy.check : policy.condition;
    if (sql.empty() || policy.command.value_or(command) != command ||
        std::ranges::none_of(policy.roles, [&](const auto& role) { return user.is(role); })) {
      continue;
    }
    (policy.restrictive ? required : permissive).push_back(bind_protection(binding, sql, policy.style, row, nullptr));
  }
  required.insert(required.begin(), disjunction(permissive));
  return conjunction(required);
}

bool filters_rows(const Binding& binding, const Table& table) {
  if (!table.protection || binding.describes != nullptr || !table.protection->filters_rows_of(binding.policy_subject()))
    return false;
  const SessionInfo* session = binding.context.evaluation.session;
  if (session == nullptr || session->settings().flag("row_security")) return true;
  throw SqlError(SqlState::InsufficientPrivilege, "query would be affected by row-level security policy for table {}",
                 quoted(table.name));
}

std::vector<Assignment> apply_masks(Binding& binding, Relation& relation) {
  const Table& table = *relation.table;
  std::vector<Assignment> masked;
  if (!table.protection || binding.describes != nullptr || binding.subject != nullptr) return masked;
  const Relation stored = relation;
  for (const auto& entry : table.protection->masks) {
    const Mask& mask = entry.second;
    if (!mask.applies_to(binding.policy_subject())) continue;
    const std::optional<int> position = table.position_of(entry.first);
    // Its values may be there under another name.
    if (!position) {
      throw SqlError(SqlState::UndefinedColumn, "a mask of table {} has lost its column", quoted(table.name))
          .with_hint("An admin finds it in sys.policies.");
    }
    const TableColumn& column = table.columns[*position];
    const Expr value = bind_protection(binding, mask.expression, mask.style, stored, &column);
    masked.push_back({binding.columns.make(column.type, column.name), value});
    relation.columns[*position] = {column.name, {column_ref(masked.back().column)}};
    binding.keep_secret(Secrecy::Rows);
  }
  return masked;
}

// Each gets a column that no plan gives, so that nothing can read it.
void forbid_columns(Binding& binding, Relation& relation) {
  const Table& table = *relation.table;
  const User& user = binding.context.names.user();
  if (user.may(Right::Select, table)) return;
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    const TableColumn& column = table.columns[index];
    if (user.may(Right::Select, table, column.name)) continue;
    const Column stand_in = binding.columns.make(column.type, column.name);
    binding.forbidden.emplace(stand_in.id, denied(table));
    relation.columns[index].value = {column_ref(stand_in)};
  }
}

}  // namespace

void require_right(const NameResolver& names, Right right, const Table& table, std::span<const std::string> columns) {
  const User& user = names.user();
  const auto has_right = [&](const std::string& column) { return user.may(right, table, column); };
  if (columns.empty() ? !user.may(right, table) : !std::ranges::all_of(columns, has_right)) throw denied(table);
  if (!table.source || !table.source->config || right == Right::Select) return;
  if (credential_for(user, *table.source->config) == nullptr && !uses_source_account(user, *table.source->config))
    throw no_user_mapping(user);
}

TablePtr readable_table(Binding& binding, const TablePtr& table) {
  if (!binding.context.names.user().may_on_some_column(Right::Select, *table)) throw denied(*table);
  if (binding.describes != nullptr) return table;
  require_account(binding, *table);
  const User& user = binding.session_user();
  if (binding.outer != nullptr && !user.reads_freely(*table)) {
    const bool is_known = binding.outermost().context.names.has_schema(table->schema) && user.may_select(*table);
    binding.keep_secret(is_known ? Secrecy::Rows : Secrecy::Tables);
  }
  const bool has_own_account =
      table->source && table->source->config && !user.admin && credential_for(user, *table->source->config) != nullptr;
  const bool is_protected = table->protection && table->protection->hides_anything_from(binding.policy_subject());
  if (!has_own_account && !is_protected) return table;
  binding.keep_secret(Secrecy::Rows);
  if (!table->statistics) return table;

  // The choice of a plan would otherwise tell how common a value is.
  auto statistics = std::make_shared<TableStatistics>(*table->statistics);
  for (ColumnStatistics& column : statistics->columns)
    column = {column.distinct, column.null_fraction, column.width, column.correlation, {}, {}, {}, {}};
  auto stand_in = std::make_shared<Table>(*table);
  stand_in->statistics = std::move(statistics);
  return stand_in;
}

Plan behind_barrier(Plan plan) { return make_plan(Limit{.count = nullptr, .barrier = true}, {std::move(plan)}); }

Relation protected_relation(Binding& binding, Relation scan, Right command, bool reads_columns) {
  if (filters_rows(binding, *scan.table)) {
    std::vector<Expr> conditions = {combined_policies(binding, scan, command, Judged::StoredRow)};
    if (command != Right::Select && reads_columns)
      conditions.push_back(combined_policies(binding, scan, Right::Select, Judged::StoredRow));
    scan.plan = behind_barrier(filtered(scan.plan, conjunction(conditions)));
    binding.keep_secret(Secrecy::Rows);
  }
  return masked_relation(binding, std::move(scan));
}

Relation masked_relation(Binding& binding, Relation row) {
  if (const std::vector<Assignment> masked = apply_masks(binding, row); !masked.empty())
    row.plan = extended(row.plan, masked);
  forbid_columns(binding, row);
  return row;
}

Expr new_row_condition(Binding& binding, const TablePtr& table, Right command, std::span<const Expr> row,
                       bool reads_columns) {
  if (!filters_rows(binding, *table)) return nullptr;
  Relation relation{table->name, {}, one_row(), table};
  for (const Expr& value : row) relation.columns.push_back({table->columns[relation.columns.size()].name, {value}});
  std::vector<Expr> conditions = {combined_policies(binding, relation, command, Judged::NewRow)};
  if (reads_columns) conditions.push_back(combined_policies(binding, relation, Right::Select, Judged::StoredRow));
  return conjunction(conditions);
}

}  // namespace sluice::binding
