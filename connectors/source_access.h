#pragma once

#include <memory>

#include "connectors/row_stream.h"
#include "core/cancellation.h"
#include "pushdown/source_query.h"

namespace sluice {

// A source that a plan reads.
struct SourceUse {
  std::shared_ptr<const Source> source;
  bool several_queries = false;  // it may get more than one, which must then see one snapshot
};

// One statement's way to its sources. It holds a connection to each from the start, takes more only when they are
// free, and gives all back when it is destroyed, after its streams. Thread-safe.
class SourceAccess {
 public:
  virtual ~SourceAccess() = default;

  // Sends the query and returns without waiting for rows, where the driver allows. Never waits for another stream of
  // this statement to be consumed: when no connection is to be had, the rest of an open stream is spooled.
  // The stream's waits end when `cancellation`, which must outlive it, is cancelled.
  virtual std::unique_ptr<RowStream> open(const Source& source, SourceQuery query, Cancellation& cancellation) = 0;

  // How many queries the source can run at once for this statement under one snapshot.
  virtual std::size_t concurrency(const Source& source) const = 0;

  // Says that no more queries will come, so that each connection goes back as soon as its stream ends.
  virtual void finish() = 0;
};

}  // namespace sluice
