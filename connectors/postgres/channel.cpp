#include "connectors/postgres/channel.h"

#include <libpq-fe.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <future>
#include <system_error>
#include <thread>
#include <utility>

#include "connectors/driver/source_errors.h"
#include "connectors/postgres/login.h"
#include "core/scheduling.h"

namespace sluice {
namespace {

constexpr std::size_t kFirstBufferBytes = std::size_t{16} << 10U;
constexpr std::size_t kBulkBufferBytes = std::size_t{256} << 10U;
constexpr std::size_t kMaxMessageBytes = std::size_t{1} << 30U;  // PostgreSQL's own limit

}  // namespace

void PostgresChannel::Finish::operator()(PGconn* connection) const { PQfinish(connection); }

PostgresChannel::PostgresChannel(const SourceConfig& config, const std::optional<std::string>& password)
    : source_(config.name),
      connection_(log_in_to_postgres(config, password)),
      socket_(PQsocket(connection_.get())),
      tls_(static_cast<SSL*>(PQsslStruct(connection_.get(), "OpenSSL"))),
      wait_(socket_),
      input_(kFirstBufferBytes) {
  if (PQsslInUse(connection_.get()) != 0 && tls_ == nullptr) {
    throw source_unreachable(source_, "TLS needs a libpq that was built with OpenSSL");
  }
}

int PostgresChannel::announced_backend() const { return PQbackendPID(connection_.get()); }

std::string PostgresChannel::server_version() const {
  const char* version = PQparameterStatus(connection_.get(), "server_version");
  const std::string_view text = version != nullptr ? version : "";
  return std::string(text.substr(0, text.find(' ')));
}

std::string& PostgresChannel::begin_message(char type) {
  message_start_ = output_.size();
  return output_.append(kHeaderBytes, type);
}

void PostgresChannel::end_message() {
  const std::size_t bytes = output_.size() - message_start_ - 1;
  if (bytes >= kMaxMessageBytes)
    throw source_error(source_, SqlState::ProgramLimitExceeded, "a query is larger than 1 GB");
  store_big_endian<std::uint32_t>(output_.data() + message_start_ + 1, bytes);
}

// Of recv(), send(), SSL_read() or SSL_write(); 0 when it would block.
std::size_t PostgresChannel::transferred(long result) const {
  if (result > 0) return result;
  const int number = errno;
  if (tls_ != nullptr) {
    const int error = SSL_get_error(tls_, static_cast<int>(result));
    if (error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE) return 0;
  } else if (result < 0) {
    if (number == EAGAIN || number == EINTR) return 0;
    throw connection_lost(source_, std::generic_category().message(number));
  }
  throw connection_lost(source_, "the server closed it");
}

std::size_t PostgresChannel::read_some() {
  const std::size_t room = std::min(input_.size() - end_, kMaxMessageBytes);
  if (tls_ == nullptr) return transferred(recv(socket_, input_.data() + end_, room, MSG_DONTWAIT));
  ERR_clear_error();
  return transferred(SSL_read(tls_, input_.data() + end_, static_cast<int>(room)));
}

std::size_t PostgresChannel::write_some(std::string_view bytes) {
  bytes = bytes.substr(0, kMaxMessageBytes);
  if (tls_ == nullptr) return transferred(send(socket_, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL));
  ERR_clear_error();
  return transferred(SSL_write(tls_, bytes.data(), static_cast<int>(bytes.size())));
}

void PostgresChannel::flush(Cancellation& cancellation, std::chrono::milliseconds timeout) {
  for (std::string_view rest = output_; !rest.empty();) {
    const std::size_t written = write_some(rest);
    rest.remove_prefix(written);
    if (written > 0) continue;
    const int events = cancellation.wait_for(socket_, POLLOUT | POLLIN, timeout);
    if (events == 0) throw source_silent(source_);
    if ((events & POLLIN) == 0) continue;
    // The source may itself be waiting to send, as when a trigger raises a notice for each copied row.
    if (end_ == input_.size()) input_.resize(2 * end_);
    end_ += read_some();
  }
  output_.clear();
  if (output_.capacity() > 4 * kBulkBufferBytes) output_.shrink_to_fit();
  more_expected_ = false;
}

void PostgresChannel::make_room() {
  const bool was_filled = end_ == input_.size();
  std::copy(input_.data() + begin_, input_.data() + end_, input_.data());
  end_ -= std::exchange(begin_, 0);
  std::size_t needed = was_filled ? kBulkBufferBytes : 0;
  if (end_ >= kHeaderBytes) {
    const std::size_t message = std::size_t{load_big_endian<std::uint32_t>(input_.data() + 1)} + 1;
    if (message < kHeaderBytes || message > kMaxMessageBytes)
      throw connection_lost(source_, "it sent a malformed message");
    needed = std::max(needed, message);
  }
  if (needed > input_.size()) input_.resize(needed);
}

std::size_t PostgresChannel::receive(Cancellation& cancellation, std::chrono::milliseconds timeout) {
  if (begin_ > 0 || end_ >= kHeaderBytes) make_room();
  // TLS may hold bytes that the socket no longer shows.
  std::size_t bytes = more_expected_ || (tls_ != nullptr && SSL_has_pending(tls_) != 0) || give_way() ? read_some() : 0;
  while (bytes == 0) {
    if (!wait_.until_readable(cancellation, timeout)) return 0;
    bytes = read_some();
  }
  end_ += bytes;
  more_expected_ = end_ == input_.size() || tls_ != nullptr;
  wait_.received(bytes);
  return bytes;
}

void PostgresChannel::end_result() {
  wait_.end_result();
  if (begin_ != end_) return;
  begin_ = end_ = 0;
  if (input_.size() > kBulkBufferBytes) input_ = std::vector<char>(kFirstBufferBytes);
}

// PQcancel() has no timeout, so a thread is left behind in it when the server is frozen.
bool PostgresChannel::request_cancel(std::chrono::milliseconds timeout) {
  std::packaged_task<bool()> task([handle = std::shared_ptr<PGcancel>(PQgetCancel(connection_.get()), PQfreeCancel)] {
    char reason[256];
    return PQcancel(handle.get(), reason, sizeof reason) == 1;
  });
  std::future<bool> sent = task.get_future();
  std::thread(std::move(task)).detach();
  return sent.wait_for(timeout) == std::future_status::ready && sent.get();
}

}  // namespace sluice
