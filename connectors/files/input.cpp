#include "connectors/files/input.h"

#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>
#include <system_error>

namespace sluice::files {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{256} << 10U;

// The inode shows that no link has taken the place of the file, or of a folder above it, since it was listed.
gzFile open_listed(const DataFile& file) {
  const int descriptor = open(file.path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (descriptor < 0 && (errno == ENOENT || errno == ELOOP)) throw FileChanged(file);
  if (descriptor < 0) {
    throw SqlError(SqlState::IoError, "file {}: {}", quoted(file.name), std::generic_category().message(errno));
  }
  struct stat status {};
  const bool is_same = fstat(descriptor, &status) == 0 && status.st_ino == file.inode &&
                       static_cast<std::uint64_t>(status.st_size) >= file.size;
  if (gzFile stream = is_same ? gzdopen(descriptor, "rb") : nullptr) return stream;
  close(descriptor);
  throw FileChanged(file);
}

}  // namespace

Input::Input(const DataFile& file, const std::string& encoding, Cancellation& cancellation)
    : file_(file),
      cancellation_(cancellation),
      stream_(open_listed(file), gzclose),
      converter_(nullptr, iconv_close),
      buffer_(kBlockBytes) {
  extend();
  // An XML document names its own encoding.
  if (file.format == Format::Xml) return;
  const bool is_utf16 = window().starts_with("\xFF\xFE") || window().starts_with("\xFE\xFF");
  if (is_utf16 || !encoding.empty()) {
    iconv_t converter = iconv_open("UTF-8", is_utf16 ? "UTF-16" : encoding.c_str());
    if (reinterpret_cast<std::intptr_t>(converter) == -1) throw failure("there is no encoding " + quoted(encoding));
    converter_.reset(converter);
    unconverted_ = window();
    end_ = 0;
    extend();
  }
  if (window().starts_with("\uFEFF")) consume(3);
}

bool Input::extend() {
  cancellation_.check();
  const std::size_t kept = end_ - start_;
  if (exhausted_ || kept >= kMaxRecordBytes) return false;
  std::memmove(buffer_.data(), buffer_.data() + start_, kept);
  start_ = 0;
  if (2 * kept > buffer_.size()) buffer_.resize(2 * buffer_.size());
  char* place = buffer_.data() + kept;
  const std::size_t room = buffer_.size() - kept;
  end_ = kept + (converter_ ? read_converted(place, room) : read_raw(place, room));
  exhausted_ = end_ == kept;
  return !exhausted_;
}

std::size_t Input::read_raw(char* place, std::size_t room) {
  const int bytes = gzread(stream_.get(), place, static_cast<unsigned>(room));
  int status = Z_OK;
  gzerror(stream_.get(), &status);
  if (status == Z_ERRNO) throw failure(std::generic_category().message(errno));
  if (status != Z_OK) throw failure("its compressed data is damaged or cut short");
  return bytes;
}

std::size_t Input::read_converted(char* place, std::size_t room) {
  const std::size_t waiting = unconverted_.size();
  if (waiting < room / 2) {
    unconverted_.resize(room / 2);
    unconverted_.resize(waiting + read_raw(&unconverted_[waiting], room / 2 - waiting));
  }
  char* source = unconverted_.data();
  std::size_t unread = unconverted_.size();
  char* target = place;
  iconv(converter_.get(), &source, &unread, &target, &room);
  if (target == place && unread > 0) throw failure("it has bytes that its encoding lacks");
  unconverted_.erase(0, unconverted_.size() - unread);
  return target - place;
}

SqlError Input::failure(std::string_view problem) const {
  return {SqlState::IoError, "file {}: {}", quoted(file_.name), problem};
}

SqlError Input::error(std::uint64_t line, std::string_view problem, SqlState state) const {
  return {state, "file {}, line {}: {}", quoted(file_.name), line, problem};
}

}  // namespace sluice::files
