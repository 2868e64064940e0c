#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "catalog/model.h"
#include "sql/statement.h"

// What the statements that define things ask for, with no name resolved yet.
namespace sluice {

// These stand for CURRENT_USER and SESSION_USER among the names of roles, none of which can start like them.
inline constexpr std::string_view kCurrentUser = "pg_current_user";
inline constexpr std::string_view kSessionUser = "pg_session_user";

enum class ModelObject : std::uint8_t { Table, View, MaterializedView, ForeignTable, Column, Schema, Server, Role };

// SQL that is kept as it was written. `offset` is its place in the client's text.
struct SqlText {
  std::string text;
  int offset = 0;
};

struct OptionChange {
  enum class Action : std::uint8_t { Add, Set, Drop };
  Action action;
  std::string name;
  std::string value;
};
using OptionChanges = std::vector<OptionChange>;

struct CreateView {
  TableName name;
  SqlText query;
  std::vector<std::string> columns;
  OptionChanges options;
  bool materialized = false;
  bool populate = true;
  bool replace = false;
  bool if_not_exists = false;
};

// ALTER TABLE, VIEW, MATERIALIZED VIEW or FOREIGN TABLE. What is empty stays as it is.
struct AlterRelation {
  ModelObject kind;
  TableName name;
  bool if_exists = false;
  std::string new_schema = {};
  std::string new_name = {};
  std::string column = {};  // the one that gets `new_name`
  std::string owner = {};
  OptionChanges options = {};
  std::optional<bool> row_security = std::nullopt;
};

struct CreateSchema {
  std::string name;  // empty for the owner's
  std::string owner;
  bool if_not_exists = false;
};

// Of a schema or server.
struct ChangeOwner {
  ModelObject kind;
  std::string name;
  std::string owner;
};

struct DropObjects {
  ModelObject kind;
  std::vector<TableName> names;
  bool if_exists = false;
  bool cascade = false;
};

struct SetComment {
  ModelObject kind;
  TableName name;
  std::string column;
  std::string text;  // empty removes it
};

struct DefineServer {
  std::string name;
  std::string wrapper;  // empty for ALTER
  OptionChanges options;
  bool if_not_exists = false;
};

enum class Verb : std::uint8_t { Create, Alter, Drop };

struct DefineMapping {
  Verb verb;
  std::string role;
  std::string server;
  OptionChanges options;
  bool lenient = false;  // IF NOT EXISTS, or IF EXISTS
};

struct ImportSchema {
  Import import;
  std::string into;
};

struct DefineRole {
  Verb verb;
  std::string name;
  std::optional<bool> can_login = std::nullopt;
  std::optional<bool> admin = std::nullopt;
  std::optional<bool> bypasses_policies = std::nullopt;
  std::optional<std::int32_t> connection_limit = std::nullopt;
  std::optional<std::string> valid_until = std::nullopt;
  std::optional<std::string> password = std::nullopt;  // empty removes it
  std::vector<std::string> joins = {};
  std::vector<std::string> members = {};
};

// ALTER ROLE ... SET and RESET. ALL is kPublic.
struct SetRoleDefault {
  std::string role;
  SetStatement setting;
};

struct RenameRole {
  std::string name;
  std::string new_name;
};

// DROP OWNED, or with an heir REASSIGN OWNED.
struct GiveUpOwned {
  std::vector<std::string> roles;
  std::string heir;
  bool cascade = false;
};

struct ChangeMembers {
  bool grants;
  std::vector<std::string> roles;
  std::vector<std::string> members;
};

struct ChangeRights {
  enum class Target : std::uint8_t { Tables, TablesOfSchemas, FutureTables, Schemas };
  struct Item {
    Right right;
    std::vector<std::string> columns = {};
  };

  bool grants;
  Target target;
  std::vector<TableName> objects;  // a schema is a `name`
  std::vector<Item> rights;
  std::vector<std::string> roles;
};

struct DefinePolicy {
  Verb verb;
  std::string name;
  TableName table;
  bool if_exists = false;
  std::optional<Right> command = std::nullopt;
  bool restrictive = false;
  std::vector<std::string> roles = {};
  std::optional<SqlText> condition = std::nullopt;
  std::optional<SqlText> check = std::nullopt;
  std::string new_name = {};
};

// CREATE [OR REPLACE] MASK ON table (column) [TO roles] [EXCEPT roles] USING (expression), and DROP MASK.
struct DefineMask {
  Verb verb;
  TableName table = {};
  std::string column = {};
  bool lenient = false;  // OR REPLACE, or IF EXISTS
  std::vector<std::string> roles = {};
  std::vector<std::string> except = {};
  SqlText expression = {};
};

// What PostgreSQL needs to be told and Sluice does not, such as CREATE EXTENSION postgres_fdw.
struct AlreadySo {
  std::string reason;
};

struct ModelChange {
  std::variant<CreateView, AlterRelation, CreateSchema, ChangeOwner, DropObjects, SetComment, DefineServer,
               DefineMapping, ImportSchema, DefineRole, SetRoleDefault, RenameRole, GiveUpOwned, ChangeMembers,
               ChangeRights, DefinePolicy, DefineMask, AlreadySo>
      body;
};

}  // namespace sluice
