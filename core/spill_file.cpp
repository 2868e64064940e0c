#include "core/spill_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <mutex>
#include <system_error>
#include <utility>

#include "core/error.h"

// A batch is written column by column: a byte that says whether NULL flags follow, the flags, and the values. Strings
// are their lengths and then their bytes; numerics are their slots and then the limbs of the long ones.

namespace sluice {
namespace {

struct SpillSpace {
  std::mutex mutex;
  std::vector<std::string> folders;
  std::size_t turn = 0;
  std::atomic<std::size_t> quota = 0;
  std::atomic<std::size_t> used = 0;
};

SpillSpace& space() {
  static SpillSpace instance;
  return instance;
}

SqlError file_error(std::string_view action, int number) {
  const SqlState state = number == ENOSPC || number == EDQUOT ? SqlState::DiskFull : SqlState::IoError;
  return {state, "could not {} a temporary file: {}", action, std::generic_category().message(number)};
}

std::string next_folder() {
  SpillSpace& shared = space();
  const std::lock_guard lock(shared.mutex);
  if (!shared.folders.empty()) return shared.folders[shared.turn++ % shared.folders.size()];
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
  return error ? "/tmp" : folder.string();
}

int create_nameless_file() {
  const std::string folder = next_folder();
  int descriptor = open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC | O_EXCL, 0600);
  if (descriptor >= 0) return descriptor;
  std::string name = folder + "/sluice-spill-XXXXXX";  // not every file system has O_TMPFILE
  descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) throw file_error("create", errno);
  unlink(name.c_str());
  return descriptor;
}

void charge_quota(std::size_t bytes) {
  SpillSpace& shared = space();
  const std::size_t quota = shared.quota;
  if (shared.used.fetch_add(bytes) + bytes <= quota || quota == 0) return;
  shared.used -= bytes;
  throw SqlError(SqlState::ConfigurationLimitExceeded, "temporary files would pass their limit of {} kB", quota >> 10U);
}

// Repeats `transfer`, which is pread or pwrite, until all is moved. Returns 0 or an errno.
template <class Transfer>
int transfer_all(Transfer transfer, int descriptor, char* data, std::size_t bytes, std::size_t offset) {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t moved = transfer(descriptor, data + done, bytes - done, static_cast<off_t>(offset + done));
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return moved == 0 ? EIO : errno;
    done += static_cast<std::size_t>(moved);
  }
  return 0;
}

std::size_t slot_bytes(Type type) { return type.physical() > Physical::Float ? sizeof(Datum) : sizeof(std::int64_t); }

void put(std::string& out, const void* data, std::size_t bytes) { out.append(static_cast<const char*>(data), bytes); }

void write_strings(const Vector& column, std::size_t rows, std::string& out) {
  const auto* strings = column.values<std::string_view>();
  std::vector<std::uint32_t> lengths(rows);
  std::size_t total = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    lengths[row] = column.is_null(row) ? 0 : static_cast<std::uint32_t>(strings[row].size());
    total += lengths[row];
  }
  put(out, lengths.data(), rows * sizeof(std::uint32_t));
  out.resize(out.size() + total);
  char* place = out.data() + out.size() - total;
  for (std::size_t row = 0; row < rows; ++row) place += strings[row].copy(place, lengths[row]);
}

void write_column(const Vector& column, std::size_t rows, std::string& out) {
  out.push_back(column.may_have_nulls() ? 1 : 0);
  if (column.may_have_nulls()) put(out, column.nulls(), rows);
  if (column.type().physical() == Physical::Bytes) return write_strings(column, rows, out);
  put(out, column.values<char>(), rows * slot_bytes(column.type()));
  if (column.type().physical() != Physical::Numeric) return;
  for (const NumericValue& number : std::span(column.values<NumericValue>(), rows)) {
    if (number.kind == NumericValue::Kind::Big) put(out, number.limbs, number.limb_count * sizeof(std::uint64_t));
  }
}

class ColumnReader {
 public:
  ColumnReader(const char* data, std::size_t rows) : next_(data), rows_(rows) {}

  Vector read(Type type) {
    Vector column(type, rows_);
    if (*take(1) != 0) read_nulls(column);
    if (rows_ == 0) return column;
    if (type.physical() == Physical::Bytes) {
      read_strings(column);
    } else {
      copy(column.values<char>(), rows_ * slot_bytes(type));
      if (type.physical() == Physical::Numeric) read_limbs(column);
    }
    return column;
  }

