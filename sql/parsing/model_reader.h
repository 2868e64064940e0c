#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sql/model_change.h"
#include "sql/parsing/tree.h"

namespace sluice {

// One statement's text, with its comments, and its place in the client's.
struct WrittenStatement {
  std::string_view text;
  std::size_t offset;
};

// Nullopt for a statement that defines nothing of the model. Throws for one that Sluice does not support.
std::optional<ModelStatement> read_model_statement(const pg::Node& node, WrittenStatement written);

// The rest is shared by the readers.

// Roles, grants and policies; in access_reader.cpp.
std::optional<ModelStatement> read_access_statement(const pg::Node& node, WrittenStatement written);

// In view_reader.cpp.
ModelStatement read_view(const PgQuery__ViewStmt& node, WrittenStatement written);
ModelStatement read_materialized_view(const PgQuery__CreateTableAsStmt& node, WrittenStatement written);

template <class Change>
ModelStatement model_statement(std::string tag, Change change) {
  return {std::move(tag), std::make_shared<const ModelChange>(ModelChange{std::move(change)})};
}

OptionChanges read_changes(pg::Nodes nodes, OptionChange::Action unspecified = OptionChange::Action::Add);
std::string role_named(const PgQuery__RoleSpec& role);
std::vector<std::string> roles_named(pg::Nodes roles);
TableName qualified_name(std::vector<std::string> parts);

}  // namespace sluice
