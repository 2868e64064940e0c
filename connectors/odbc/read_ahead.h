#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

#include "connectors/odbc/row_fetcher.h"

namespace sluice {

// Fetches the next few blocks of a result on a thread of its own, while the last is decoded and sent. A driver's work
// on a row is more than all of the gateway's.
class ReadAhead {
 public:
  explicit ReadAhead(RowFetcher& fetcher);
  ~ReadAhead();  // waits for the driver's current call to return

  // Waits for the next block, and throws what RowFetcher::fetch() threw. Not after the last one.
  RawRows take();
  // Tells the thread to end. False if it is still inside the driver after `patience`.
  bool stop(std::chrono::milliseconds patience);

 private:
  void run();
  bool hand_over(RawRows block);

  RowFetcher& fetcher_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<RawRows> blocks_;
  std::exception_ptr failure_;
  bool stopping_ = false;
  bool ended_ = false;
  std::thread thread_;
};

}  // namespace sluice
