#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "connectors/pool.h"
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
};

// The connections that one statement or transaction has at one source, all of which see one snapshot. Thread-safe.
class SourceSession : public std::enable_shared_from_this<SourceSession> {
 public:
  enum class Span : std::uint8_t { OneQuery, Statement, Transaction };

  // Waits for its first connection.
  SourceSession(std::shared_ptr<SourceKeeper> keeper, Span span, Cancellation& cancellation);

  const Pool& pool() const { return *pool_; }
  std::size_t concurrency() const;
  std::unique_ptr<RowStream> open(FetchRequest request);
  void finish();  // the statement opens no more

 private:
  friend class Fetch;

  // What a fetch gets when it asks for a connection: one, or else the fetch that must first make way.
  struct Claim {
    Lease lease;
    std::shared_ptr<Fetch> blocker;
    // Set when the snapshot's id is to be asked for. Other fetches wait for it, to run beside this one.
    std::unique_lock<std::mutex> sharing;
  };

  Claim claim(std::shared_ptr<Fetch> fetch, const FetchRequest& request, bool may_wait);
  Lease take_idle(Cancellation& cancellation);
  bool may_start_afresh();
  void leave(const Fetch& fetch, Lease lease);
  void release_unneeded(std::unique_lock<std::mutex> lock);

  std::shared_ptr<SourceKeeper> keeper_;
  Pool* pool_;
  Span span_;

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
