#pragma once

#include <string>

#include "gateway/model/editor.h"

namespace sluice {

// What each statement does to the model, by the file that defines it.

// view_changes.cpp
void apply(const CreateView& change, ModelEditor& editor);
void apply(const AlterRelation& change, ModelEditor& editor);
void apply(const SetComment& change, ModelEditor& editor);
void drop_views(const DropObjects& change, ModelEditor& editor);

// source_changes.cpp
void apply(const CreateSchema& change, ModelEditor& editor);
void apply(const ChangeOwner& change, ModelEditor& editor);
void apply(const DefineServer& change, ModelEditor& editor);
void apply(const DefineMapping& change, ModelEditor& editor);
void apply(const ImportSchema& change, ModelEditor& editor);
void drop_schema(const std::string& name, const DropObjects& change, ModelEditor& editor);
void drop_server(const std::string& name, const DropObjects& change, ModelEditor& editor);
void drop_foreign_tables(const DropObjects& change, ModelEditor& editor);

// role_changes.cpp
void apply(const DefineRole& change, ModelEditor& editor);
void apply(const SetRoleDefault& change, ModelEditor& editor);
void apply(const RenameRole& change, ModelEditor& editor);
void apply(const GiveUpOwned& change, ModelEditor& editor);
void apply(const ChangeMembers& change, ModelEditor& editor);
void drop_role(const std::string& name, const DropObjects& change, ModelEditor& editor);

// right_changes.cpp
void apply(const ChangeRights& change, ModelEditor& editor);
void apply(const DefinePolicy& change, ModelEditor& editor);
void apply(const DefineMask& change, ModelEditor& editor);
void set_row_security(const Table& table, bool enabled, ModelEditor& editor);

}  // namespace sluice
