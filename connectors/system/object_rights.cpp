#include <algorithm>

#include "catalog/grant_index.h"
#include "catalog/view.h"
#include "connectors/files/documents.h"
#include "connectors/system/catalog_view.h"
#include "connectors/system/object_ids.h"
#include "core/error.h"

namespace sluice {
namespace {

// Nullopt when nobody can have it on this table.
std::optional<Right> right_for(Privilege privilege, const Table& table) {
  if (privilege == Privilege::Select) return Right::Select;
  if (!is_writable(table)) return std::nullopt;
  switch (privilege) {
    case Privilege::Insert: return Right::Insert;
    case Privilege::Update: return Right::Update;
    case Privilege::Delete: return Right::Delete;
    case Privilege::Truncate: return Right::Truncate;
    default: return std::nullopt;
  }
}

}  // namespace

bool is_writable(const Table& table) {
  return table.kind == TableKind::Temporary || (table.source && table.source->config->writable);
}

bool CatalogView::sees(const Table& table) const {
  const User& user = *scope_.user;
  if (user.admin || table.kind == TableKind::System || table.kind == TableKind::Temporary) return true;
  return user.sees(table) && find_schema(table.schema) != nullptr;
}

bool CatalogView::sees(const Table& table, const TableColumn& column) const {
  return std::any_of(std::begin(kTableRights), std::end(kTableRights),
                     [&](Right right) { return right <= Right::Update && user().may(right, table, column.name); });
}

const Table* CatalogView::table_by_name(const RelationName& name) const {
  const Schema* schema = find_schema(name.schema);
  return schema != nullptr ? table_in(*schema, name.name).get() : nullptr;
}

const TableStatistics* CatalogView::statistics_of(const Table& table) const {
  return table.statistics && user().reads_freely(table) ? table.statistics.get() : nullptr;
}

// It names the tables that the view reads, and may say which of their rows it hides.
std::optional<std::string> CatalogView::view_definition(const Table& table) const {
  if (!table.view || user().owns(table.view->definition.owner)) return table.view_definition;
  const auto is_open = [&](const RelationName& name) {
    const Table* read = table_by_name(name);
    return read != nullptr && user().may_select(*read);
  };
  const auto& read = table.view->dependencies;
  if (table.view->problem || !std::all_of(read.begin(), read.end(), is_open)) return std::nullopt;
  return table.view_definition;
}

std::vector<HeldRight> CatalogView::granted_rights(const Table& table) const {
  std::vector<HeldRight> rights;
  if (table.kind == TableKind::System || table.kind == TableKind::Temporary) return rights;
  std::call_once(grantees_found_, [this] {
    for (const auto& entry : scope_.config->model->holdings) {
      for (const Grant& grant : entry.second.grants) grantees_[grant.on].insert(&entry);
    }
  });
  const RelationName name{table.schema, table.name};
  const std::string every(kEveryName);
  decltype(grantees_)::mapped_type candidates;
  for (const RelationName& pattern : {name, {name.schema, every}, {every, name.name}, {every, every}}) {
    if (const auto found = grantees_.find(pattern); found != grantees_.end())
      candidates.insert(found->second.begin(), found->second.end());
  }
  for (const auto* candidate : candidates) {
    const auto& [role, holdings] = *candidate;
    if (!user().is(role) && !user().owns(table.view ? table.view->definition.owner : "")) continue;
    for (const Right right : kTableRights) {
      if (holdings.grants.contains({right, name}) || pattern_covers(holdings, right, name))
        rights.push_back({role, right, ""});
      for (auto next = holdings.grants.upper_bound({right, name});
           next != holdings.grants.end() && next->right == right && next->on == name; ++next) {
        rights.push_back({role, right, next->column});
      }
    }
  }
  return rights;
}

NamedOid CatalogView::owner_named(const std::string& owner) const {
  const User* role = !owner.empty() && user().owns(owner) ? scope_.config->find_role(owner).get() : nullptr;
  return role != nullptr ? NamedOid{role->oid, role->name} : NamedOid{kOwnerOid, kOwnerName};
}

NamedOid CatalogView::owner_of(const Table& table) const {
  return owner_named(table.view ? table.view->definition.owner : "");
}

std::vector<std::pair<Type, const Schema*>> CatalogView::borrowed_types() const {
  std::set<const TypeDetail*> known;
  for (const Schema* schema : schemas_) {
    for (const Type type : schema->types) known.insert(type.detail);
  }
  std::vector<std::pair<Type, const Schema*>> borrowed;
  for (const Schema* schema : schemas_) {
    for (const auto& [name, table] : schema->tables) {
      if ((schema->source && !table->view) || !sees(*table)) continue;
      for (const TableColumn& column : table->columns) {
        const Type type{.id = column.type.id, .detail = column.type.detail};
        if (type.detail != nullptr && type.id != TypeId::Record && known.insert(type.detail).second)
          borrowed.emplace_back(type, schema);
      }
    }
  }
  return borrowed;
}

std::shared_ptr<const NameResolver> CatalogView::as_role(std::string_view role) const {
  std::shared_ptr<const User> user = role.empty() ? gateway_role() : scope_.config->find_role(role);
  if (role == scope_.user->name) user = scope_.user;
  // An owner who has left the configuration keeps only what everybody has.
  if (!user) user = scope_.config->user_with(role, {}, false);
  return std::make_shared<CatalogView>(
      system_, CatalogScope{scope_.catalog, scope_.config, std::move(user), scope_.database, std::nullopt, {}});
}

// A user who is not an admin sees no other user, and only their own roles.
std::vector<Role> CatalogView::roles() const {
  const User& self = *scope_.user;
  std::vector<Role> roles = {{kOwnerOid, kOwnerName},
                             {kReadAllDataOid, kReadAllData},
                             {kWriteAllDataOid, kWriteAllData},
                             {self.oid, self.name, &self}};
  if (!scope_.config) return roles;
  for (const auto* list : {&scope_.config->users, &scope_.config->roles}) {
    for (const auto& role : *list) {
      if (role->name != self.name && (self.admin || self.is(role->name)))
        roles.push_back({role->oid, role->name, role.get()});
    }
  }
  return roles;
}

bool CatalogView::is_direct_member(const Role& member, const Role& group) const {
  if (member.user == nullptr || member.oid == group.oid) return false;
  if (group.oid == kReadAllDataOid && member.user->admin) return true;
  if (!scope_.config || !scope_.config->model->roles.contains(member.user->name)) return member.user->is(group.name);
  const auto& all = scope_.config->model->holdings;
  const auto holdings = all.find(member.user->name);
  return holdings != all.end() && holdings->second.roles.contains(std::string(group.name));
}

std::optional<User> CatalogView::role_by_oid(Oid oid) const {
  if (oid == scope_.user->oid) return *scope_.user;
  if (oid == 0) return make_user(scope_.config->model, std::string(kPublic));
  for (const Role& role : roles()) {
    if (role.oid == oid)
      return role.user != nullptr ? *role.user : make_user(scope_.config->model, std::string(role.name));
  }
  return std::nullopt;
}

bool CatalogView::has_schema_privilege(const User& user, const std::string& name, Privilege privilege) const {
  if (name == kTemporarySchema) return true;
  if (system_.find_schema(name) != nullptr) return privilege != Privilege::Create;
  return privilege == Privilege::Create ? user.may_create_in(name) : user.may_use_schema(name);
}

std::optional<bool> CatalogView::has_privilege(Oid role, ObjectKind kind, Oid oid, Privilege privilege) const {
  const std::optional<std::string> name = bare_name(kind, oid);
  if (!name) return std::nullopt;
  const std::optional<User> user = role_by_oid(role);
  if (kind == ObjectKind::Role) return role == oid || (user && user->owns(*name));
  if (!user) return false;
  if (kind == ObjectKind::Relation) {
    const Table* table = table_by_oid(oid);
    const std::optional<Right> right = table != nullptr ? right_for(privilege, *table) : std::nullopt;
    return right && user->may(*right, *table);
  }
  if (kind == ObjectKind::Schema) return has_schema_privilege(*user, *name, privilege);
  return privilege != Privilege::Create || (kind == ObjectKind::Database && user->admin);
}

std::optional<bool> CatalogView::has_column_privilege(Oid role, Oid relation, int column, Privilege privilege) const {
  const Table* table = table_by_oid(relation);
  if (table == nullptr) return std::nullopt;
  const std::optional<User> user = role_by_oid(role);
  const std::optional<Right> right = right_for(privilege, *table);
  if (!user || !right) return false;
  return column == 0 ? user->may_on_some_column(*right, *table)
                     : user->may(*right, *table, table->columns[column - 1].name);
}

bool CatalogView::row_security_active(Oid relation) const {
  const Table* table = table_by_oid(relation);
  return table != nullptr && table->protection && table->protection->filters_rows_of(*scope_.user);
}

std::unique_ptr<DocumentFiles> CatalogView::open_documents(Oid relation, Cancellation& cancellation) const {
  const Table* table = table_by_oid(relation);
  if (table == nullptr) throw SqlError(SqlState::UndefinedTable, "relation with OID {} does not exist", relation);
  if (!scope_.user->reads_freely(*table)) {
    throw SqlError(SqlState::InsufficientPrivilege, "permission denied for table {}", table->name)
        .with_detail("Reading its files takes the right to read all of its rows and columns.");
  }
  return open_document_files(*table, cancellation);
}

}  // namespace sluice
