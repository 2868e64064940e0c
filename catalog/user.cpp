#include "catalog/user.h"

#include <algorithm>

#include "catalog/grant_index.h"
#include "catalog/source_credentials.h"
#include "catalog/view.h"

namespace sluice {

bool User::is(std::string_view role) const {
  return role == name || role == kPublic || std::find(roles.begin(), roles.end(), role) != roles.end();
}

bool User::may(Right right, const Table& table) const {
  if (table.kind == TableKind::System) return right == Right::Select;
  if (admin || table.kind == TableKind::Temporary || (table.view && owns(table.view->definition.owner))) return true;
  return grants->on_table(right, {table.schema, table.name});
}

bool User::may(Right right, const Table& table, std::string_view column) const {
  return may(right, table) || (grants && grants->on_column(right, {table.schema, table.name}, column));
}

bool User::may_on_some_column(Right right, const Table& table) const {
  return may(right, table) || (grants && grants->on_some_column(right, {table.schema, table.name}));
}

bool User::sees(const Table& table) const {
  return std::any_of(std::begin(kTableRights), std::end(kTableRights),
                     [&](Right right) { return may_on_some_column(right, table); });
}

bool User::reads_freely(const Table& table) const {
  if (admin) return true;
  // The source may show an account of the user's own less than it shows the gateway's.
  const bool has_own_account = table.source && !uses_source_account(*this, *table.source->config);
  return may(Right::Select, table) && !has_own_account &&
         !(table.protection && table.protection->hides_anything_from(*this));
}

bool User::may_use_schema(std::string_view schema) const {
  return admin || grants->on_schema(Right::Usage, std::string(schema));
}

bool User::may_create_in(std::string_view schema) const {
  return admin || grants->on_schema(Right::Create, std::string(schema));
}

}  // namespace sluice
