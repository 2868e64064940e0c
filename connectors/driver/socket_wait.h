#pragma once

#include <chrono>
#include <cstddef>

#include "core/cancellation.h"

namespace sluice {

// Waits for a source's socket to have bytes to read.
//
// A server sends a long result in writes of 8 or 16 kB. Waking for each costs both sides more than decoding it does, so
// once a result has proved long, a wait lasts until a good deal has arrived, or for a millisecond.
class SocketWait {
 public:
  explicit SocketWait(int socket = -1) : socket_(socket) {}

  // False at the timeout. Throws when cancelled.
  bool until_readable(Cancellation& cancellation, std::chrono::milliseconds timeout);

  void received(std::size_t bytes) { result_bytes_ += bytes; }
  void end_result() noexcept;

 private:
  void gather(bool on) noexcept;

  int socket_;
  std::size_t result_bytes_ = 0;
  bool gathering_ = false;
};

// Whether the other end has closed the connection. Reads nothing.
bool is_hung_up(int socket);

// Rows that have come are handed on when no more do for this long.
inline constexpr std::chrono::milliseconds kPauseInRows{20};

// A connection that was used more recently than this is not checked. A read that finds it dead is retried.
inline constexpr std::chrono::milliseconds kIdleBeforeCheck{20};

}  // namespace sluice
