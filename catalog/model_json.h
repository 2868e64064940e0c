#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "catalog/model.h"

namespace sluice {

// The keys of a configuration that read_model() reads back as this model, but for its servers.
nlohmann::json model_json(const Model& model);

// For the state file: also with the servers, and the holdings of roles that the model does not define.
std::string stored_model_json(const Model& model);

nlohmann::json credential_json(const SourceCredential& credential);

// A string in which no variable is replaced when it is read.
std::string json_text(const std::string& text);

}  // namespace sluice
