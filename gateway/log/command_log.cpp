#include "gateway/log/command_log.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <ctime>
#include <utility>

#include "core/json/json_text.h"
#include "core/text/utf8.h"
#include "gateway/log/log_files.h"
#include "sql/fingerprint.h"

namespace sluice {
namespace {

constexpr std::chrono::milliseconds kFlushInterval{200};
constexpr std::size_t kFlushBytes = std::size_t{256} << 10U;
constexpr std::size_t kMaxPendingBytes = std::size_t{64} << 20U;
constexpr std::size_t kMaxSqlBytes = std::size_t{64} << 10U;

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

// A field is put together on the stack, since each append to a string costs more than its bytes.
using FieldBuffer = std::array<char, 64>;

char* write_key(std::string_view key, FieldBuffer& field) {
  constexpr std::size_t kLongestKey = 32;
  char* end = std::copy_n(",\"", 2, field.data());
  end += key.copy(end, kLongestKey);
  return std::copy_n("\":", 2, end);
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

LogEvent::LogEvent(CommandLog& log, std::string_view event) : log_(log), line_(line_buffer()) {
  static const std::string start = fmt::format(R"({{"v":{},"time":")", CommandLog::kFormatVersion);
  append_time(line_ += start);
  line_.append(R"(","event":")").append(event).push_back('"');
}

std::string& LogEvent::add_key(std::string_view key) {
  FieldBuffer field;
  return line_.append(field.data(), static_cast<std::size_t>(write_key(key, field) - field.data()));
}

LogEvent& LogEvent::text(std::string_view key, std::string_view value) {
  append_json_string(is_valid_utf8(value) ? value : "(not UTF-8)", add_key(key));
  return *this;
}

LogEvent& LogEvent::number(std::string_view key, std::uint64_t value) {
  FieldBuffer field;
  const char* end = std::to_chars(write_key(key, field), field.data() + field.size(), value).ptr;
  line_.append(field.data(), static_cast<std::size_t>(end - field.data()));
  return *this;
}

LogEvent& LogEvent::flag(std::string_view key, bool value) {
  add_key(key) += value ? "true" : "false";
  return *this;
}

LogEvent& LogEvent::json(std::string_view key, std::string_view value) {
  add_key(key) += is_valid_utf8(value) ? value : "null";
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
