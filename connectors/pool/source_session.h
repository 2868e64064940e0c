#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "connectors/driver/writable_connection.h"
#include "connectors/pool/pool.h"
#include "connectors/row_stream.h"
#include "connectors/source_observer.h"

namespace sluice {

class Fetch;
class SourceKeeper;

struct FetchRequest {
  const Source& source;
  SourceQuery query;
  Cancellation& cancellation;
  SourceObserver* observer;
  std::uint64_t id;
  std::size_t fetch_rows;
  // Set for a statement that writes or locks, and filled when that has ended.
  std::uint64_t* rows_changed = nullptr;
  RowStream* copied = nullptr;  // see WritableConnection::start_write()
};

// The connections that one statement or transaction has at one source, all of which see one snapshot. Thread-safe.
class SourceSession : public std::enable_shared_from_this<SourceSession> {
 public:
  enum class Span : std::uint8_t { OneQuery, Statement, Transaction };

  // Waits for its first connection. With `write_level` it has only that one, in a transaction that may write.
  SourceSession(std::shared_ptr<SourceKeeper> keeper, const User* user, Span span, Cancellation& cancellation,
                std::optional<Isolation> write_level = std::nullopt);

  const Pool& pool() const { return *pool_; }
  bool serves(const User* user) const { return pool_->account_of(user) == account_; }
  bool writes() const { return write_level_.has_value(); }
  bool keeps_snapshot() const { return write_level_ != Isolation::ReadCommitted; }
  std::size_t concurrency() const { return concurrency_; }
  std::unique_ptr<RowStream> open(FetchRequest request);
  void finish();  // the statement opens no more

  // Between statements: lends its connection, once that is free.
  void borrow_connection(Cancellation& cancellation, const std::function<void(Connection&)>& use);

  // These are for a session that writes, between its statements.
  void run_command(std::string sql);
  void commit();  // throws 08007 when the outcome is unknown
  void use_connection(Cancellation& cancellation, const std::function<void(WritableConnection&)>& use);

 private:
  friend class Fetch;

  // What a fetch gets when it asks for a connection: one, or else the fetch that must first make way.
  struct Claim {
    Lease lease;
    std::shared_ptr<Fetch> blocker;
    // Set when the snapshot's id is to be asked for. Other fetches wait for it, to run beside this one.
    std::unique_lock<std::mutex> sharing;
  };

  void begin(Connection& connection) const;
  Claim claim(std::shared_ptr<Fetch> fetch, const FetchRequest& request, bool may_wait);
  Lease take_idle(Cancellation& cancellation);
  bool may_start_afresh();
  void leave(const Fetch& fetch, Lease lease);
  void release_unneeded(std::unique_lock<std::mutex> lock);

  std::shared_ptr<SourceKeeper> keeper_;
  Pool* pool_;
  Account account_;
  Span span_;
  std::optional<Isolation> write_level_;
  std::size_t concurrency_ = 1;

  std::mutex mutex_;
  std::vector<Lease> idle_;
  std::vector<std::shared_ptr<Fetch>> running_;
  std::size_t unfinished_ = 0;  // fetches that run or are yet to start
  std::size_t started_ = 0;
  std::string shared_id_;
  bool contended_ = false;
  bool finished_ = false;
};

}  // namespace sluice
