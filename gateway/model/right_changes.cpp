#include <utility>

#include "catalog/grant_index.h"
#include "gateway/model/changes.h"
#include "gateway/statements/relation_errors.h"

namespace sluice {
namespace {

using Target = ChangeRights::Target;

// One role's holdings, as a statement changes them. What the file grants is revoked by an exception.
class HoldingsEditor {
 public:
  HoldingsEditor(const std::string& role, ModelEditor& editor)
      : stored_(editor.stored.holdings[role]), file_(in(editor.file(), role)), before_(in(editor.model(), role)) {}

  void grant(const Grant& grant) {
    stored_.exceptions.erase(grant);
    stored_.grants.insert(grant);
  }

  void revoke(const Grant& grant) {
    stored_.grants.erase(grant);
    const bool of_table = !grant.on.name.empty() && grant.column.empty();
    const bool is_implied = of_table ? grant.on.name != kEveryName && pattern_covers(before_, grant.right, grant.on)
                                     : grant.right >= Right::Create;
    if (is_implied || file_.grants.contains(grant)) stored_.exceptions.insert(grant);
    if (!of_table) return;
    for (auto next = before_.grants.upper_bound(grant);
         next != before_.grants.end() && next->right == grant.right && next->on == grant.on; ++next) {
      revoke(*next);
    }
  }

  // The pattern covers the tables to come, and the present ones keep what they have.
  void set_for_future(Right right, const std::string& schema, const std::vector<TablePtr>& tables, bool grants) {
    const Grant pattern{right, {schema, std::string(kEveryName)}};
    for (const TablePtr& table : tables) {
      const Grant own{right, name_of(*table)};
      const bool is_covered = pattern_covers(before_, right, own.on);
      if (grants && !is_covered && !before_.grants.contains(own)) stored_.exceptions.insert(own);
      if (!grants && is_covered) grant(own);
    }
    grants ? grant(pattern) : revoke(pattern);
  }

 private:
  static const Holdings& in(const Model& model, const std::string& role) {
    static const Holdings none;
    const auto found = model.holdings.find(role);
    return found != model.holdings.end() ? found->second : none;
  }

