#pragma once

#include <string>
#include <string_view>

#include "catalog/model.h"

namespace sluice {

class ConfigNode;

// The keys users, roles, schemas, views, tables and comments, and what each source has of the model.
Model read_model(const ConfigNode& root);
// From what stored_model_json() wrote.
Model read_stored_model(const ConfigNode& root);
// Throws for a role or source that `model` names and does not define, as the file must not.
void check_references(const ConfigNode& root, const Model& model);

// What is wrong with the name of a source, schema or role; empty when nothing is.
std::string schema_name_problem(const std::string& name);
std::string role_name_problem(const std::string& name);

}  // namespace sluice
