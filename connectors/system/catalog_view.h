#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "catalog/model.h"
#include "connectors/system/session_catalog.h"

namespace sluice {

struct NamedOid {
  Oid oid;
  std::string_view name;
};

struct Role {
  Oid oid;
  std::string_view name;
  const User* user = nullptr;  // null for a built-in role

  bool can_login() const { return user != nullptr && user->can_login; }
};

// A right on a table or on one of its columns, that a role has by a grant to itself.
struct HeldRight {
  std::string_view role;
  Right right;
  std::string_view column;
};

// The one implementation of SessionCatalog. Names are resolved in catalog_view.cpp, objects are named in
// object_names.cpp and described in object_descriptions.cpp, rights are in object_rights.cpp, what else functions ask
// is in object_facts.cpp, and system tables are read in system_scan.cpp.
class CatalogView final : public SessionCatalog {
 public:
  CatalogView(SystemTables& system, CatalogScope scope);

  TablePtr find_table(std::string_view schema, std::string_view name) const override;
  std::optional<Type> find_type(std::string_view schema, std::string_view name) const override;
  bool has_schema(std::string_view schema) const override { return find_schema(schema) != nullptr; }
  std::vector<const Function*> source_functions(std::string_view schema, std::string_view name) const override;
  const User& user() const override { return *scope_.user; }
  std::shared_ptr<const NameResolver> as_role(std::string_view role) const override;

  const CatalogScope& scope() const override { return scope_; }
  std::string_view database_name() const override { return scope_.database; }
  std::string_view user_name() const override { return scope_.user->name; }
  std::span<const std::string> schemas_in_path(bool with_implicit) const override;
  Oid temporary_schema() const override { return temporary_.tables.empty() ? 0 : temporary_.oid; }

  std::string name_of(TypeId kind, Oid oid) const override;
  Oid oid_of(TypeId kind, std::string_view name) const override;
  std::optional<Oid> find_object(ObjectKind kind, std::string_view name) const override;
  std::optional<std::string> bare_name(ObjectKind kind, Oid oid) const override;
  std::optional<bool> is_visible(ObjectKind kind, Oid oid) const override;
  std::optional<std::string> format_type(Oid oid, std::optional<std::int32_t> typmod) const override;

  std::optional<bool> has_privilege(Oid role, ObjectKind kind, Oid oid, Privilege privilege) const override;
  std::optional<bool> has_column_privilege(Oid role, Oid relation, int column, Privilege privilege) const override;
  bool row_security_active(Oid relation) const override;
  std::optional<std::string> definition(Definition kind, Oid oid) const override;
  std::optional<std::string> column_name(Oid relation, int column) const override;
  std::optional<int> column_number(Oid relation, std::string_view name) const override;
  std::optional<std::string> comment(Oid relation, int column) const override;
  std::optional<std::int64_t> relation_bytes(Oid relation) const override;
  std::int64_t database_bytes() const override;
  std::unique_ptr<DocumentFiles> open_documents(Oid relation, Cancellation& cancellation) const override;

  std::optional<Oid> find_foreign_object(ForeignKind kind, std::string_view name) const override;
  std::optional<bool> may_use(Oid role, ForeignKind kind, Oid oid) const override;
  std::optional<bool> is_ordered_index(Oid oid) const override;
  bool is_operator_class(Oid oid) const override;
  std::optional<std::string> describe_object(Oid catalog, Oid oid, int column) const override;

  std::unique_ptr<RowStream> scan(const Table& table, std::span<const int> columns,
                                  SessionInfo& session) const override;

  // Everything below leaves out what the user has no grant on.
  const std::vector<const Schema*>& schemas() const { return schemas_; }  // without the temporary one
  bool sees(const Table& table) const;
  bool sees(const Table& table, const TableColumn& column) const;
  const Table* table_by_oid(Oid oid) const;
  const Table* table_by_name(const RelationName& name) const;
  const TableStatistics* statistics_of(const Table& table) const;
  std::optional<std::string> view_definition(const Table& table) const;
  std::vector<HeldRight> granted_rights(const Table& table) const;
  // A role that the user does not see is shown as the one that owns everything.
  NamedOid owner_named(const std::string& owner) const;
  NamedOid owner_of(const Table& table) const;
  // The types of other schemas that the columns of its views and imported tables have, each with a schema for it.
  std::vector<std::pair<Type, const Schema*>> borrowed_types() const;
  std::optional<Type> type_by_oid(Oid oid) const;
  std::vector<Role> roles() const;
  bool is_direct_member(const Role& member, const Role& group) const;
  std::vector<NamedOid> databases() const;
  std::vector<std::string> foreign_objects(ForeignKind kind) const;  // their names, in the order of their oids
  char relation_kind(const Table& table) const;
  std::string index_definition(const Table& table, const Index& index, bool always_qualified) const;

 private:
  // An index or a constraint.
  struct Part {
    const Table* table = nullptr;
    const Index* index = nullptr;
    const ForeignKey* foreign_key = nullptr;
  };
  using Parts = std::unordered_map<Oid, Part>;

  static void add_parts(const Table& table, Parts& parts);
  void set_path();
  std::optional<User> role_by_oid(Oid oid) const;
  bool has_schema_privilege(const User& user, const std::string& name, Privilege privilege) const;
  const Schema* find_schema(std::string_view name) const;
  TablePtr table_in(const Schema& schema, std::string_view name) const;
  std::optional<Type> type_in(const Schema& schema, std::string_view name) const;
  // The schemas in which a bare name finds what `holds` looks for: more than one when it is ambiguous.
  template <class Holds>
  std::pair<const Schema*, const Schema*> search(Holds holds) const;
  bool finds_table(const Table& table) const;
  bool finds_type(const TypeDetail& type) const;
  Part part_by_oid(Oid oid) const;
  Part index_by_oid(Oid oid) const;

  std::optional<Oid> find_relation(std::string_view text) const;
  std::optional<std::string> relation_name(Oid oid) const;
  std::optional<std::string> constraint_definition(Oid oid) const;

  SystemTables& system_;
  const CatalogScope scope_;
  Schema temporary_;
  Parts temporary_parts_;
  std::vector<const Schema*> schemas_;
  std::vector<const Schema*> path_;
  std::vector<std::string> path_names_;
  std::size_t implicit_schemas_ = 0;  // at the front of the path

  mutable std::once_flag parts_found_;
  mutable std::shared_ptr<const Parts> parts_;
  mutable std::once_flag grantees_found_;
  mutable std::map<RelationName, std::set<const std::pair<const std::string, Holdings>*>> grantees_;
};

bool is_writable(const Table& table);

// Those that clients see: without the hidden columns of a system table.
std::span<const TableColumn> listed_columns(const Table& table);
std::string catalog_name_of(Type type);  // pg_type.typname

}  // namespace sluice
