#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/open_file.h"
#include "core/vector.h"

namespace sluice {

// Sets where the process spills, in turn, and how many bytes all its files may hold together (0 is no limit).
// With no folders it is the system's temporary one.
void configure_spilling(std::vector<std::string> folders, std::size_t quota_bytes);
std::size_t spilled_bytes();  // held at this moment

// Batches in a private temporary file that has no name, so that no rows are left behind by a crash.
// One thread appends; any number may read while none does.
class SpillFile {
 public:
  SpillFile() = default;  // the file is made by the first append
  SpillFile(SpillFile&& other) noexcept;
  SpillFile& operator=(SpillFile&& other) noexcept;
  ~SpillFile();

  // One write, unbuffered. Returns the batch's index. Throws 53400 past the quota, and 53100 when the disk is full.
  std::size_t append(const Batch& batch);

  Batch read(std::size_t index) const;  // charged to the current MemoryScope
  std::optional<Batch> read_next();     // each batch in order, also between appends
  void rewind() { next_ = 0; }

  std::size_t batches() const { return entries_.size(); }
  std::size_t rows() const { return rows_; }
  std::size_t bytes() const { return bytes_; }

 private:
  struct Entry {
    std::size_t offset;
    std::size_t bytes;
    std::size_t rows;
    std::size_t layout;  // in layouts_
  };

  void swap(SpillFile& other) noexcept;
  std::size_t layout_of(const Batch& batch);

  OpenFile file_;
  std::vector<Entry> entries_;
  std::vector<std::vector<Type>> layouts_;
  std::size_t next_ = 0;
  std::size_t rows_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace sluice
