#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "catalog/config.h"
#include "catalog/source_url.h"
#include "connectors/driver/description.h"
#include "core/cancellation.h"
#include "core/vector.h"
#include "pushdown/source_query.h"

namespace sluice {

// What a connection knows of its other end.
struct ServerInfo {
  std::string dialect;
  std::string version;
  std::int64_t backend = 0;  // the source's own id of this connection; 0 when it has none
  // Pieces of SQL for the queries that gather statistics.
  char identifier_quote = '"';          // a space when there is none
  std::string brief_select = "SELECT";  // begins a query that the source gives up unless it is quick
  std::string random_fraction;          // an expression that is evenly spread from 0 to 1; empty when there is none

  Snapshots snapshots = Snapshots::OneConnection;
  std::string refinements = {};  // see Source
};

// One session at a source, which is read-only unless it is a WritableConnection that has begun writing.
// It runs one query at a time, and is used by one thread at a time.
// Its errors come from connectors/driver/source_errors.h.
class Connection {
 public:
  explicit Connection(std::string source) : source_(std::move(source)) {}
  virtual ~Connection() = default;

  const ServerInfo& server() const { return server_; }
  // From start() until the end of the result has been read, which may be along with its last batch, or stop() is done.
  bool busy() const { return busy_; }
  bool broken() const { return broken_; }
  void retire() { retired_ = true; }  // its pool closes it rather than lend it again
  bool retired() const { return retired_; }
  std::uint64_t bytes_read() const { return bytes_read_; }  // by all its queries

  // For the queries that follow: the most rows to ask for at once, where the driver asks.
  void set_fetch_rows(std::size_t rows) { fetch_rows_ = rows; }

  // Both arguments must live until the last call of next(). A driver that can send a query without waiting for its rows
  // does so here, after calling this one.
  virtual void start(const SourceQuery& query, Cancellation& cancellation);
  // Called only while busy. After an error, only stop() may follow.
  virtual std::optional<Batch> next() = 0;
  // Ends the query at the source and keeps the snapshot, or else leaves this broken. Takes a few seconds at most.
  virtual void stop() noexcept = 0;

  // Queries see one snapshot until end_snapshot(): the one with `shared_id`, unless that is empty. Neither call waits.
  virtual void begin_snapshot(const std::string& shared_id) noexcept = 0;
  virtual void end_snapshot() noexcept = 0;  // does nothing when there is none
  // As start(), and returns an id by which other connections can join this one's snapshot. Empty where none can.
  virtual std::string start_and_share_snapshot(const SourceQuery& query, Cancellation& cancellation) {
    start(query, cancellation);
    return {};
  }

  // For a query in the source's own SQL. Gives its columns, without running it where the driver can. The arguments must
  // live until it returns or, after an error, until stop() is done.
  virtual std::vector<TableColumn> describe_native(const SourceQuery& query, Cancellation& cancellation);
  // As start(), for such a query. There is no telling what it does to the session, so the connection is retired.
  virtual void start_native(const SourceQuery& query, Cancellation& cancellation);

  // Whether it can still be used after lying in the pool for so long, as far as that shows without a round trip.
  virtual bool alive(std::chrono::steady_clock::duration idle) = 0;

 protected:
  const std::string source_;  // its name
  ServerInfo server_;
  const SourceQuery* query_ = nullptr;  // these two as start() got them
  Cancellation* cancellation_ = nullptr;
  bool busy_ = false;
  bool broken_ = false;
  bool retired_ = false;
  std::uint64_t bytes_read_ = 0;
  std::size_t fetch_rows_ = kBatchRows;
};

// One kind of source.
struct Driver {
  void (*check_options)(const SourceUrl& url);  // throws F0000; null when a URL has none
  // Blocks, for about the source's connect_timeout at most. Throws PasswordRejected, or 08001.
  std::unique_ptr<Connection> (*connect)(const SourceConfig& config, const std::optional<std::string>& password);
  SourceDescription (*describe)(Connection& connection, const SourceConfig& config, Cancellation& cancellation);
  SourceFigures (*read_statistics)(Connection& connection, const SourceDescription& description,
                                   Cancellation& cancellation);
  bool writes = false;  // its connections are WritableConnections
};

// By the scheme of the source's URL. Throws F0000 when there is none, and for an option that it does not take.
const Driver& driver_for(const SourceConfig& config);

}  // namespace sluice
