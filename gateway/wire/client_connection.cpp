#include "gateway/wire/client_connection.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "gateway/failure.h"
#include "gateway/wire/input_memory.h"
#include "gateway/wire/protocol.h"
#include "gateway/wire/startup.h"

namespace sluice {
namespace {

constexpr std::chrono::milliseconds kHangUpCheckInterval{100};
// A pipeline's answers are sent in pieces of about this size.
constexpr std::size_t kPipelineBytes = std::size_t{64} << 10U;

class ClientConnection : public Conversation {
 public:
  ClientConnection(Gateway& gateway, int descriptor, Peer peer)
      : gateway_(gateway),
        client_(descriptor),
        startup_(std::make_unique<Startup>(gateway, client_, std::move(peer))) {}

  Need need() const override;
  Pause resume(const std::function<bool()>& may_linger) override;
  bool due(Instant now) const override;
  void supervise(Instant now) override;
  bool runs_long() const override { return runs_long_; }

 private:
  Pause log_in();
  Pause serve(const std::function<bool()>& may_linger);
  void check_deadlines();
  void check_shutdown();
  void set_deadlines(bool heard);

  Gateway& gateway_;
  Client client_;
  MemoryCharge unfinished_message_;
  std::unique_ptr<Startup> startup_;
  std::optional<Protocol> protocol_;
  Instant give_up_at_ = kNever;
  Instant spool_at_ = kNever;
  bool may_drain_ = true;   // nothing is lost by closing it
  bool in_request_ = true;  // or its answer is still on the way
  bool holds_sources_ = false;
  bool admin_ = false;
  std::atomic<bool> logged_in_ = false;  // for supervise()
  bool runs_long_ = false;
  Instant hang_up_checked_;
};

Conversation::Need ClientConnection::need() const {
  if (startup_) return startup_->may_wait() ? Need::ReservedWorker : Need::Moment;
  if (admin_) return Need::ReservedWorker;
  return holds_sources_ ? Need::UnblockingWorker : Need::Worker;
}

Conversation::Pause ClientConnection::resume(const std::function<bool()>& may_linger) {
  Pause pause = Pause::Closed;
  try {
    pause = protocol_ ? serve(may_linger) : log_in();
  } catch (const std::exception& failure) {
    const SqlError error = as_sql_error(failure);
    if (startup_) startup_->log_refusal(error);
    client_.send_report(Severity::Fatal, error);
    client_.channel().send();
  }
  if (pause != Pause::Closed) client_.channel().release_buffers();
  return pause;
}

Conversation::Pause ClientConnection::log_in() {
  Channel& channel = client_.channel();
  channel.receive(/*linger=*/false);
  if (std::unique_ptr<Session> session = startup_->advance()) {
    protocol_.emplace(std::move(session));
    admin_ = startup_->is_admin();
    startup_.reset();
    logged_in_ = true;
    set_deadlines(/*heard=*/true);
  }
  const bool sent = channel.send();
  if (channel.closed() || (startup_ && startup_->abandoned())) return Pause::Closed;
  // The directory, and messages that came with the login, need a worker. A socket that takes output wakes one at once.
  const bool has_work = startup_ ? startup_->may_wait() : !channel.input().empty();
  return !sent || has_work ? Pause::ForOutput : Pause::ForInput;
}

Conversation::Pause ClientConnection::serve(const std::function<bool()>& may_linger) {
  Channel& channel = client_.channel();
  const Activity& activity = protocol_->session().activity();
  bool heard = channel.receive(/*linger=*/false);
  if (!heard) check_deadlines();
  while (!channel.closed()) {
    if (const auto reason = activity.terminated() ? activity.termination() : std::nullopt) throw SqlError(*reason);
    if ((channel.backed_up() || channel.output().size() >= kPipelineBytes) && !channel.send()) break;
    if (const std::optional<Message> message = client_.next_message()) {
      heard = true;
      unfinished_message_ = {};
      protocol_->handle(*message);
      if (!protocol_->finished()) continue;
      channel.send();
      return Pause::Closed;
    }
    if (channel.input().size() > kPipelineBytes)
      charge_for_input(unfinished_message_, gateway_.memory(), channel.input().size());
    if (!channel.send()) break;
    check_shutdown();
    if (!may_linger() || !channel.receive(/*linger=*/true)) break;
  }
  if (channel.closed()) return Pause::Closed;
  set_deadlines(heard);
  return channel.backed_up() ? Pause::ForOutput : Pause::ForInput;
}

void ClientConnection::check_deadlines() {
  const Instant now = Clock::now();
  Session& session = protocol_->session();
  if (now >= give_up_at_) {
    throw session.transaction().state() != Transaction::State::Idle
        ? SqlError(SqlState::IdleInTransactionTimeout, "terminating connection due to idle-in-transaction timeout")
        : SqlError(SqlState::IdleSessionTimeout, "terminating connection due to idle-session timeout");
  }
  if (now >= spool_at_) session.portals().spool_until_readable(client_.channel(), session.activity());
}

void ClientConnection::check_shutdown() {
  may_drain_ = protocol_->between_requests() && !protocol_->session().transaction().in_block();
  if (may_drain_ && gateway_.draining()) throw terminated_by_administrator();
}

// The time that the client may stay silent starts afresh when it was heard, or has taken the rest of an answer.
void ClientConnection::set_deadlines(bool heard) {
  Session& session = protocol_->session();
  const std::shared_ptr<const SettingsDigest> digest = session.settings().current();
  const auto after = [&](std::string_view setting) {
    const std::chrono::milliseconds limit(digest->settings.integer(setting));
    return limit.count() > 0 ? Clock::now() + limit : kNever;
  };
  const Transaction& transaction = session.transaction();
  const bool transaction_holds = transaction.has_written() || (digest->holds_snapshots && transaction.has_queried());
  const bool portal_holds = session.portals().any_live();
  holds_sources_ = transaction_holds || portal_holds;
  spool_at_ = portal_holds ? after("stalled_client_timeout") : kNever;

  const bool backed_up = client_.channel().backed_up();
  if (backed_up) may_drain_ = false;
  if (!std::exchange(in_request_, backed_up || !protocol_->between_requests()) && !heard) return;
  const char* usual = transaction.in_block() ? "idle_in_transaction_session_timeout" : "idle_session_timeout";
  give_up_at_ = std::min(in_request_ ? kNever : after(usual),
                         transaction_holds ? after("idle_source_transaction_timeout") : kNever);
}

bool ClientConnection::due(Instant now) const {
  if (startup_) return startup_->due(now);
  return now >= std::min(give_up_at_, spool_at_) || (may_drain_ && gateway_.draining()) ||
         protocol_->session().activity().terminated();
}

void ClientConnection::supervise(Instant now) {
  if (!logged_in_) return;
  Activity& activity = protocol_->session().activity();
  runs_long_ = activity.enforce_timeout(now) >= kHangUpCheckInterval;
  if (!runs_long_ || now - hang_up_checked_ < kHangUpCheckInterval) return;
  hang_up_checked_ = now;
  if (client_.channel().hung_up()) activity.terminate(client_lost());
}

}  // namespace

std::unique_ptr<Conversation> make_client_connection(Gateway& gateway, int descriptor, Peer peer) {
  return std::make_unique<ClientConnection>(gateway, descriptor, std::move(peer));
}

}  // namespace sluice
