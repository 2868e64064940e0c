#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/object_names.h"

namespace sluice {

class Cancellation;
class DocumentFiles;

// clang-format off
enum class ObjectKind : std::uint8_t {
  Relation, Type, Function, Operator, Collation, Schema, Role, Database, Tablespace, Language,
};

// The texts that the pg_get_* functions and their kin give for an oid.
enum class Definition : std::uint8_t {
  Constraint, Index, PrettyIndex, View, FunctionArguments, FunctionIdentityArguments, FunctionResult,
};

// Write stands for REFERENCES and TRIGGER, which nobody has.
enum class Privilege : std::uint8_t { Select, Insert, Update, Delete, Truncate, Write, Usage, Create, Connect, Temporary, Execute, Member };
// clang-format on

enum class ForeignKind : std::uint8_t { Server, Wrapper };

// What functions can ask of the catalog, as the session's user and search path see it. An object that the user has no
// grant on does not exist, and the answer for one that does not exist is nullopt.
class CatalogInfo : public ObjectNames {
 public:
  virtual std::string_view database_name() const = 0;
  virtual std::string_view user_name() const = 0;
  // The schemas of the search path that exist, in order. `with_implicit` adds those that are searched unasked.
  virtual std::span<const std::string> schemas_in_path(bool with_implicit) const = 0;
  virtual Oid temporary_schema() const = 0;  // 0 when there is none

  // `name` is SQL for a relation, type, function or operator, and a bare name otherwise.
  virtual std::optional<Oid> find_object(ObjectKind kind, std::string_view name) const = 0;
  Oid require_object(ObjectKind kind, std::string_view name) const;  // throws PostgreSQL's error for the kind
  virtual std::optional<std::string> bare_name(ObjectKind kind, Oid oid) const = 0;
  // Whether its bare name finds it.
  virtual std::optional<bool> is_visible(ObjectKind kind, Oid oid) const = 0;
  virtual std::optional<bool> has_privilege(Oid role, ObjectKind kind, Oid oid, Privilege privilege) const = 0;
  // On one column, counted from 1, or with 0 on any.
  virtual std::optional<bool> has_column_privilege(Oid role, Oid relation, int column, Privilege privilege) const = 0;
  virtual bool row_security_active(Oid relation) const = 0;

  virtual std::optional<Oid> find_foreign_object(ForeignKind kind, std::string_view name) const = 0;
  virtual std::optional<bool> may_use(Oid role, ForeignKind kind, Oid oid) const = 0;
  virtual std::optional<bool> is_ordered_index(Oid oid) const = 0;
  virtual bool is_operator_class(Oid oid) const = 0;  // each is alone in a family of the same oid
  // Such as "column a of table t". `catalog` is the oid of the system table that lists the object.
  virtual std::optional<std::string> describe_object(Oid catalog, Oid oid, int column) const = 0;

  // With no typmod the name is the one for messages; with -1, one that SQL reads back without a typmod.
  virtual std::optional<std::string> format_type(Oid oid, std::optional<std::int32_t> typmod) const = 0;
  virtual std::optional<std::string> definition(Definition kind, Oid oid) const = 0;
  // Columns count from 1.
  virtual std::optional<std::string> column_name(Oid relation, int column) const = 0;
  virtual std::optional<int> column_number(Oid relation, std::string_view name) const = 0;
  int require_column(Oid relation, std::string_view name) const;
  virtual std::optional<std::string> comment(Oid relation, int column) const = 0;  // 0 for the relation's own
  virtual std::optional<std::int64_t> relation_bytes(Oid relation) const = 0;      // by its source's statistics
  virtual std::int64_t database_bytes() const = 0;
  // The files behind a table. Throws unless the user may read all of it.
  virtual std::unique_ptr<DocumentFiles> open_documents(Oid relation, Cancellation& cancellation) const = 0;
};

// The name that SQL text of one part, quoted or not, stands for. Throws 42602.
std::string single_name(std::string_view text);

}  // namespace sluice
