#include "gateway/console/loopback_session.h"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstring>

#include "core/text/utf8.h"
#include "gateway/login/applicant.h"
#include "sql/parser.h"

namespace sluice {
namespace {

constexpr std::uint32_t kProtocolVersion = 3U << 16U;
constexpr std::size_t kMaxNotices = 100;
constexpr std::size_t kMaxResults = 100;

// Hands one end of a new socket pair to the server, and gives the other.
int connect_to(Server& server, Peer& peer) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    throw SqlError(SqlState::InsufficientResources, "could not open a session: {}", std::strerror(errno));
  server.adopt(ends[0], peer);
  return ends[1];
}

std::string startup_packet(std::string_view user) {
  std::string packet(4, '\0');
  append_big_endian<std::uint32_t>(packet, kProtocolVersion);
  const std::string_view words[] = {
      "user", user, "database", "sluice", "application_name", "Sluice console", "client_encoding", "UTF8", ""};
  for (const std::string_view word : words) packet.append(word).push_back('\0');
  store_big_endian<std::uint32_t>(packet.data(), static_cast<std::uint32_t>(packet.size()));
  return packet;
}

// Only the extended protocol can stop at a number of rows, and it takes one statement at a time.
std::vector<std::string_view> statements_of(std::string_view sql) {
  std::vector<std::string_view> statements;
  try {
    for (const Statement& statement : parse_sql(sql))
      statements.push_back(sql.substr(statement.offset, statement.length));
  } catch (const SqlError&) {
    return {sql};  // for the session to refuse, and to log
  }
  return statements;
}

Answer::Report read_report(Message message) {
  Answer::Report report;
  for (char field = message.read<char>(); field != '\0'; field = message.read<char>()) {
    const std::string value(message.string());
    if (field == 'S') report.severity = value;
    if (field == 'C') report.sqlstate = value;
    if (field == 'M') report.message = value;
    if (field == 'D') report.detail = value;
    if (field == 'H') report.hint = value;
    if (field == 'P') report.position = std::stoul(value);
  }
  return report;
}

std::vector<Answer::Column> read_columns(Message message) {
  std::vector<Answer::Column> columns(message.read<std::uint16_t>());
  for (Answer::Column& column : columns) {
    column.name = message.string();
    message.bytes(sizeof(Oid) + sizeof(std::int16_t));  // its table, and its place there
    column.type = message.read<Oid>();
    message.bytes(2 * sizeof(std::int16_t) + sizeof(std::int32_t));  // length, modifier and format
  }
  return columns;
}

TextValues read_row(Message message) {
  TextValues row(message.read<std::uint16_t>());
  for (std::optional<std::string>& value : row) {
    if (const auto length = message.read<std::int32_t>(); length >= 0)
      value = message.bytes(static_cast<std::size_t>(length));
  }
  return row;
}

// A line of COPY TO is a row of one column.
void keep_row(const Message& message, Answer::Result& result, std::size_t& bytes) {
  const std::string_view body = message.rest();
  result.truncated = result.truncated || result.rows.size() == LoopbackSession::kMaxRows ||
                     bytes + body.size() > LoopbackSession::kMaxBytes;
  if (result.truncated) return;
  bytes += body.size();
  result.rows.push_back(message.type() == 'D' ? read_row(message) : TextValues{std::string(body)});
}

}  // namespace

LoopbackSession::LoopbackSession(Server& server, Peer peer, Cancellation& cancellation)
    : wire_(connect_to(server, peer)) {
  wire_.channel().output() = startup_packet(peer.vouched->user->name);
  Answer greeting;
  read_until_ready(greeting, cancellation);
}

Answer LoopbackSession::run(std::string_view sql, std::string_view prefix, const TextValues& parameters,
                            Cancellation& cancellation) {
  const std::vector<std::string_view> statements = statements_of(sql);
  if (statements.size() > kMaxResults)
    throw SqlError(SqlState::ProgramLimitExceeded, "the console runs at most {} statements at a time", kMaxResults);
  in_step_ = false;
  Answer answer;
  for (const std::string_view statement : statements) {
    send_statement(std::string(prefix).append(statement), parameters);
    read_result(answer, cancellation);
    if (!answer.error) continue;
    const std::size_t before = count_characters({sql.data(), statement.data()});
    std::size_t& position = answer.error->position;
    position = position > prefix.size() ? before + position - prefix.size() : 0;
    break;
  }
  wire_.reply('S');
  read_until_ready(answer, cancellation);
  in_step_ = true;
  return answer;
}

void LoopbackSession::send_statement(std::string_view sql, const TextValues& parameters) {
  wire_.reply('P').string("").string(sql).add<std::uint16_t>(0);
  {
    Reply bind = wire_.reply('B');
    bind.string("").string("").add<std::uint16_t>(0).add<std::uint16_t>(static_cast<std::uint16_t>(parameters.size()));
    for (const std::optional<std::string>& value : parameters)
      bind.add<std::int32_t>(value ? static_cast<std::int32_t>(value->size()) : -1).bytes(value.value_or(""));
    bind.add<std::uint16_t>(0);
  }
  wire_.reply('D').add<char>('P').string("");
  wire_.reply('E').string("").add<std::uint32_t>(kMaxRows + 1);
  wire_.reply('H');
}

void LoopbackSession::read_result(Answer& answer, Cancellation& cancellation) {
  Answer::Result result;
  while (true) {
    Message message = next_message(answer, cancellation);
    switch (message.type()) {
      case 'T': result.columns = read_columns(message); break;
      case 'H': result.columns = {{"COPY", oid_of(types::Text)}}; break;
      case 'D':
      case 'd': keep_row(message, result, answer.bytes); break;
      case 'G': wire_.reply('f').string("the console has no data to send"); break;
      case 'E': return;
      case 'C': result.tag = message.string(); [[fallthrough]];
      case 'I':
      case 's':
        wire_.reply('C').add<char>('P').string("");  // a portal that has more rows lets go of its sources
        answer.results.push_back(std::move(result));
        return;
      default: break;
    }
  }
}

void LoopbackSession::read_until_ready(Answer& answer, Cancellation& cancellation) {
  while (true) {
    Message message = next_message(answer, cancellation);
    if (message.type() == 'K') id_ = message.read<std::int32_t>();
    if (message.type() != 'Z') continue;
    answer.transaction = message.read<char>();
    return;
  }
}

// Also keeps the notices and the error, which may come at any time.
Message LoopbackSession::next_message(Answer& answer, Cancellation& cancellation) {
  Channel& channel = wire_.channel();
  std::optional<Message> message;
  while (!(message = wire_.next_message())) {
    cancellation.check();
    const bool sent = channel.send();
    if (channel.receive(/*linger=*/false)) continue;
    if (channel.closed()) throw SqlError(SqlState::ConnectionFailure, "the session has ended");
    cancellation.wait_for(channel.descriptor(), sent ? POLLIN : POLLIN | POLLOUT, std::chrono::minutes(1));
  }
  if (message->type() == 'N' && answer.notices.size() < kMaxNotices) answer.notices.push_back(read_report(*message));
  if (message->type() == 'E') {
    answer.error = read_report(*message);
    if (answer.error->severity == "FATAL") throw SqlError(SqlState::ConnectionFailure, "{}", answer.error->message);
  }
  return *message;
}

}  // namespace sluice
