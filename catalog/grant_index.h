#pragma once

#include <string_view>
#include <vector>

#include "catalog/model.h"

namespace sluice {

// The grants of a user and of all their roles.
class GrantIndex {
 public:
  // `holdings` are parts of `model`.
  GrantIndex(std::shared_ptr<const Model> model, std::vector<const Holdings*> holdings)
      : model_(std::move(model)), holdings_(std::move(holdings)) {}

  bool on_table(Right right, const RelationName& table) const;
  bool on_column(Right right, const RelationName& table, std::string_view column) const;  // by a grant that names it
  bool on_some_column(Right right, const RelationName& table) const;                      // likewise
  // Any right within a schema brings the use of it, unless that was revoked.
  bool on_schema(Right right, const std::string& schema) const;

 private:
  std::shared_ptr<const Model> model_;
  std::vector<const Holdings*> holdings_;
};

inline constexpr Right kTableRights[] = {Right::Select, Right::Insert, Right::Update, Right::Delete, Right::Truncate};
inline constexpr Right kAllRights[] = {Right::Select,   Right::Insert, Right::Update, Right::Delete,
                                       Right::Truncate, Right::Create, Right::Usage};

std::string_view name_of(Right right);  // in lower case
// Whether a grant with kEveryName in it covers the table.
bool pattern_covers(const Holdings& holdings, Right right, const RelationName& table);

// PostgreSQL's roles that hold a right on everything.
inline constexpr std::string_view kReadAllData = "pg_read_all_data";
inline constexpr std::string_view kWriteAllData = "pg_write_all_data";
bool is_builtin_role(std::string_view name);

// The role that owns what nobody else does, and may do anything.
const std::shared_ptr<const User>& gateway_role();

// The user or role of this name, which the model need not define, with `more_roles` besides its own.
User make_user(const std::shared_ptr<const Model>& model, const std::string& name,
               std::span<const std::string> more_roles = {});

}  // namespace sluice
