#include "gateway/log/command_log.h"

#include <algorithm>
#include <utility>

#include "gateway/log/log_event.h"
#include "gateway/log/log_files.h"
#include "gateway/log/operator_report.h"

namespace sluice {
namespace {

constexpr std::chrono::milliseconds kFlushInterval{200};
constexpr std::size_t kFlushBytes = std::size_t{256} << 10U;
constexpr std::size_t kMaxPendingBytes = std::size_t{64} << 20U;

}  // namespace

CommandLog::CommandLog() : thread_([this] { run(); }) {}

CommandLog::~CommandLog() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
  flush();
}

void CommandLog::configure(const LogConfig& config, std::chrono::seconds retention) {
  flush();
  const std::lock_guard lock(file_mutex_);
  files_ = config.enabled && !config.file.empty() ? std::make_unique<LogFiles>(config, retention) : nullptr;
  literals_ = config.literals;
  enabled_ = files_ != nullptr;
}

void CommandLog::add(std::string_view line) {
  std::unique_lock lock(mutex_);
  const std::size_t before = pending_.size();
  if (before > kMaxPendingBytes) {
    ++dropped_;
    return;
  }
  pending_ += line;
  lock.unlock();
  if (before < kFlushBytes && before + line.size() >= kFlushBytes) wake_.notify_one();
}

void CommandLog::flush() {
  const std::lock_guard file_lock(file_mutex_);
  std::unique_lock lock(mutex_);
  writing_.swap(pending_);
  unwritten_ += std::exchange(dropped_, 0);
  lock.unlock();
  try {
    if (files_ && !writing_.empty()) {
      files_->append(writing_);
      writing_.clear();
      failing_ = false;
      if (unwritten_ > 0) LogEvent(*this, "dropped").number("events", std::exchange(unwritten_, 0)).write();
    }
  } catch (const SqlError& error) {
    unwritten_ += static_cast<std::uint64_t>(std::count(writing_.begin(), writing_.end(), '\n'));
    if (!std::exchange(failing_, true)) report_to_operator(error.what());
  }
  writing_.clear();
  if (writing_.capacity() > 8 * kFlushBytes) writing_.shrink_to_fit();
  if (files_) files_->expire();
}

std::unique_ptr<LogLines> CommandLog::lines() {
  flush();
  const std::lock_guard lock(file_mutex_);
  return files_ ? files_->lines() : nullptr;
}

void CommandLog::run() {
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    wake_.wait_for(lock, kFlushInterval, [this] { return stopping_ || pending_.size() >= kFlushBytes; });
    lock.unlock();
    flush();
    lock.lock();
  }
}

}  // namespace sluice
