#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "functions/system/finding.h"
#include "gateway/clock.h"

namespace sluice {

// One line of the command log, read back. A field that is missing or has another type is empty, 0 or false.
class LoggedEvent {
 public:
  LoggedEvent();
  ~LoggedEvent();
  LoggedEvent(const LoggedEvent&) = delete;
  LoggedEvent& operator=(const LoggedEvent&) = delete;

  // What a line says that its event is, without the cost of reading it.
  static std::string_view name_in(std::string_view line);
  bool read(std::string_view line);  // false for one that is torn, or of another format

  std::int64_t time() const;                          // timestamptz
  std::string_view text(std::string_view key) const;  // lasts until the next read
  std::uint64_t number(std::string_view key) const;
  bool flag(std::string_view key) const;
  Clock::duration duration(std::string_view key) const;
  std::vector<Finding> findings() const;

 private:
  struct Parsed;
  std::unique_ptr<Parsed> parsed_;
};

}  // namespace sluice
