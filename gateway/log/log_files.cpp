#include "gateway/log/log_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <utility>

#include "core/error.h"
#include "core/time/calendar.h"
#include "gateway/log/logged_event.h"

namespace sluice {
namespace {

constexpr const char* kRole = "the command log";
constexpr std::size_t kReadBytes = std::size_t{256} << 10U;
constexpr std::chrono::seconds kExpiryInterval{1};

bool is_plain_file(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

std::chrono::microseconds age_of_first_line(const std::string& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  LoggedEvent event;
  return std::chrono::microseconds(event.read(line) ? current_timestamp() - event.time() : 0);
}

}  // namespace

LogLines::LogLines(std::vector<OpenFile> files) : files_(std::move(files)) {
  for (const OpenFile& file : files_) unread_.push_back(file.size());
}

std::optional<std::string_view> LogLines::previous() {
  for (;;) {
    const std::string_view rest(buffer_.data(), end_);
    const std::size_t line_break = rest.rfind('\n');
    if (line_break == std::string_view::npos && read_earlier()) continue;
    if (rest.empty()) return std::nullopt;
    end_ = line_break == std::string_view::npos ? 0 : line_break;
    if (const std::string_view line = rest.substr(line_break + 1); !line.empty()) return line;
  }
}

bool LogLines::read_earlier() {
  const bool changes_file = !unread_.empty() && unread_.back() == 0;
  for (; !unread_.empty() && unread_.back() == 0; unread_.pop_back()) files_.pop_back();
  if (unread_.empty()) return false;
  const std::size_t bytes = std::min(std::max(kReadBytes, end_), unread_.back());
  buffer_.resize(end_);
  buffer_.insert(0, bytes + (changes_file ? 1 : 0), '\n');
  unread_.back() -= bytes;
  files_.back().read(unread_.back(), buffer_.data(), bytes);
  end_ = buffer_.size();
  return true;
}

LogFiles::LogFiles(LogConfig config, std::chrono::seconds retention)
    : config_(std::move(config)), retention_(retention) {
  std::error_code ignored;
  std::filesystem::create_directories(std::filesystem::path(config_.file).parent_path(), ignored);
  try {
    open();
  } catch (const SqlError& error) {
    throw SqlError(error.state(), "{}: {}", config_.file, error.what());
  }
}

std::string LogFiles::name_at(std::size_t age) const {
  return age == 0 ? config_.file : fmt::format("{}.{}", config_.file, age);
}

void LogFiles::open() {
  file_ = OpenFile(config_.file, O_WRONLY | O_CREAT | O_APPEND, kRole);
  bytes_ = 0;
  if (!is_plain_file(config_.file)) return;
  fchmod(file_.descriptor(), S_IRUSR | S_IWUSR);
  bytes_ = file_.size();
  if (bytes_ == 0) return;
  first_line_at_ = WallClock::now() - age_of_first_line(config_.file);
  char last = '\n';
  OpenFile(config_.file, O_RDONLY, kRole).read(bytes_ - 1, &last, 1);
  // A crash may have torn the last line, which must not swallow the next.
  if (last != '\n' && ::write(file_.descriptor(), "\n", 1) == 1) ++bytes_;
}

void LogFiles::append(std::string_view lines) {
  if (bytes_ >= config_.max_file_bytes) rotate();
  if (!file_.is_open()) open();
  if (bytes_ == 0) first_line_at_ = WallClock::now();
  const std::size_t before = file_.size();
  try {
    file_.write(lines);
  } catch (const SqlError&) {
    if (ftruncate(file_.descriptor(), static_cast<off_t>(before)) != 0) file_ = {};
    throw;
  }
  bytes_ = before + lines.size();
}

void LogFiles::rotate() {
  if (is_plain_file(config_.file)) {
    const std::size_t oldest = std::max<std::size_t>(config_.max_files, 1) - 1;
    unlink(name_at(oldest).c_str());
    for (std::size_t age = oldest; age > 0; --age) std::rename(name_at(age - 1).c_str(), name_at(age).c_str());
  }
  file_ = {};
  bytes_ = 0;
}

// The current file is also rotated by age, at a pace at which the number of files never cuts the retention short.
void LogFiles::expire() {
  const WallClock::time_point now = WallClock::now();
  if (retention_.count() == 0 || std::chrono::abs(now - expired_at_) < kExpiryInterval) return;
  expired_at_ = now;
  const auto older_files = static_cast<std::int64_t>(std::max<std::size_t>(config_.max_files, 2) - 1);
  if (bytes_ > 0 && now - first_line_at_ >= WallClock::duration(retention_) / older_files) rotate();
  for (std::size_t age = 1; age < config_.max_files; ++age) {
    const std::string name = name_at(age);
    struct stat status {};
    if (stat(name.c_str(), &status) == 0 && WallClock::from_time_t(status.st_mtime + 1) + retention_ <= now) {
      unlink(name.c_str());
    }
  }
}

std::unique_ptr<LogLines> LogFiles::lines() const {
  if (file_.is_open() && !is_plain_file(config_.file)) return nullptr;
  std::vector<OpenFile> files;
  for (std::size_t age = std::max<std::size_t>(config_.max_files, 1); age-- > 0;) {
    if (is_plain_file(name_at(age))) files.emplace_back(name_at(age), O_RDONLY, kRole);
  }
  return std::make_unique<LogLines>(std::move(files));
}

}  // namespace sluice
