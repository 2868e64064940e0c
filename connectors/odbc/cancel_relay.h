#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "connectors/odbc/handle.h"
#include "core/cancellation.h"

namespace sluice {

// While it lives, a cancel reaches the statement. SQLCancel() may block, and does nothing between two calls, so a
// thread of its own repeats it.
class CancelRelay {
 public:
  CancelRelay(Cancellation& cancellation, SQLHSTMT statement);
  ~CancelRelay();

 private:
  void run(SQLHSTMT statement);

  std::mutex mutex_;
  std::condition_variable ended_;
  bool done_ = false;
  std::thread thread_;
  std::optional<Cancellation::Subscription> subscription_;
};

}  // namespace sluice