 private:
  const char* take(std::size_t bytes) { return std::exchange(next_, next_ + bytes); }
  void copy(void* to, std::size_t bytes) { std::memcpy(to, take(bytes), bytes); }

  void read_nulls(Vector& column) {
    const char* flags = take(rows_);
    for (std::size_t row = 0; row < rows_; ++row) {
      if (flags[row] != 0) column.set_null(row);
    }
  }

  void read_strings(Vector& column) {
    std::vector<std::uint32_t> lengths(rows_);
    copy(lengths.data(), rows_ * sizeof(std::uint32_t));
    std::size_t total = 0;
    for (const std::uint32_t length : lengths) total += length;
    const char* bytes = column.arena().store({take(total), total}).data();
    auto* strings = column.values<std::string_view>();
    for (const std::uint32_t length : lengths) *strings++ = {std::exchange(bytes, bytes + length), length};
  }

  void read_limbs(Vector& column) {
    for (NumericValue& number : std::span(column.values<NumericValue>(), rows_)) {
      if (number.kind != NumericValue::Kind::Big) continue;
      const std::size_t bytes = number.limb_count * sizeof(std::uint64_t);
      void* limbs = column.arena().allocate_aligned(bytes);
      copy(limbs, bytes);
      number.limbs = static_cast<const std::uint64_t*>(limbs);
    }
  }

  const char* next_;
  std::size_t rows_;
};

}  // namespace

void configure_spilling(std::vector<std::string> folders, std::size_t quota_bytes) {
  const std::lock_guard lock(space().mutex);
  space().folders = std::move(folders);
  space().quota = quota_bytes;
}

std::size_t spilled_bytes() { return space().used; }

SpillFile::SpillFile(SpillFile&& other) noexcept { swap(other); }

SpillFile& SpillFile::operator=(SpillFile&& other) noexcept {
  SpillFile(std::move(other)).swap(*this);
  return *this;
}

SpillFile::~SpillFile() {
  if (descriptor_ < 0) return;
  close(descriptor_);
  space().used -= bytes_;
}

void SpillFile::swap(SpillFile& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(entries_, other.entries_);
  std::swap(layouts_, other.layouts_);
  std::swap(next_, other.next_);
  std::swap(rows_, other.rows_);
  std::swap(bytes_, other.bytes_);
}

std::size_t SpillFile::layout_of(const Batch& batch) {
  std::vector<Type> types;
  types.reserve(batch.columns.size());
  for (const Vector& column : batch.columns) types.push_back(column.type());
  const auto known = std::find(layouts_.begin(), layouts_.end(), types);
  if (known != layouts_.end()) return known - layouts_.begin();
  layouts_.push_back(std::move(types));
  return layouts_.size() - 1;
}

std::size_t SpillFile::append(const Batch& batch) {
  std::string encoded;
  encoded.reserve(batch.rows * batch.columns.size() * sizeof(Datum));
  for (const Vector& column : batch.columns) write_column(column.flattened(), batch.rows, encoded);
  if (descriptor_ < 0) descriptor_ = create_nameless_file();
  charge_quota(encoded.size());
  if (const int error = transfer_all(pwrite, descriptor_, encoded.data(), encoded.size(), bytes_); error != 0) {
    space().used -= encoded.size();
    throw file_error("write", error);
  }
  bytes_ += encoded.size();
  rows_ += batch.rows;
  entries_.push_back({bytes_ - encoded.size(), encoded.size(), batch.rows, layout_of(batch)});
  return entries_.size() - 1;
}

Batch SpillFile::read(std::size_t index) const {
  const Entry& entry = entries_[index];
  const Buffer encoded(entry.bytes);
  if (const int error = transfer_all(pread, descriptor_, encoded.data(), entry.bytes, entry.offset); error != 0) {
    throw file_error("read", error);
  }
  ColumnReader reader(encoded.data(), entry.rows);
  Batch batch{{}, entry.rows};
  batch.columns.reserve(layouts_[entry.layout].size());
  for (const Type type : layouts_[entry.layout]) batch.columns.push_back(reader.read(type));
  return batch;
}

std::optional<Batch> SpillFile::read_next() {
  if (next_ == entries_.size()) return std::nullopt;
  return read(next_++);
}

}  // namespace sluice
