#include "gateway/net/channel.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

#include "core/scheduling.h"
#include "gateway/net/tls.h"

namespace sluice {
namespace {

constexpr timeval kLinger = {0, 20'000};
constexpr int kKeepAliveIdleSeconds = 60;
constexpr int kKeepAliveIntervalSeconds = 10;
constexpr std::size_t kReceiveBytes = std::size_t{64} << 10U;

template <class T>
void set_option(int descriptor, int level, int name, const T& value) {
  setsockopt(descriptor, level, name, &value, sizeof value);
}

bool has_event(int descriptor, short events) {
  pollfd watched = {descriptor, events, 0};
  return poll(&watched, 1, 0) > 0;
}

bool would_block() { return errno == EAGAIN || errno == EINTR; }

}  // namespace

SqlError client_lost() { return {SqlState::ConnectionFailure, "connection to client lost"}; }

Channel::Channel(int descriptor) : descriptor_(descriptor) {
  set_option(descriptor, IPPROTO_TCP, TCP_NODELAY, 1);
  set_option(descriptor, SOL_SOCKET, SO_KEEPALIVE, 1);
  set_option(descriptor, IPPROTO_TCP, TCP_KEEPIDLE, kKeepAliveIdleSeconds);
  set_option(descriptor, IPPROTO_TCP, TCP_KEEPINTVL, kKeepAliveIntervalSeconds);
  set_option(descriptor, SOL_SOCKET, SO_RCVTIMEO, kLinger);
}

Channel::~Channel() { close(descriptor_); }

bool Channel::hung_up() const { return has_event(descriptor_, POLLRDHUP); }

bool Channel::readable() const { return has_event(descriptor_, POLLIN); }

void Channel::start_tls(const TlsContext& context) {
  wire_ += output_;
  output_.clear();
  tls_ = std::make_unique<TlsStream>(context);
}

bool Channel::receive(bool linger) {
  input_.erase(0, consumed_);
  consumed_ = 0;
  char buffer[kReceiveBytes];
  if (linger) give_way();
  const ssize_t size = recv(descriptor_, buffer, sizeof buffer, linger ? 0 : MSG_DONTWAIT);
  if (size <= 0) {
    closed_ = closed_ || size == 0 || !would_block();
    return false;
  }
  const std::string_view received(buffer, static_cast<std::size_t>(size));
  if (!tls_) {
    input_ += received;
  } else if (!tls_->decrypt(received, input_, wire_)) {
    send_wire();
    closed_ = true;
  }
  return true;
}

// Moves the next bytes into the empty wire_. False when there are none.
bool Channel::seal_output() {
  const std::optional<Batch> spooled = spool_ ? spool_->read_next() : std::nullopt;
  if (!spooled) spool_.reset();
  const std::string_view plain = spooled ? spooled->columns[0].get<std::string_view>(0) : output_;
  if (plain.empty()) return false;
  if (tls_) {
    closed_ = closed_ || !tls_->encrypt(plain, wire_);
  } else if (spooled) {
    wire_ = plain;
  } else {
    wire_.swap(output_);
  }
  if (!spooled) output_.clear();
  return true;
}

bool Channel::send_wire() {
  while (sent_ < wire_.size()) {
    const ssize_t size = ::send(descriptor_, &wire_[sent_], wire_.size() - sent_, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (size < 0) {
      closed_ = closed_ || !would_block();
      return false;
    }
    sent_ += static_cast<std::size_t>(size);
  }
  wire_.clear();
  sent_ = 0;
  return true;
}

bool Channel::send() {
  while (!closed_ && send_wire()) {
    if (!seal_output()) return true;
  }
  return false;
}

bool Channel::spool_output(std::size_t limit) {
  if (!spool_) spool_ = std::make_unique<SpillFile>();
  if (output_.empty()) return true;
  if (spool_->bytes() + output_.size() > limit) return false;
  try {
    Vector bytes(types::Bytea, 1);
    bytes.set(0, Datum::of(std::string_view(output_)));
    spool_->append({{bytes}, 1});
  } catch (const SqlError&) {
    return false;  // without room on disk, the client sets the pace
  }
  output_.clear();
  return true;
}

void Channel::flush(Cancellation& cancellation, const StallPolicy& policy) {
  bool stalled = spool_ != nullptr;
  while (!send()) {
    if (closed_) throw client_lost();
    if (stalled && spool_output(policy.spool_limit)) return;
    stalled = cancellation.wait_for(descriptor_, POLLOUT, policy.patience) == 0;
  }
}

void Channel::release_buffers() {
  if (tls_) tls_->release_buffers();
  input_.erase(0, consumed_);
  consumed_ = 0;
  for (std::string* buffer : {&input_, &wire_, &output_}) {
    if (buffer->empty()) buffer->shrink_to_fit();
  }
}

}  // namespace sluice
