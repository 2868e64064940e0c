#pragma once

#include <memory>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "connectors/knowledge/oid_registry.h"
#include "connectors/knowledge/source_knowledge.h"

namespace sluice {

// One source as clients see it.
struct SourceSchemas {
  std::shared_ptr<const Source> source;
  std::vector<std::shared_ptr<const Schema>> schemas;
  std::vector<std::string> warnings;
};

// Applies the configuration to what is known of a source. Without a description, each schema that the configuration
// lets one expect is there, with `load_error`.
SourceSchemas build_schemas(const std::shared_ptr<const SourceConfig>& config, const SourceKnowledge& knowledge,
                            const std::string& load_error, OidRegistry& oids);

}  // namespace sluice
