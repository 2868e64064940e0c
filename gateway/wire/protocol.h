#pragma once

#include <memory>

#include "gateway/session/session.h"

namespace sluice {

// The simple and extended query flows of a session, with a handler for each message.
class Protocol {
 public:
  explicit Protocol(std::unique_ptr<Session> session);  // greets the client
  ~Protocol();
  Protocol(const Protocol&) = delete;
  Protocol& operator=(const Protocol&) = delete;

  Session& session() const { return *session_; }
  // Answers a failure with an error message, and throws only what ends the session.
  void handle(Message message);
  bool finished() const { return finished_; }
  bool between_requests() const { return ready_; }

 private:
  void dispatch(Message& message);
  void query(Message& message);
  void parse(Message& message);
  void bind(Message& message);
  void describe(Message& message);
  void execute(Message& message);
  void close(Message& message);
  void sync();

  Request& new_request(SharedText text, std::string_view sql);
  void describe_portal(Portal& portal);
  void send_description(const ResultColumns& columns, const Formats& formats);
  void send_rows(Portal& portal, std::uint64_t limit);
  void complete(Portal& portal, std::uint64_t rows);
  void commit_implicit();
  void fail(const SqlError& error);
  void report_settings();
  void ready();

  std::unique_ptr<Session> session_;
  Client& client_;
  std::shared_ptr<Request> request_;  // that the current message works for
  std::shared_ptr<const SettingsDigest> reported_;
  char reported_status_ = 'I';
  bool skipping_ = false;  // to the next Sync, after an error
  bool ready_ = false;
  bool finished_ = false;
};

}  // namespace sluice
