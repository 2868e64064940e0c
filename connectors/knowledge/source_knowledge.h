#pragma once

#include <map>
#include <memory>

#include "catalog/config.h"
#include "connectors/driver/description.h"
#include "connectors/state_store.h"

namespace sluice {

using ManualFigures = std::map<TableName, ManualStatistics>;

// All that is known of one source besides its configuration. Cheap to copy; a part that changes is replaced.
struct SourceKnowledge {
  std::shared_ptr<const SourceDescription> description;  // null until the source has been reached
  std::shared_ptr<const SourceFigures> figures = std::make_shared<SourceFigures>();
  std::shared_ptr<const SourceFigures> samples = std::make_shared<SourceFigures>();
  std::shared_ptr<const ManualFigures> manual = std::make_shared<ManualFigures>();  // set through SQL
  double round_trip_ms = 0;

  bool operator==(const SourceKnowledge&) const = default;
};

// A description that was taken under another URL or choice of schemas is not loaded.
SourceKnowledge load_knowledge(StateStore& store, const SourceConfig& config);
// Writes the parts of `knowledge` that are not those of `saved`.
void save_knowledge(StateStore& store, const SourceConfig& config, const SourceKnowledge& knowledge,
                    const SourceKnowledge& saved);

}  // namespace sluice
