#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "connectors/federation.h"
#include "connectors/isolation.h"

namespace sluice {

class SourceTransaction;

// On whose behalf, and how, a statement uses its sources. What it points to outlives the access and its streams.
struct AccessOptions {
  SourceObserver* observer = nullptr;
  const User* user = nullptr;  // null for the gateway itself, which has the sources' own accounts
  SourceTransaction* transaction = nullptr;
  bool holds_snapshots = false;                         // the transaction keeps each source's snapshot to its end
  std::optional<Isolation> write_level = std::nullopt;  // of the transaction, unless it cannot write
  std::string tag = {};                                 // a comment to put before each query
  std::size_t fetch_rows = kBatchRows;
};

bool driver_writes(const SourceConfig& source);

SqlError unknown_outcome(const std::string& source, const SqlError& cause);  // 08007

using BatchSink = std::function<void(const Batch&)>;

// One statement's way to the source that its transaction writes to. Nothing that it sends is ever sent again.
class WriteAccess {
 public:
  // Makes it the source that `options.transaction` writes to, or throws 0A000 when that is another.
  WriteAccess(Federation& federation, std::shared_ptr<const Source> source, AccessOptions options,
              Cancellation& cancellation);

  // For MySQL, whose definitions run outside any transaction. The connection is closed when this one ends.
  void take_for_definitions();

  // Each gives the number of rows that were changed.
  std::uint64_t run(SourceQuery query, const BatchSink& returned = nullptr);
  std::uint64_t copy(SourceQuery query, RowStream& rows);

 private:
  std::uint64_t send(SourceQuery query, RowStream* copied, const BatchSink& returned);

  std::shared_ptr<const Source> source_;
  AccessOptions options_;
  Cancellation& cancellation_;
  std::shared_ptr<SourceSession> session_;
};

}  // namespace sluice
