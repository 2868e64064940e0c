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
namespace {

// Calls `transfer` with the count of bytes moved so far, until all are. Returns 0 or an errno.
template <class Transfer>
int transfer_all(std::size_t bytes, Transfer transfer) {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t moved = transfer(done);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return moved == 0 ? EIO : errno;
    done += static_cast<std::size_t>(moved);
  }
  return 0;
}

}  // namespace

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
  const auto write_rest = [&](std::size_t done) { return ::write(descriptor_, &bytes[done], bytes.size() - done); };
  if (const int error = transfer_all(bytes.size(), write_rest); error != 0) fail("write", error);
}

void OpenFile::write_at(std::size_t offset, std::string_view bytes) const {
  const auto write_rest = [&](std::size_t done) {
    return pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
  };
  if (const int error = transfer_all(bytes.size(), write_rest); error != 0) fail("write", error);
}

void OpenFile::read(std::size_t offset, char* into, std::size_t bytes) const {
  const auto read_rest = [&](std::size_t done) {
    return pread(descriptor_, into + done, bytes - done, static_cast<off_t>(offset + done));
  };
  if (const int error = transfer_all(bytes, read_rest); error != 0) fail("read", error);
}

void OpenFile::sync() const {
  if (fsync(descriptor_) != 0) fail("write", errno);
}

void OpenFile::fail(std::string_view action, int number) const {
  const bool is_full = number == ENOSPC || number == EDQUOT || number == EFBIG;
  throw SqlError(is_full ? SqlState::DiskFull : SqlState::IoError, "could not {} {}: {}", action, role_,
                 std::generic_category().message(number));
}

}  // namespace sluice
