// The input is a byte that picks a Start, and what the client sends from there. The gateway has no sources, no state
// and no port, and its one user is not an admin, so no statement can reach a file or a server.

#include <sys/socket.h>
#include <unistd.h>

#include <mutex>
#include <thread>

#include "core/big_endian.h"
#include "gateway/gateway.h"
#include "gateway/login/applicant.h"
#include "gateway/wire/client.h"
#include "gateway/wire/client_connection.h"
#include "target.h"

namespace sluice {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kStartupPacket = "\0\0\0\x10\0\3\0\0user\0u\0\0"sv;

enum class Start : std::uint8_t { FirstByte, LoggedIn, InQuery };

std::string all_sent(Start start, std::string_view input) {
  std::string sent(start == Start::FirstByte ? "" : kStartupPacket);
  if (start == Start::InQuery) {
    Reply(sent, 'Q').string(input);
  } else {
    sent += input;
  }
  return sent;
}

Gateway& gateway() {
  static Gateway shared([] {
    Config config = load_config(write_own_file("sluice.json", R"({
      "users": {"u": {"password": "p"}}, "sources": {}, "memory_limit": "128MB", "log": {"enabled": false},
      "spill": {"folders": ["."], "max_size": "64MB"}, "logins": {"throttle": {"period": "1ms"}}})"));
    config.state.clear();
    return config;
  }());
  return shared;
}

// Ends the client's input when a statement runs long or waits for more, and does the server's part in stopping it.
class Supervisor {
 public:
  void watch(Conversation* conversation, int client) {
    const std::lock_guard lock(mutex_);
    watched_ = conversation;
    client_ = client;
    rounds_ = 0;
  }

 private:
  void run(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      const std::lock_guard lock(mutex_);
      if (watched_ == nullptr || ++rounds_ < 3) continue;
      shutdown(client_, SHUT_WR);
      watched_->supervise(Clock::now());
    }
  }

  std::mutex mutex_;
  Conversation* watched_ = nullptr;
  int client_ = -1;
  int rounds_ = 0;
  std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

void take_replies(int descriptor, std::string& replies) {
  char buffer[4096];
  for (ssize_t size = 0; (size = recv(descriptor, buffer, sizeof buffer, MSG_DONTWAIT)) > 0;)
    replies.append(buffer, static_cast<std::size_t>(size));
}

// The last may be cut short.
void check_replies(std::string_view replies) {
  while (replies.size() >= 5) {
    const std::size_t length = load_big_endian<std::uint32_t>(&replies[1]);
    expect("123ACDEGHIKNRSTZcdnstv"sv.find(replies[0]) != std::string_view::npos && length >= 4, "replies are framed");
    const std::string_view reply = replies.substr(0, length + 1);
    expect(reply[0] != 'E' || reply.find("\0CXX000\0Minternal"sv) == std::string_view::npos, reply);
    replies.remove_prefix(reply.size());
  }
}

}  // namespace

void try_input(std::string_view input) {
  Peer peer = {"127.0.0.1", 1, "127.0.0.1", 2};
  const auto start = static_cast<Start>(take_choice(input, 3));
  const bool logged_in = start != Start::FirstByte;
  if (logged_in) peer.vouched = std::make_shared<LoggedIn>(LoggedIn{gateway().setup()->config->find_user("u")});
  int ends[2];
  expect(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0, "a socket can be made");
  const std::string sent = all_sent(start, input);
  send(ends[0], sent.data(), sent.size(), MSG_DONTWAIT);

  const std::unique_ptr<Conversation> conversation = make_client_connection(gateway(), ends[1], peer);
  static Supervisor supervisor;
  supervisor.watch(conversation.get(), ends[0]);
  const auto may_linger = [] { return false; };
  std::string replies;
  using Pause = Conversation::Pause;
  for (Pause pause = Pause::ForOutput; pause != Pause::Closed; pause = conversation->resume(may_linger)) {
    take_replies(ends[0], replies);
    if (pause == Pause::ForInput) shutdown(ends[0], SHUT_WR);
  }
  supervisor.watch(nullptr, -1);
  take_replies(ends[0], replies);
  close(ends[0]);
  if (logged_in) check_replies(replies);
}

}  // namespace sluice