  Holdings& stored_;
  const Holdings& file_;
  const Holdings& before_;
};

std::vector<TablePtr> tables_of(const TableName& name, Target target, const ModelEditor& editor) {
  if (target == Target::Tables) return {editor.table(name)};
  const Schema* schema = editor.schema(name.name);
  if (target != Target::TablesOfSchemas && !editor.user().owns(schema != nullptr ? schema->owner : ""))
    throw SqlError(SqlState::InsufficientPrivilege, "permission denied for schema {}", name.name);
  std::vector<TablePtr> tables;
  if (schema == nullptr || target == Target::Schemas) return tables;
  if (!schema->load_error.empty()) throw SqlError(SqlState::SourceUnreachable, "{}", schema->load_error);
  for (const auto& entry : schema->tables) {
    if (editor.user().sees(*entry.second) && entry.first != kEveryName) tables.push_back(entry.second);
  }
  return tables;
}

std::vector<Grant> grants_on(const TableName& object, const ChangeRights& change, const ModelEditor& editor) {
  std::vector<Grant> grants;
  const std::vector<TablePtr> tables = tables_of(object, change.target, editor);
  for (const auto& [right, columns] : change.rights) {
    if (change.target == Target::Schemas) grants.push_back({right, {object.name, ""}});
    for (const TablePtr& table : tables) {
      editor.require_owner(*table);
      if (columns.empty()) grants.push_back({right, name_of(*table)});
      for (const std::string& column : columns)
        grants.push_back({right, name_of(*table), table->columns[position_of_column(*table, column)].name});
    }
  }
  return grants;
}

void change_future_rights(const TableName& schema, const ChangeRights& change, HoldingsEditor& holdings,
                          const ModelEditor& editor) {
  editor.require_admin("change default privileges");
  const std::vector<TablePtr> tables = tables_of(schema, change.target, editor);
  for (const auto& [right, columns] : change.rights) {
    if (!columns.empty())
      throw SqlError(SqlState::InvalidGrantOperation, "default privileges cannot be set for columns");
    holdings.set_for_future(right, schema.name, tables, change.grants);
  }
}

// Checked against the table, and with its table names qualified.
std::string row_expression(const SqlText& written, const TablePtr& table, const TableColumn* column,
                           const ModelEditor& editor) {
  std::vector<TableReference> references;
  try {
    check_row_expression(written.text, editor.style(), table, column, {editor.names(), editor.request.evaluation()},
                         [&](const TableReference& reference) { references.push_back(reference); });
  } catch (const SqlError& error) {
    throw moved(error, written.offset);
  }
  return ModelEditor::qualified(written.text, std::move(references));
}

const Protection& protection_in(const Model& model, const Table& table) {
  static const Protection none;
  const auto found = model.protections.find(name_of(table));
  return found != model.protections.end() ? found->second : none;
}

// Null, after a notice, when it is not there and need not be.
TablePtr table_to_protect(const TableName& name, bool may_be_missing, const ModelEditor& editor) {
  if (may_be_missing && !editor.names().find_table(name.schema, name.name)) {
    editor.notice(fmt::format("relation {} does not exist, skipping", quoted(name.name)));
    return nullptr;
  }
  TablePtr table = editor.table(name);
  editor.require_admin("define a policy or mask");
  return table;
}

void set_clauses(const DefinePolicy& change, const TablePtr& table, Policy& policy, const ModelEditor& editor) {
  if (change.check && (policy.command == Right::Select || policy.command == Right::Delete))
    throw SqlError(SqlState::SyntaxError, "WITH CHECK cannot be applied to SELECT or DELETE");
  if (change.condition && policy.command == Right::Insert)
    throw SqlError(SqlState::SyntaxError, "only WITH CHECK expression allowed for INSERT");
  if (!change.roles.empty()) policy.roles = editor.roles(change.roles, /*may_be_public=*/true);
  if (change.condition) policy.condition = row_expression(*change.condition, table, nullptr, editor);
  if (change.check) policy.check = row_expression(*change.check, table, nullptr, editor);
  if (change.condition || change.check) policy.style = editor.style();
}

}  // namespace

void apply(const ChangeRights& change, ModelEditor& editor) {
  for (const std::string& role : editor.roles(change.roles, /*may_be_public=*/true)) {
    if (is_builtin_role(role)) throw SqlError(SqlState::ReservedName, "role {} is built in", quoted(role));
    HoldingsEditor holdings(role, editor);
    for (const TableName& object : change.objects) {
      if (change.target == Target::FutureTables) {
        change_future_rights(object, change, holdings, editor);
        continue;
      }
      for (const Grant& grant : grants_on(object, change, editor))
        change.grants ? holdings.grant(grant) : holdings.revoke(grant);
    }
  }
}

void set_row_security(const Table& table, bool enabled, ModelEditor& editor) {
  editor.require_admin("change row security");
  if (!enabled && protection_in(editor.file(), table).row_security)
    throw defined_in_file("the row security of " + name_of(table).dotted());
  editor.stored.protections[name_of(table)].row_security = enabled;
}

void apply(const DefinePolicy& change, ModelEditor& editor) {
  const TablePtr table = table_to_protect(change.table, change.if_exists, editor);
  if (!table) return;
  const auto& existing = protection_in(editor.model(), *table).policies;
  const auto described = [&](const std::string& name) {
    return fmt::format("policy {} for table {}", quoted(name), quoted(table->name));
  };
  const std::string& added = change.verb == Verb::Create ? change.name : change.new_name;
  if (existing.contains(added)) throw SqlError(SqlState::DuplicateObject, "{} already exists", described(added));
  if (change.verb != Verb::Create && !existing.contains(change.name))
    return editor.skip_or_throw(change.if_exists,
                                {SqlState::UndefinedObject, "{} does not exist", described(change.name)});
  if (protection_in(editor.file(), *table).policies.contains(change.name))
    throw defined_in_file(described(change.name));

  auto& policies = editor.stored.protections[name_of(*table)].policies;
  Policy policy = change.verb == Verb::Create ? Policy{change.command, change.restrictive} : policies[change.name];
  set_clauses(change, table, policy, editor);
  policies.erase(change.name);
  if (change.verb != Verb::Drop) policies[added.empty() ? change.name : added] = std::move(policy);
  if (change.verb == Verb::Create && !protection_in(editor.model(), *table).row_security)
    editor.notice(fmt::format("the policy has no effect until ALTER TABLE {} ENABLE ROW LEVEL SECURITY", table->name));
}

void apply(const DefineMask& change, ModelEditor& editor) {
  const TablePtr table = table_to_protect(change.table, change.verb == Verb::Drop && change.lenient, editor);
  if (!table) return;
  const std::string described =
      fmt::format("mask of column {} of table {}", quoted(change.column), quoted(table->name));
  if (protection_in(editor.file(), *table).masks.contains(change.column)) throw defined_in_file("the " + described);
  auto& masks = editor.stored.protections[name_of(*table)].masks;
  if (change.verb == Verb::Drop) {
    if (masks.erase(change.column) == 0)
      editor.skip_or_throw(change.lenient, {SqlState::UndefinedObject, "{} does not exist", described});
    return;
  }
  if (masks.contains(change.column) && !change.lenient)
    throw SqlError(SqlState::DuplicateObject, "{} already exists", described);
  Mask mask{
      row_expression(change.expression, table, &table->columns[position_of_column(*table, change.column)], editor)};
  if (!change.roles.empty()) mask.roles = editor.roles(change.roles, /*may_be_public=*/true);
  mask.except = editor.roles(change.except);
  mask.style = editor.style();
  masks[change.column] = std::move(mask);
}

}  // namespace sluice
