
#include <algorithm>
#include <vector>

#include "core/scalar_text.h"
#include "core/text/ascii.h"
#include "functions/system/families.h"

namespace sluice {
namespace {

using namespace types;
using std::string_view;

struct PrivilegeName {
  ObjectKind kind;
  string_view name;
  Privilege privilege;
};

constexpr PrivilegeName kPrivilegeNames[] = {
    {ObjectKind::Relation, "select", Privilege::Select},     {ObjectKind::Relation, "insert", Privilege::Insert},
    {ObjectKind::Relation, "update", Privilege::Update},     {ObjectKind::Relation, "delete", Privilege::Delete},
    {ObjectKind::Relation, "truncate", Privilege::Truncate}, {ObjectKind::Relation, "references", Privilege::Write},
    {ObjectKind::Relation, "trigger", Privilege::Write},     {ObjectKind::Relation, "rule", Privilege::Write},
    {ObjectKind::Schema, "usage", Privilege::Usage},         {ObjectKind::Schema, "create", Privilege::Create},
    {ObjectKind::Database, "connect", Privilege::Connect},   {ObjectKind::Database, "create", Privilege::Create},
    {ObjectKind::Database, "temp", Privilege::Temporary},    {ObjectKind::Database, "temporary", Privilege::Temporary},
    {ObjectKind::Function, "execute", Privilege::Execute},   {ObjectKind::Type, "usage", Privilege::Usage},
    {ObjectKind::Language, "usage", Privilege::Usage},       {ObjectKind::Tablespace, "create", Privilege::Create},
    {ObjectKind::Role, "member", Privilege::Member},         {ObjectKind::Role, "usage", Privilege::Usage},
};

// The privileges in a list such as 'select, update'. Those asked for with a grant option, which nobody has, are left
// out.
std::vector<Privilege> parse_privileges(ObjectKind kind, string_view list) {
  std::vector<Privilege> privileges;
  for (std::size_t start = 0; start <= list.size();) {
    const std::size_t end = std::min(list.find(',', start), list.size());
    const string_view given = trim_spaces(list.substr(start, end - start));
    start = end + 1;
    std::string name = ascii_lower(given);
    const bool with_option = name.ends_with(" with grant option") || name.ends_with(" with admin option");
    if (with_option) name.resize(name.rfind(" with "));
    const auto* found =
        std::find_if(std::begin(kPrivilegeNames), std::end(kPrivilegeNames),
                     [&](const PrivilegeName& known) { return known.kind == kind && known.name == name; });
    if (found == std::end(kPrivilegeNames)) {
      throw SqlError(SqlState::InvalidParameterValue, "unrecognized privilege type: {}", quoted(given));
    }
    if (!with_option) privileges.push_back(found->privilege);
  }
  return privileges;
}

Oid object_at(const Row& row, std::size_t argument, ObjectKind kind) {
  if (!is_string(row.type(argument))) return static_cast<Oid>(row.integer(argument));
  const string_view name = row.text(argument);
  return kind == ObjectKind::Role && name == "public" ? 0 : catalog_of(row).require_object(kind, name);
}

// The role that is asked about: the first argument, or the user when that is the object.
Oid role_before(const Row& row, std::size_t object_argument) {
  if (object_argument > 0) return object_at(row, 0, ObjectKind::Role);
  return catalog_of(row).require_object(ObjectKind::Role, catalog_of(row).user_name());
}

// Counted from 1; nullopt when there is none.
std::optional<int> column_at(const Row& row, std::size_t argument, Oid relation) {
  const CatalogInfo& catalog = catalog_of(row);
  if (is_string(row.type(argument))) return catalog.require_column(relation, row.text(argument));
  const auto number = static_cast<int>(row.integer(argument));
  return catalog.column_name(relation, number) ? std::optional(number) : std::nullopt;
}

bool has_row_security(const Row& row) {
  return catalog_of(row).row_security_active(object_at(row, 0, ObjectKind::Relation));
}

enum class Extent : std::uint8_t { Whole, AnyColumn, OneColumn };

// The arguments are [role,] object, [column,] privileges, and each may be a name or a number.
std::optional<bool> holds_privilege(const Row& row, ObjectKind kind, Extent extent) {
  const CatalogInfo& catalog = catalog_of(row);
  const std::size_t object_argument = row.size() - (extent == Extent::OneColumn ? 3 : 2);
  const Oid role = role_before(row, object_argument);
  const Oid object = object_at(row, object_argument, kind);
  const std::vector<Privilege> wanted = parse_privileges(kind, row.text(row.size() - 1));
  if (!catalog.bare_name(kind, object)) return std::nullopt;
  const std::optional<int> column = extent == Extent::OneColumn ? column_at(row, object_argument + 1, object) : 0;
  if (!column) return std::nullopt;
  return std::any_of(wanted.begin(), wanted.end(), [&](Privilege one) {
    if (extent == Extent::Whole) return catalog.has_privilege(role, kind, object, one).value_or(false);
    return catalog.has_column_privilege(role, object, *column, one).value_or(false);
  });
}

template <ObjectKind Kind, Extent Of>
std::optional<bool> privilege_on(const Row& row) {
  return holds_privilege(row, Kind, Of);
}

template <ObjectKind Kind, Extent Of = Extent::Whole>
constexpr Kernel kHasPrivilege = strict_rows<privilege_on<Kind, Of>>;

// There are no sequences.
std::optional<bool> on_sequence(const Row& row) {
  const Oid relation = object_at(row, row.size() - 2, ObjectKind::Relation);
  const std::optional<std::string> name = catalog_of(row).bare_name(ObjectKind::Relation, relation);
  if (!name) return std::nullopt;
  throw SqlError(SqlState::WrongObjectType, "{} is not a sequence", quoted(*name));
}

Oid foreign_object_at(const Row& row, std::size_t argument, ForeignKind kind) {
  if (!is_string(row.type(argument))) return static_cast<Oid>(row.integer(argument));
  if (const std::optional<Oid> oid = catalog_of(row).find_foreign_object(kind, row.text(argument))) return *oid;
  throw SqlError(SqlState::UndefinedObject, "{} {} does not exist",
                 kind == ForeignKind::Server ? "server" : "foreign-data wrapper", quoted(row.text(argument)));
}

// Like a language, these have the one privilege USAGE.
template <ForeignKind Kind>
std::optional<bool> on_foreign_object(const Row& row) {
  const Oid role = role_before(row, row.size() - 2);
  const Oid object = foreign_object_at(row, row.size() - 2, Kind);
  const bool asks_for_usage = !parse_privileges(ObjectKind::Language, row.text(row.size() - 1)).empty();
  const std::optional<bool> may_use = catalog_of(row).may_use(role, Kind, object);
  return may_use ? std::optional(*may_use && asks_for_usage) : std::nullopt;
}

std::vector<Function> privilege_functions() {
  std::vector<Function> functions;
  const auto add = [&](string_view name, Kernel kernel, Type object_name = Text) {
    for (const Type object : {object_name, ObjectId}) {
      functions.push_back({name, {object, Text}, Bool, Stable, kernel});
      for (const Type role : {Name, ObjectId}) functions.push_back({name, {role, object, Text}, Bool, Stable, kernel});
    }
  };
  add("has_table_privilege", kHasPrivilege<ObjectKind::Relation>);
  add("has_any_column_privilege", kHasPrivilege<ObjectKind::Relation, Extent::AnyColumn>);
  add("has_sequence_privilege", strict_rows<on_sequence>);
  add("has_schema_privilege", kHasPrivilege<ObjectKind::Schema>);
  add("has_database_privilege", kHasPrivilege<ObjectKind::Database>);
  add("has_function_privilege", kHasPrivilege<ObjectKind::Function>);
  add("has_type_privilege", kHasPrivilege<ObjectKind::Type>);
  add("has_language_privilege", kHasPrivilege<ObjectKind::Language>);
  add("has_tablespace_privilege", kHasPrivilege<ObjectKind::Tablespace>);
  add("has_server_privilege", strict_rows<on_foreign_object<ForeignKind::Server>>);
  add("has_foreign_data_wrapper_privilege", strict_rows<on_foreign_object<ForeignKind::Wrapper>>);
  add("pg_has_role", kHasPrivilege<ObjectKind::Role>, Name);

  const Kernel of_column = kHasPrivilege<ObjectKind::Relation, Extent::OneColumn>;
  for (const Type table : {Text, ObjectId}) {
    functions.push_back({"row_security_active", {table}, Bool, Stable, strict_rows<has_row_security>});
    for (const Type column : {Text, Int2}) {
      functions.push_back({"has_column_privilege", {table, column, Text}, Bool, Stable, of_column});
      for (const Type role : {Name, ObjectId}) {
        functions.push_back({"has_column_privilege", {role, table, column, Text}, Bool, Stable, of_column});
      }
    }
  }
  return functions;
}

}  // namespace

Family privilege_family() {
  static const std::vector<Function> functions = privilege_functions();
  return {"Privileges", functions};
}

}  // namespace sluice
