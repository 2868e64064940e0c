#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "catalog/config.h"

namespace sluice {

class LogFiles;
class LogLines;

// A rotated file of JSON Lines, written by a thread of its own. Thread-safe.
class CommandLog {
 public:
  static constexpr int kFormatVersion = 1;

  CommandLog();
  ~CommandLog();
  CommandLog(const CommandLog&) = delete;
  CommandLog& operator=(const CommandLog&) = delete;

  // Opens the file anew; throws when it cannot. A `retention` of 0 keeps lines however old they are.
  void configure(const LogConfig& config, std::chrono::seconds retention = {});
  bool enabled() const { return enabled_.load(std::memory_order_relaxed); }
  bool shows_literals() const { return literals_.load(std::memory_order_relaxed); }

  // Never waits for the disk: lines that find too many before them are counted and dropped.
  void add(std::string_view line);
  void flush();

  // All that was added so far. Null when the log is not in a file that can be read back.
  std::unique_ptr<LogLines> lines();

 private:
  void run();

  std::atomic<bool> enabled_ = false;
  std::atomic<bool> literals_ = true;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::string pending_;
  std::uint64_t dropped_ = 0;
  bool stopping_ = false;

  std::mutex file_mutex_;
  std::unique_ptr<LogFiles> files_;
  std::string writing_;
  std::uint64_t unwritten_ = 0;  // lines, since the last that reached the file
  bool failing_ = false;

  std::thread thread_;
};

}  // namespace sluice
