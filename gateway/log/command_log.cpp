#include "gateway/log/command_log.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <filesystem>

#include "core/json/json_text.h"
#include "core/scalar_text.h"
#include "core/text/utf8.h"
#include "sql/fingerprint.h"

namespace sluice {
namespace {

constexpr std::chrono::milliseconds kFlushInterval{200};
constexpr std::size_t kFlushBytes = std::size_t{256} << 10U;
constexpr std::size_t kMaxPendingBytes = std::size_t{64} << 20U;
constexpr std::size_t kMaxSqlBytes = std::size_t{64} << 10U;

int open_private(const std::string& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (struct stat status{}; descriptor >= 0 && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
    fchmod(descriptor, S_IRUSR | S_IWUSR);
  }
  return descriptor;
}

std::size_t size_of(int descriptor) {
  return static_cast<std::size_t>(std::max<off_t>(0, lseek(descriptor, 0, SEEK_END)));
}

void append_time(std::string& out) {
  thread_local std::time_t second = 0;
  thread_local char text[] = "0000-00-00T00:00:00.000000Z";
  constexpr std::size_t kFractionAt = 20;
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  if (std::exchange(second, now.tv_sec) != now.tv_sec) {
    std::tm civil{};
    std::strftime(text, sizeof text, "%FT%T.", gmtime_r(&second, &civil));
  }
  auto micros = now.tv_nsec / 1000;
  for (std::size_t digit = 6; digit-- > 0; micros /= 10)
    text[kFractionAt + digit] = static_cast<char>('0' + micros % 10);
  out.append(text, sizeof text - 1);
}

std::string& line_buffer() {
  thread_local std::string line;
  line.clear();
  return line;
}

}  // namespace

void report_to_operator(std::string_view message) { std::fputs(fmt::format("sluice: {}\n", message).c_str(), stderr); }

CommandLog::CommandLog() : thread_([this] { run(); }) {}

CommandLog::~CommandLog() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
  flush();
  if (descriptor_ >= 0) close(descriptor_);
}

void CommandLog::configure(const LogConfig& config) {
  flush();
  int descriptor = -1;
  if (config.enabled && !config.file.empty()) {
    std::error_code ignored;
    std::filesystem::create_directories(std::filesystem::path(config.file).parent_path(), ignored);
    descriptor = open_private(config.file);
    if (descriptor < 0) {
      throw SqlError(SqlState::IoError, "could not open the command log {}: {}", quoted(config.file),
                     std::strerror(errno));
    }
  }
  const std::lock_guard lock(file_mutex_);
  if (descriptor_ >= 0) close(descriptor_);
  descriptor_ = descriptor;
  file_bytes_ = size_of(descriptor);
  config_ = config;
  literals_ = config.literals;
  enabled_ = descriptor >= 0;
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
  const std::uint64_t dropped = std::exchange(dropped_, 0);
  lock.unlock();
  if (dropped > 0) LogEvent(*this, "dropped").number("events", dropped).write();
  if (!writing_.empty() && enabled()) write(writing_);
  writing_.clear();
  if (writing_.capacity() > 8 * kFlushBytes) writing_.shrink_to_fit();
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

void CommandLog::write(std::string_view lines) {
  if (descriptor_ < 0 || file_bytes_ >= config_.max_file_bytes) rotate();
  while (!lines.empty()) {
    const ssize_t written = ::write(descriptor_, lines.data(), lines.size());
    if (written <= 0) {
      if (!failing_) report_to_operator(fmt::format("could not write the command log: {}", std::strerror(errno)));
      failing_ = true;
      return;
    }
    file_bytes_ += static_cast<std::size_t>(written);
    lines.remove_prefix(static_cast<std::size_t>(written));
  }
  failing_ = false;
}

void CommandLog::rotate() {
  const auto name = [&](std::size_t age) { return age == 0 ? config_.file : fmt::format("{}.{}", config_.file, age); };
  if (std::error_code ignored; descriptor_ >= 0 && std::filesystem::is_regular_file(config_.file, ignored)) {
    const std::size_t oldest = std::max<std::size_t>(config_.max_files, 1) - 1;
    unlink(name(oldest).c_str());
    for (std::size_t age = oldest; age > 0; --age) std::rename(name(age - 1).c_str(), name(age).c_str());
  }
  if (descriptor_ >= 0) close(descriptor_);
  descriptor_ = open_private(config_.file);
  file_bytes_ = 0;
}

LogEvent::LogEvent(CommandLog& log, std::string_view event) : log_(log), line_(line_buffer()) {
  static const std::string start = fmt::format(R"({{"v":{},"time":")", CommandLog::kFormatVersion);
  append_time(line_ += start);
  line_.append(R"(","event":")").append(event).push_back('"');
}

std::string& LogEvent::add_key(std::string_view key) { return line_.append(",\"").append(key).append("\":"); }

LogEvent& LogEvent::text(std::string_view key, std::string_view value) {
  append_json_string(is_valid_utf8(value) ? value : "(not UTF-8)", add_key(key));
  return *this;
}

LogEvent& LogEvent::number(std::string_view key, std::uint64_t value) {
  append_integer(static_cast<std::int64_t>(value), add_key(key));
  return *this;
}

LogEvent& LogEvent::flag(std::string_view key, bool value) {
  add_key(key) += value ? "true" : "false";
  return *this;
}

LogEvent& LogEvent::duration(std::string_view key, Clock::duration value) {
  return number(key, static_cast<std::uint64_t>(std::chrono::duration_cast<std::chrono::microseconds>(value).count()));
}

LogEvent& LogEvent::sql(std::string_view value) {
  if (value.size() > kMaxSqlBytes) number("sql_bytes", value.size());
  const std::string_view shown = clip_to_bytes(value, kMaxSqlBytes);
  return log_.shows_literals() ? text("sql", shown) : text("sql", without_literals(shown));
}

LogEvent& LogEvent::error(const SqlError& error) {
  text("sqlstate", code_of(error.state()));
  return log_.shows_literals() ? text("error", clip_to_bytes(error.what(), kMaxSqlBytes)) : *this;
}

void LogEvent::write() {
  if (log_.enabled()) log_.add(line_ += "}\n");
}

}  // namespace sluice
