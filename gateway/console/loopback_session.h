#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gateway/net/server.h"
#include "gateway/wire/client.h"

namespace sluice {

using TextValues = std::vector<std::optional<std::string>>;

// What the gateway answered to the statements of one text.
struct Answer {
  struct Column {
    std::string name;
    Oid type = 0;
  };
  struct Result {
    std::vector<Column> columns;
    std::vector<TextValues> rows;
    std::string tag;
    bool truncated = false;
  };
  struct Report {
    std::string severity;
    std::string sqlstate;
    std::string message;
    std::string detail;
    std::string hint;
    std::size_t position = 0;  // in characters of the whole text, from 1; 0 when there is none
  };

  std::vector<Result> results;  // of the statements before the error
  std::vector<Report> notices;
  std::optional<Report> error;
  char transaction = 'I';  // as in ReadyForQuery
  std::size_t bytes = 0;   // of the rows
};

// A client of the gateway inside the gateway. Since it speaks the wire protocol, over a socket pair, its session has
// every right, limit and timeout that another has. Used by one thread at a time.
class LoopbackSession {
 public:
  static constexpr std::size_t kMaxRows = 1000;                    // of a result
  static constexpr std::size_t kMaxBytes = std::size_t{8} << 20U;  // of the rows of an answer

  // `peer` vouches for the user. Throws when the gateway refuses the session.
  LoopbackSession(Server& server, Peer peer, Cancellation& cancellation);

  std::int32_t id() const { return id_; }
  // False once the gateway has ended it, or a call has thrown.
  bool usable() const { return in_step_ && !wire_.channel().hung_up(); }

  // Runs each statement of `sql`, with `prefix` before it, in one implicit transaction. A statement's failure is in
  // the answer; a cancellation or a lost session throws.
  Answer run(std::string_view sql, std::string_view prefix, const TextValues& parameters, Cancellation& cancellation);

 private:
  void send_statement(std::string_view sql, const TextValues& parameters);
  void read_result(Answer& answer, Cancellation& cancellation);
  void read_until_ready(Answer& answer, Cancellation& cancellation);
  Message next_message(Answer& answer, Cancellation& cancellation);

  Client wire_;  // messages are framed alike in both directions
  std::int32_t id_ = 0;
  bool in_step_ = true;
};

}  // namespace sluice
