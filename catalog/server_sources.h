#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "catalog/model.h"
#include "core/error.h"

// From CREATE SERVER and its user mappings to a source.
namespace sluice {

// The URL scheme of a foreign-data wrapper, as "mysql" for mysql_fdw; empty for "sluice", which takes any URL.
// Nullopt when there is no such wrapper.
std::optional<std::string_view> scheme_of_wrapper(std::string_view wrapper);

// As an entry of "sources". Throws for an option that is unknown.
nlohmann::json server_json(const std::string& name, const Model& model);

// Relative paths start beside `config_path`, or without one in the working folder. Throws F0000 for a bad value.
SourceConfig source_of_server(const std::string& name, const Model& model, const std::string& config_path);

}  // namespace sluice
