#include "connectors/driver/socket_wait.h"

#include <poll.h>
#include <sys/socket.h>

namespace sluice {

bool SocketWait::until_readable(Cancellation& cancellation, std::chrono::milliseconds timeout) {
  constexpr std::size_t kLongResultBytes = std::size_t{256} << 10U;
  if (result_bytes_ >= kLongResultBytes) {
    gather(true);
    if (cancellation.wait_for(socket_, POLLIN, std::chrono::milliseconds(1)) != 0) return true;
    gather(false);
  }
  return cancellation.wait_for(socket_, POLLIN, timeout) != 0;
}

void SocketWait::end_result() noexcept {
  result_bytes_ = 0;
  gather(false);
}

void SocketWait::gather(bool on) noexcept {
  if (gathering_ == on) return;
  gathering_ = on;
  constexpr int kGatheredBytes = 128 << 10;
  const int bytes = on ? kGatheredBytes : 1;
  setsockopt(socket_, SOL_SOCKET, SO_RCVLOWAT, &bytes, sizeof bytes);
}

bool is_hung_up(int socket) {
  pollfd watched{socket, POLLRDHUP, 0};
  return poll(&watched, 1, 0) > 0;
}

}  // namespace sluice
