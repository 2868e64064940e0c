#pragma once

#include <cstdint>
#include <memory>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "connectors/parted_rows.h"
#include "core/open_file.h"

namespace sluice {

// The rows of a materialised view in a file, in parts that are stored column by column. Immutable and thread-safe. It
// stays readable after its file was replaced or deleted.
class RowFile : public std::enable_shared_from_this<RowFile> {
 public:
  struct Summary {
    std::uint64_t identity = 0;  // of the definition that gave the rows
    std::int64_t as_of = 0;      // timestamptz
    std::int64_t refresh_microseconds = 0;
    std::uint64_t rows = 0;
  };

  // Throws XX001 for a file that is damaged, or of another format.
  explicit RowFile(OpenFile file);

  const Summary& summary() const { return summary_; }
  std::size_t bytes() const { return bytes_; }

  // `table` has the columns that the file was written with.
  std::unique_ptr<PartedRows> scan(const Table& table, std::span<const int> columns) const;
  std::shared_ptr<const TableStatistics> statistics(const Table& table) const;  // from a sample that the file holds

 private:
  friend class RowFileWriter;
  class Scan;

  // One column of one part.
  struct Block {
    std::uint64_t offset;
    std::uint64_t bytes;
    std::uint64_t checksum;
    PartedRows::Range range;
  };

  const Block& block(std::size_t part, int column) const { return blocks_[part * columns_ + column]; }
  Vector read(std::size_t part, int column, Type type) const;

  OpenFile file_;
  std::size_t bytes_;
  Summary summary_;
  std::size_t columns_ = 0;
  std::vector<std::uint64_t> part_rows_;  // the last part is the sample
  std::vector<Block> blocks_;
};

// Writes a RowFile under a name of its own, which is gone again unless it is put in place.
class RowFileWriter {
 public:
  RowFileWriter(const std::string& folder, const Table& table);
  ~RowFileWriter();
  RowFileWriter(const RowFileWriter&) = delete;
  RowFileWriter& operator=(const RowFileWriter&) = delete;

  void append(const Batch& batch);
  // Counts the rows itself. All is on the disk when this returns.
  std::shared_ptr<const RowFile> finish(RowFile::Summary summary);
  void put_in_place(const std::string& path);  // in one step, over any file that is there

 private:
  // Rows on their way into one batch.
  struct Gathered {
    std::vector<VectorBuilder> columns;
    std::size_t rows = 0;

    void add(const Batch& batch, Selection selection);
    std::size_t bytes() const;
    Batch take();
  };

  void write_part(const Batch& batch);
  void add_to_sample(const Batch& batch);
  std::vector<RowIndex> pick(std::size_t rows, double share);

  std::string path_;
  OpenFile file_;
  std::size_t written_ = 0;
  std::uint64_t rows_ = 0;
  std::vector<std::uint64_t> part_rows_;
  std::vector<RowFile::Block> blocks_;
  Gathered part_;
  Gathered sample_;
  double sampled_share_ = 1;
  std::minstd_rand random_;
};

}  // namespace sluice
