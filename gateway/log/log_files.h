#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/config.h"
#include "core/open_file.h"

namespace sluice {

// The lines that the log's files had at one moment, the last first. Rotation does not disturb it.
class LogLines {
 public:
  explicit LogLines(std::vector<OpenFile> files);  // the oldest first

  std::optional<std::string_view> previous();  // lasts until the next call

 private:
  bool read_earlier();

  std::vector<OpenFile> files_;
  std::vector<std::size_t> unread_;  // bytes, of each file
  std::string buffer_;
  std::size_t end_ = 0;  // of the part of the buffer that was not given yet
};

// The current file of the log and the older ones, kept within their limits of size, number and age.
class LogFiles {
 public:
  LogFiles(LogConfig config, std::chrono::seconds retention);  // throws when the file cannot be opened

  // Writes all of the lines, or else none and throws.
  void append(std::string_view lines);
  void expire();
  std::unique_ptr<LogLines> lines() const;  // null when the log goes to a pipe or a device

 private:
  using WallClock = std::chrono::system_clock;

  std::string name_at(std::size_t age) const;
  void open();
  void rotate();

  LogConfig config_;
  std::chrono::seconds retention_;
  OpenFile file_;
  std::size_t bytes_ = 0;
  WallClock::time_point first_line_at_;
  WallClock::time_point expired_at_;
};

}  // namespace sluice
