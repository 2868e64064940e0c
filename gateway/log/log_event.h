#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <cstring>
#include <string_view>

#include "core/error.h"
#include "gateway/clock.h"
#include "gateway/log/command_log.h"

namespace sluice {

// One line of the log. A short query writes four, so a line is put together on the stack, and its keys are copied by
// inline code that knows their lengths.
class LogEvent {
 public:
  LogEvent(CommandLog& log, std::string_view event);

  LogEvent& text(std::string_view key, std::string_view value) { return add_key(key).add_text(value); }
  LogEvent& number(std::string_view key, std::uint64_t value) { return add_key(key).add_number(value); }
  LogEvent& flag(std::string_view key, bool value) {
    return value ? add_key(key).add("true") : add_key(key).add("false");
  }
  LogEvent& duration(std::string_view key, Clock::duration value) {
    return number(key,
                  static_cast<std::uint64_t>(std::chrono::duration_cast<std::chrono::microseconds>(value).count()));
  }
  LogEvent& json(std::string_view key, std::string_view value);
  // These two leave out values when the log is not to show literals.
  LogEvent& sql(std::string_view value);
  LogEvent& error(const SqlError& error);

  void write();

 private:
  char* extend(std::size_t bytes) {
    line_.resize(line_.size() + bytes);
    return line_.end() - bytes;
  }
  LogEvent& add(std::string_view bytes) {
    bytes.copy(extend(bytes.size()), bytes.size());
    return *this;
  }
  [[gnu::always_inline]] LogEvent& add_key(std::string_view key) {
    char* place = extend(key.size() + 4);
    std::memcpy(place, ",\"", 2);
    std::memcpy(place + 2, key.data(), key.size());
    std::memcpy(place + 2 + key.size(), "\":", 2);
    return *this;
  }
  LogEvent& add_text(std::string_view value);
  LogEvent& add_number(std::uint64_t value);

  CommandLog& log_;
  fmt::memory_buffer line_;
};

}  // namespace sluice
