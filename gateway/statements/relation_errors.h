#pragma once

#include <string_view>

#include "catalog/table.h"
#include "core/error.h"

namespace sluice {

class Session;

SqlError relation_exists(std::string_view name);
// For a relation that a statement would create. Throws, or under IF NOT EXISTS tells the client that it is skipped.
void skip_existing_relation(std::string_view name, bool if_not_exists, Session& session);

int position_of_column(const Table& table, std::string_view name);  // throws 42703

}  // namespace sluice
