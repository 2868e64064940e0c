#include <absl/strings/ascii.h>

#include <algorithm>
#include <vector>

#include "core/scalar_text.h"
#include "functions/system/families.h"

namespace sluice {
namespace {

using namespace types;
using std::int64_t;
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
    std::string name = absl::AsciiStrToLower(std::string(given));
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

Oid object_at(const CatalogInfo& catalog, ObjectKind kind, const Vector& argument, std::size_t row) {
  if (!is_string(argument.type())) return static_cast<Oid>(argument.get<int64_t>(row));
  const auto name = argument.get<string_view>(row);
  return kind == ObjectKind::Role && name == "public" ? 0 : catalog.require_object(kind, name);
}

// Counted from 1; nullopt when there is none.
std::optional<int> column_at(const CatalogInfo& catalog, Oid relation, const Vector& column, std::size_t row) {
  if (!catalog.bare_name(ObjectKind::Relation, relation)) return std::nullopt;
  if (is_string(column.type())) return catalog.require_column(relation, column.get<string_view>(row));
  const auto number = static_cast<int>(column.get<int64_t>(row));
  return catalog.column_name(relation, number) ? std::optional(number) : std::nullopt;
}

bool row_security_active(const CatalogInfo& catalog, const Vector& table, std::size_t row) {
  return catalog.row_security_active(object_at(catalog, ObjectKind::Relation, table, row));
}

Vector has_row_security(const KernelCall& call) {
  Vector result = strict_result(call);
  for (std::size_t row = 0; row < call.rows; ++row) {
    if (!result.is_null(row))
      result.set(row, Datum::of(row_security_active(session_of(call.context).catalog(), call.arguments[0], row)));
  }
  return result;
}

enum class Extent : std::uint8_t { Whole, AnyColumn, OneColumn };

// The arguments are [role,] object, [column,] privileges, and each may be a name or a number.
template <ObjectKind Kind, Extent Of = Extent::Whole>
Vector has_privilege(const KernelCall& call) {
  const CatalogInfo& catalog = session_of(call.context).catalog();
  const std::span<const Vector> arguments = call.arguments.last(Of == Extent::OneColumn ? 3 : 2);
  const bool names_role = arguments.size() < call.arguments.size();
  const Oid self = catalog.require_object(ObjectKind::Role, catalog.user_name());
  Vector result = strict_result(call);
  for (std::size_t row = 0; row < call.rows; ++row) {
    if (result.is_null(row)) continue;
    const Oid role = names_role ? object_at(catalog, ObjectKind::Role, call.arguments[0], row) : self;
    const Oid object = object_at(catalog, Kind, arguments[0], row);
    const std::vector<Privilege> wanted = parse_privileges(Kind, arguments.back().get<string_view>(row));
    const std::optional<int> column = Of == Extent::OneColumn ? column_at(catalog, object, arguments[1], row) : 0;
    if (!column || !catalog.bare_name(Kind, object)) {
      result.set_null(row);
      continue;
    }
    const auto is_held = [&](Privilege one) {
      return (Of == Extent::Whole ? catalog.has_privilege(role, Kind, object, one)
                                  : catalog.has_column_privilege(role, object, *column, one))
          .value_or(false);
    };
    result.set(row, Datum::of(std::any_of(wanted.begin(), wanted.end(), is_held)));
  }
  return result;
}

std::vector<Function> privilege_functions() {
  std::vector<Function> functions;
  const auto add = [&](string_view name, Kernel kernel, Type object_name = Text) {
    for (const Type object : {object_name, ObjectId}) {
      functions.push_back({name, {object, Text}, Bool, Stable, kernel});
      for (const Type role : {Name, ObjectId}) functions.push_back({name, {role, object, Text}, Bool, Stable, kernel});
    }
  };
  add("has_table_privilege", has_privilege<ObjectKind::Relation>);
  add("has_any_column_privilege", has_privilege<ObjectKind::Relation, Extent::AnyColumn>);
  add("has_schema_privilege", has_privilege<ObjectKind::Schema>);
  add("has_database_privilege", has_privilege<ObjectKind::Database>);
  add("has_function_privilege", has_privilege<ObjectKind::Function>);
  add("has_type_privilege", has_privilege<ObjectKind::Type>);
  add("has_language_privilege", has_privilege<ObjectKind::Language>);
  add("has_tablespace_privilege", has_privilege<ObjectKind::Tablespace>);
  add("pg_has_role", has_privilege<ObjectKind::Role>, Name);

  const Kernel of_column = has_privilege<ObjectKind::Relation, Extent::OneColumn>;
  for (const Type table : {Text, ObjectId}) {
    functions.push_back({"row_security_active", {table}, Bool, Stable, has_row_security});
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
