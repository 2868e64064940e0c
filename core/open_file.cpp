#include "core/open_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "core/error.h"

namespace sluice {

OpenFile::OpenFile(const std::string& path, int flags, const char* role)
    : descriptor_(open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR)), role_(role) {
  if (descriptor_ < 0) fail("open", errno);
}

OpenFile::OpenFile(OpenFile&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)), role_(other.role_) {}

OpenFile& OpenFile::operator=(OpenFile&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(role_, other.role_);
  return *this;
}

OpenFile::~OpenFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

OpenFile OpenFile::make_unique(const std::string& folder, std::string& path, const char* role) {
  OpenFile file;
  file.role_ = role;
  path = fmt::format("{}/{}XXXXXX", folder, kUniquePrefix);
  file.descriptor_ = mkostemp(path.data(), O_CLOEXEC);
  if (file.descriptor_ < 0) file.fail("create", errno);
  return file;
}

std::size_t OpenFile::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) fail("examine", errno);
  return static_cast<std::size_t>(status.st_size);
}

void OpenFile::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) fail("write", written == 0 ? EIO : errno);
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void OpenFile::read(std::size_t offset, char* into, std::size_t bytes) const {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t got = pread(descriptor_, into + done, bytes - done, static_cast<off_t>(offset + done));
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) fail("read", got == 0 ? EIO : errno);
    done += static_cast<std::size_t>(got);
  }
}

void OpenFile::sync() const {
  if (fsync(descriptor_) != 0) fail("write", errno);
}

void OpenFile::fail(std::string_view action, int number) const {
  throw SqlError(number == ENOSPC || number == EDQUOT ? SqlState::DiskFull : SqlState::IoError, "could not {} {}: {}",
                 action, role_, std::generic_category().message(number));
}

}  // namespace sluice
