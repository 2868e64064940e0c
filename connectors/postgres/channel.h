#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/config.h"
#include "connectors/driver/socket_wait.h"
#include "core/big_endian.h"
#include "core/cancellation.h"

struct pg_conn;
struct ssl_st;

namespace sluice {

// The messages of a PostgreSQL connection.
//
// libpq connects, authenticates, sets up TLS and cancels. The messages in between are read here, in place, because
// libpq streams only by making a result object for each row, or by COPY, which takes no parameters.
class PostgresChannel {
 public:
  struct Message {
    char type;
    std::string_view body;  // valid until the next receive()
  };

  PostgresChannel(const SourceConfig& config, const std::optional<std::string>& password);

  const std::string& source() const { return source_; }
  int announced_backend() const;  // a pooler makes one up
  std::string server_version() const;
  bool hung_up() const { return is_hung_up(socket_); }

  // The body is appended to the result, before end_message().
  std::string& begin_message(char type);
  void end_message();
  void flush(Cancellation& cancellation, std::chrono::milliseconds timeout);

  // The next message, if all of it has been received.
  std::optional<Message> take() {
    if (end_ - begin_ < kHeaderBytes) return std::nullopt;
    const char* header = input_.data() + begin_;
    const std::size_t bytes = std::size_t{load_big_endian<std::uint32_t>(header + 1)} + 1;
    if (bytes < kHeaderBytes || end_ - begin_ < bytes) return std::nullopt;
    begin_ += bytes;
    return Message{*header, {header + kHeaderBytes, bytes - kHeaderBytes}};
  }
  // Waits for more bytes. Returns how many came: 0 at the timeout.
  std::size_t receive(Cancellation& cancellation, std::chrono::milliseconds timeout);
  void end_result();

  // Asks the server, over another connection, to cancel what this one runs. False unless it has done so in time.
  bool request_cancel(std::chrono::milliseconds timeout);

 private:
  static constexpr std::size_t kHeaderBytes = 5;

  struct Finish {
    void operator()(pg_conn* connection) const;
  };

  void make_room();
  std::size_t read_some();
  std::size_t write_some(std::string_view bytes);
  std::size_t transferred(long result) const;

  std::string source_;
  std::unique_ptr<pg_conn, Finish> connection_;
  int socket_;
  ssl_st* tls_;
  SocketWait wait_;
  std::string output_;
  std::size_t message_start_ = 0;
  std::vector<char> input_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  bool more_expected_ = false;
};

}  // namespace sluice
