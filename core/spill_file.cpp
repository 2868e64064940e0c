#include "core/spill_file.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <mutex>
#include <system_error>
#include <utility>

#include "core/column_bytes.h"
#include "core/error.h"

namespace sluice {
namespace {

constexpr std::uintmax_t kRoomyBytes = std::uintmax_t{256} << 20U;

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

// Each is first in its turn.
std::vector<std::string> folders_in_order() {
  SpillSpace& shared = space();
  const std::lock_guard lock(shared.mutex);
  if (std::vector<std::string> folders = shared.folders; !folders.empty()) {
    std::rotate(folders.begin(), folders.begin() + static_cast<std::ptrdiff_t>(shared.turn++ % folders.size()),
                folders.end());
    return folders;
  }
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
  return {error ? "/tmp" : folder.string()};
}

OpenFile create_nameless_file_in(const std::string& folder) {
  std::string path;
  OpenFile file = OpenFile::make_unique(folder, path, "a temporary file");
  unlink(path.c_str());
  return file;
}

// A folder that is missing or nearly full is passed over while there is another.
OpenFile create_nameless_file() {
  std::vector<std::string> folders = folders_in_order();
  std::stable_partition(folders.begin(), folders.end(), [](const std::string& folder) {
    std::error_code error;
    return std::filesystem::space(folder, error).available >= kRoomyBytes && !error;
  });
  for (std::size_t tried = 0;; ++tried) {
    try {
      return create_nameless_file_in(folders[tried]);
    } catch (const SqlError&) {
      if (tried + 1 == folders.size()) throw;
    }
  }
}

void charge_quota(std::size_t bytes) {
  SpillSpace& shared = space();
  const std::size_t quota = shared.quota;
  if (shared.used.fetch_add(bytes) + bytes <= quota || quota == 0) return;
  shared.used -= bytes;
  throw SqlError(SqlState::ConfigurationLimitExceeded, "temporary files would pass their limit of {} kB", quota >> 10U);
}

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
  if (bytes_ != 0) space().used -= bytes_;
}

void SpillFile::swap(SpillFile& other) noexcept {
  std::swap(file_, other.file_);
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
  if (!file_.is_open()) file_ = create_nameless_file();
  charge_quota(encoded.size());
  try {
    file_.write_at(bytes_, encoded);
  } catch (const SqlError&) {
    space().used -= encoded.size();
    throw;
  }
  bytes_ += encoded.size();
  rows_ += batch.rows;
  entries_.push_back({bytes_ - encoded.size(), encoded.size(), batch.rows, layout_of(batch)});
  return entries_.size() - 1;
}

Batch SpillFile::read(std::size_t index) const {
  const Entry& entry = entries_[index];
  const Buffer encoded(entry.bytes);
  file_.read(entry.offset, encoded.data(), entry.bytes);
  const char* data = encoded.data();
  Batch batch{{}, entry.rows};
  batch.columns.reserve(layouts_[entry.layout].size());
  for (const Type type : layouts_[entry.layout]) batch.columns.push_back(read_column(data, type, entry.rows));
  return batch;
}

std::optional<Batch> SpillFile::read_next() {
  if (next_ == entries_.size()) return std::nullopt;
  return read(next_++);
}

}  // namespace sluice
