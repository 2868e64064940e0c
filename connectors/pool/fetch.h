#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <list>
#include <memory>
#include <mutex>

#include "connectors/pool/source_session.h"
#include "core/spill_file.h"

namespace sluice {

// Batches that were read ahead of their consumer: the first few in memory, and the rest on disk.
class Spool {
 public:
  void push(Batch batch);
  std::optional<Batch> pop();

 private:
  std::list<Batch> held_;
  std::size_t held_bytes_ = 0;
  SpillFile file_;
};

// One source query, from waiting for a connection to giving it back. Its consumer calls it, and so does any other
// fetch of the session that needs the connection. A fetch's mutex is taken before its session's.
class Fetch : public std::enable_shared_from_this<Fetch> {
 public:
  Fetch(std::shared_ptr<SourceSession> session, FetchRequest request);

  void start_if_possible();  // a failure shows in next()
  std::optional<Batch> next();
  void close();
  void spool_batch();  // makes way for another user of the connection
  std::uint64_t bytes_read() const { return bytes_.load(std::memory_order_relaxed); }

 private:
  enum class Phase : std::uint8_t { Waiting, Running, Ended };

  template <class Step>
  void guarded(Step step);
  void start(bool may_wait);
  std::optional<Batch> read();
  void retry_or_rethrow(const SqlError& error);
  void end(const SqlError* error = nullptr);

  std::shared_ptr<SourceSession> session_;
  FetchRequest request_;

  std::mutex mutex_;
  Phase phase_ = Phase::Waiting;
  Lease lease_;
  Spool spool_;
  std::exception_ptr failure_;
  bool retried_ = false;
  SourceCommand command_;
  std::chrono::steady_clock::time_point started_at_;
  std::uint64_t bytes_before_ = 0;
  std::atomic<std::uint64_t> bytes_ = 0;
};

}  // namespace sluice
