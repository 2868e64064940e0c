#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "catalog/config.h"

namespace sluice {

class ConfigNode;

// The key "sources", and one of its members. A source's credentials are read with the model.
std::vector<std::shared_ptr<const SourceConfig>> read_sources(const ConfigNode& node);
SourceConfig read_source(const ConfigNode& node);

// From NAME=URL arguments. Throws F0000, naming the argument by its position, since it may hold a password.
std::vector<std::shared_ptr<const SourceConfig>> sources_from_arguments(std::span<const std::string> arguments);

}  // namespace sluice
