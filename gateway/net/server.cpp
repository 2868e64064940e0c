#include "gateway/net/server.h"

#include <pthread.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <unordered_set>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/scheduling.h"
#include "core/thread_pool.h"

namespace sluice {
namespace {

namespace asio = boost::asio;
using Tcp = asio::ip::tcp;
using ErrorCode = boost::system::error_code;
using Descriptor = asio::posix::stream_descriptor;

constexpr std::size_t kMaxWorkers = 1024;
constexpr std::size_t kUnblockingWorkers = 128;
constexpr std::size_t kReservedWorkers = 32;
constexpr std::size_t kMaxLingering = 128;
constexpr std::chrono::milliseconds kTick{10};
constexpr unsigned kTicksPerSweep = 5;
// Threads beyond these end once a whole period has not needed them, and their stacks and caches go back to the system.
constexpr std::size_t kLastingThreads = 10;
constexpr unsigned kTicksPerPeriod = 200;
constexpr std::size_t kEndsPerTick = 8;

thread_local bool thread_may_end = false;
struct EndOfThread {};  // thrown out of the event loop

struct Slot {
  int descriptor;
  std::unique_ptr<Conversation> connection;
  // Holds the socket only during a pause: in the event loop, each request of a busy client would wake a second thread.
  Descriptor paused;
};

using SlotRef = std::list<Slot>::iterator;

// How many workers there may be, with this one's.
std::size_t worker_limit(Conversation::Need need) {
  return kMaxWorkers + (need >= Conversation::Need::UnblockingWorker ? kUnblockingWorkers : 0) +
         (need == Conversation::Need::ReservedWorker ? kReservedWorkers : 0);
}

void adjust_scheduling(std::size_t workers, bool any_runs_long) {
  static const std::size_t cores = std::thread::hardware_concurrency();
  take_turns(workers > cores && !any_runs_long);
}

}  // namespace

class Server::Loop {
 public:
  Loop(const std::string& host, std::uint16_t port, std::string_view port_option);
  ~Loop();
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;

  std::uint16_t port() const { return port_; }
  void start(Factory factory);
  void adopt(int descriptor, Peer peer);
  void stop_accepting();

 private:
  bool add_thread();
  void accept();
  void admit(Tcp::socket socket);
  void tick();
  std::size_t spare_threads() const;
  void shed_thread();
  void pause(SlotRef slot, Conversation::Pause reason);
  void wake(SlotRef slot);
  void work(SlotRef slot);
  void resume(SlotRef slot, bool as_worker);

  asio::io_context io_;
  Tcp::acceptor acceptor_{io_};
  asio::steady_timer timer_{io_};
  std::uint16_t port_ = 0;
  Factory factory_;
  std::atomic<std::size_t> workers_ = 0;  // threads in a resume() that may take long
  std::atomic<bool> crowded_ = false;
  std::atomic<bool> any_runs_long_ = false;

  std::mutex mutex_;  // guards all below, the acceptor, and each slot's `paused`
  std::vector<pthread_t> threads_;
  std::optional<pthread_t> ended_;  // and not yet joined
  std::size_t most_workers_ = 0;    // in this period
  std::size_t most_workers_before_ = 0;
  std::list<Slot> slots_;
  std::unordered_set<Conversation*> working_;
  std::multimap<Conversation::Need, SlotRef, std::greater<>> waiting_;  // for a worker
  bool accepting_ = false;
  unsigned ticks_ = 0;
};

Server::Loop::Loop(const std::string& host, std::uint16_t port, std::string_view port_option) {
  try {
    const Tcp::endpoint address =
        *Tcp::resolver(io_).resolve(host, std::to_string(port), Tcp::resolver::passive).begin();
    acceptor_ = Tcp::acceptor(io_, address);
    port_ = acceptor_.local_endpoint().port();
  } catch (const boost::system::system_error& error) {
    const bool is_taken = error.code() == asio::error::address_in_use;
    throw SqlError(SqlState::SystemError, "could not listen on {}:{}: {}", host, port, error.code().message())
        .with_hint(is_taken ? fmt::format("Choose another with {}; 0 picks a free one.", port_option) : "");
  }
}

Server::Loop::~Loop() {
  io_.stop();
  std::unique_lock lock(mutex_);
  while (!threads_.empty()) {
    const pthread_t thread = threads_.back();
    threads_.pop_back();
    lock.unlock();
    pthread_join(thread, nullptr);
    lock.lock();
  }
  if (ended_) pthread_join(*ended_, nullptr);
  for (Slot& slot : slots_) slot.paused.release();
}

void Server::Loop::start(Factory factory) {
  factory_ = std::move(factory);
  tick();
  const std::lock_guard lock(mutex_);
  if (!add_thread()) throw SqlError(SqlState::InsufficientResources, "could not start a thread");
}

void Server::Loop::stop_accepting() {
  const std::lock_guard lock(mutex_);
  ErrorCode ignored;
  acceptor_.close(ignored);
}

bool Server::Loop::add_thread() {
  const std::optional<pthread_t> thread = start_deep_thread([this, may_end = threads_.size() >= kLastingThreads] {
    thread_may_end = may_end;
    try {
      io_.run();
    } catch (const EndOfThread&) {
      return;
    }
  });
  if (thread) threads_.push_back(*thread);
  return thread.has_value();
}

// After a failure, such as a lack of descriptors, the next tick tries again.
void Server::Loop::accept() {
  accepting_ = true;
  acceptor_.async_accept([this](ErrorCode error, Tcp::socket socket) {
    if (!error) admit(std::move(socket));
    const std::lock_guard lock(mutex_);
    accepting_ = false;
    if (!error && acceptor_.is_open()) accept();
  });
}

void Server::Loop::admit(Tcp::socket socket) {
  ErrorCode error;
  const Tcp::endpoint remote = socket.remote_endpoint(error);
  const Tcp::endpoint local = error ? remote : socket.local_endpoint(error);
  if (error) return;
  adopt(socket.release(), {remote.address().to_string(), remote.port(), local.address().to_string(), local.port()});
}

void Server::Loop::adopt(int descriptor, Peer peer) {
  auto connection = factory_(descriptor, std::move(peer));
  std::unique_lock lock(mutex_);
  const auto slot = slots_.insert(slots_.end(), Slot{descriptor, std::move(connection), Descriptor(io_)});
  lock.unlock();
  pause(slot, Conversation::Pause::ForInput);
}

void Server::Loop::tick() {
  const Instant now = Clock::now();
  const std::lock_guard lock(mutex_);
  if (!accepting_ && acceptor_.is_open()) accept();
  for (Conversation* connection : working_) connection->supervise(now);
  any_runs_long_ = std::any_of(working_.begin(), working_.end(), std::mem_fn(&Conversation::runs_long));
  if (++ticks_ % kTicksPerSweep == 0) {
    for (Slot& slot : slots_) {
      if (slot.paused.is_open() && slot.connection->due(now)) slot.paused.cancel();
    }
  }
  if (ticks_ % kTicksPerPeriod == 0) most_workers_before_ = std::exchange(most_workers_, workers_);
  for (std::size_t spare = std::min(spare_threads(), kEndsPerTick); spare > 0; --spare)
    asio::post(io_, [this] { shed_thread(); });
  timer_.expires_after(kTick);
  timer_.async_wait([this](ErrorCode) { tick(); });
}

std::size_t Server::Loop::spare_threads() const {
  const std::size_t needed = std::max({most_workers_ + 1, most_workers_before_ + 1, kLastingThreads});
  return threads_.size() - std::min(needed, threads_.size());
}

// Ends the calling thread, if it is one too many.
void Server::Loop::shed_thread() {
  std::unique_lock lock(mutex_);
  if (!thread_may_end || spare_threads() == 0 || std::erase(threads_, pthread_self()) == 0) return;
  const std::optional<pthread_t> previous = std::exchange(ended_, pthread_self());
  lock.unlock();
  if (previous) pthread_join(*previous, nullptr);
  throw EndOfThread();
}

void Server::Loop::pause(SlotRef slot, Conversation::Pause reason) {
  std::unique_ptr<Conversation> closed;  // destroyed after the lock is released
  const std::lock_guard lock(mutex_);
  working_.erase(slot->connection.get());
  ErrorCode error;
  if (reason != Conversation::Pause::Closed) slot->paused.assign(slot->descriptor, error);
  if (!slot->paused.is_open()) {
    closed = std::move(slot->connection);
    slots_.erase(slot);
    return;
  }
  const auto event = reason == Conversation::Pause::ForInput ? Descriptor::wait_read : Descriptor::wait_write;
  slot->paused.async_wait(event, [this, slot](ErrorCode) { wake(slot); });
}

void Server::Loop::wake(SlotRef slot) {
  std::unique_lock lock(mutex_);
  slot->paused.release();
  const Conversation::Need need = slot->connection->need();
  if (need == Conversation::Need::Moment) {
    lock.unlock();
    resume(slot, /*as_worker=*/false);
    return;
  }
  // One thread always stays in the event loop, for cancel requests and timeouts.
  if (workers_ >= worker_limit(need) || (workers_ + 1 >= threads_.size() && !add_thread())) {
    waiting_.emplace(need, slot);
    crowded_ = true;
    return;
  }
  most_workers_ = std::max(most_workers_, ++workers_);
  lock.unlock();
  work(slot);
}

void Server::Loop::work(SlotRef slot) {
  std::unique_lock lock(mutex_);
  while (true) {
    working_.insert(slot->connection.get());
    lock.unlock();
    resume(slot, /*as_worker=*/true);
    lock.lock();
    if (waiting_.empty() || workers_ > worker_limit(waiting_.begin()->first)) break;
    slot = waiting_.extract(waiting_.begin()).mapped();
    crowded_ = !waiting_.empty();
  }
  --workers_;
}

void Server::Loop::resume(SlotRef slot, bool as_worker) {
  // Asio made the socket non-blocking, and lingering is a blocking read.
  int non_blocking = 0;
  if (as_worker) ioctl(slot->descriptor, FIONBIO, &non_blocking);
  adjust_scheduling(workers_, any_runs_long_);
  const auto may_linger = [this, as_worker] {
    adjust_scheduling(workers_, any_runs_long_);
    return as_worker && workers_ <= kMaxLingering && !crowded_;
  };
  pause(slot, slot->connection->resume(may_linger));
}

Server::Server(const std::string& host, std::uint16_t port, std::string_view port_option)
    : loop_(std::make_unique<Loop>(host, port, port_option)) {}
Server::~Server() = default;
std::uint16_t Server::port() const { return loop_->port(); }
void Server::start(Factory factory) { loop_->start(std::move(factory)); }
void Server::adopt(int descriptor, Peer peer) { loop_->adopt(descriptor, std::move(peer)); }
void Server::stop_accepting() { loop_->stop_accepting(); }

}  // namespace sluice
