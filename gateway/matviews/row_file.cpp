#include "gateway/matviews/row_file.h"

#define XXH_INLINE_ALL
#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <limits>
#include <utility>

#include "connectors/knowledge/sampling.h"
#include "connectors/knowledge/table_statistics.h"
#include "core/column_bytes.h"
#include "core/error.h"

// The file is the blocks, then the directory (the summary, the rows of each part, and the blocks' entries), and last a
// trailer of fixed size. Numbers are in the machine's byte order, which the version also checks.

namespace sluice {
namespace {

constexpr const char* kRole = "the file of a materialized view";
constexpr std::array<char, 8> kMagic = {'S', 'L', 'U', 'I', 'C', 'E', 'M', 'V'};
constexpr std::uint64_t kFormatVersion = 1;

constexpr std::size_t kPartBytes = std::size_t{4} << 20U;
constexpr std::size_t kSampleRows = 30'000;
constexpr std::size_t kSampleBytes = std::size_t{32} << 20U;

struct Trailer {
  std::uint64_t columns;
  std::uint64_t parts;
  std::uint64_t directory_offset;
  std::uint64_t directory_checksum;
  std::uint64_t version;
  std::array<char, 8> magic;
};

SqlError damaged() {
  return SqlError(SqlState::DataCorrupted, "{} is damaged", kRole).with_hint("Refresh the materialized view.");
}

template <class Item>
std::string_view bytes_of(const Item* items, std::size_t count = 1) {
  return {reinterpret_cast<const char*>(items), count * sizeof(Item)};
}

template <class Item>
void take(std::string_view& bytes, Item* items, std::size_t count = 1) {
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(items), count * sizeof(Item)));
}

PartedRows::Range range_of(const Vector& column) {
  PartedRows::Range range = {std::numeric_limits<std::int64_t>::max(), std::numeric_limits<std::int64_t>::min()};
  if (column.type().physical() != Physical::Int) return range;
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (column.is_null(row)) continue;
    const auto value = column.get<std::int64_t>(row);
    range = {std::min(range.least, value), std::max(range.greatest, value)};
  }
  return range;
}

}  // namespace

class RowFile::Scan final : public PartedRows {
 public:
  Scan(std::shared_ptr<const RowFile> file, const Table& table, std::span<const int> columns) : file_(std::move(file)) {
    for (const int column : columns) columns_.emplace_back(column, table.columns[column].type);
  }

  std::size_t parts() const override { return file_->part_rows_.size() - 1; }
  Batch read(std::size_t part) const override {
    Batch batch = {{}, file_->part_rows_[part]};
    for (const auto& [column, type] : columns_) batch.columns.push_back(file_->read(part, column, type));
    return batch;
  }
  Range range(std::size_t part, std::size_t column) const override {
    return file_->block(part, columns_[column].first).range;
  }

 private:
  std::shared_ptr<const RowFile> file_;
  std::vector<std::pair<int, Type>> columns_;
};

RowFile::RowFile(OpenFile file) : file_(std::move(file)), bytes_(file_.size()) {
  Trailer trailer{};
  if (bytes_ < sizeof trailer) throw damaged();
  const std::size_t end = bytes_ - sizeof trailer;
  file_.read(end, reinterpret_cast<char*>(&trailer), sizeof trailer);
  if (trailer.magic != kMagic) throw damaged();
  if (trailer.version != kFormatVersion) {
    throw SqlError(SqlState::DataCorrupted, "{} has format {}, not {}", kRole, trailer.version, kFormatVersion);
  }
  columns_ = trailer.columns;
  if (trailer.directory_offset > end || trailer.parts == 0 || trailer.parts > end || columns_ > end) throw damaged();
  const std::size_t part_bytes = sizeof(std::uint64_t) + columns_ * sizeof(Block);
  if (end - trailer.directory_offset != sizeof summary_ + trailer.parts * part_bytes) throw damaged();

  std::string directory(end - trailer.directory_offset, '\0');
  file_.read(trailer.directory_offset, directory.data(), directory.size());
  if (XXH3_64bits(directory.data(), directory.size()) != trailer.directory_checksum) throw damaged();
  part_rows_.resize(trailer.parts);
  blocks_.resize(trailer.parts * columns_);
  std::string_view rest = directory;
  take(rest, &summary_);
  take(rest, part_rows_.data(), part_rows_.size());
  take(rest, blocks_.data(), blocks_.size());
}

std::unique_ptr<PartedRows> RowFile::scan(const Table& table, std::span<const int> columns) const {
  return std::make_unique<Scan>(shared_from_this(), table, columns);
}

std::shared_ptr<const TableStatistics> RowFile::statistics(const Table& table) const {
  Batch sample = {{}, part_rows_.back()};
  for (int column = 0; column < std::ssize(table.columns); ++column) {
    sample.columns.push_back(read(part_rows_.size() - 1, column, table.columns[column].type));
  }
  const TableFigures figures = figures_of_sample(table, sample, static_cast<double>(summary_.rows));
  return statistics_for(table, {.sampled = &figures});
}

Vector RowFile::read(std::size_t part, int column, Type type) const {
  const Block& stored = block(part, column);
  const Buffer bytes(stored.bytes);
  file_.read(stored.offset, bytes.data(), stored.bytes);
  if (XXH3_64bits(bytes.data(), stored.bytes) != stored.checksum) throw damaged();
  const char* data = bytes.data();
  return read_column(data, type, part_rows_[part]);
}

void RowFileWriter::Gathered::add(const Batch& batch, Selection selection) {
  for (std::size_t column = 0; column < columns.size(); ++column) {
    columns[column].append_rows(batch.columns[column], selection);
  }
  rows += selection.size();
}

std::size_t RowFileWriter::Gathered::bytes() const {
  std::size_t total = 0;
  for (const VectorBuilder& column : columns) total += column.view().footprint();
  return total;
}

Batch RowFileWriter::Gathered::take() {
  Batch batch = {{}, std::exchange(rows, 0)};
  for (VectorBuilder& column : columns) batch.columns.push_back(column.finish());
  return batch;
}

RowFileWriter::RowFileWriter(const std::string& folder, const Table& table)
    : file_(OpenFile::make_unique(folder, path_, kRole)), random_(table.oid) {
  for (const TableColumn& column : table.columns) {
    part_.columns.emplace_back(column.type);
    sample_.columns.emplace_back(column.type);
  }
}

RowFileWriter::~RowFileWriter() {
  if (!path_.empty()) unlink(path_.c_str());
}

void RowFileWriter::append(const Batch& batch) {
  rows_ += batch.rows;
  add_to_sample(batch);
  if (part_.rows == 0 && 2 * batch.rows >= kBatchRows) return write_part(batch);
  part_.add(batch, pick(batch.rows, 1));
  if (2 * part_.rows >= kBatchRows || part_.bytes() >= kPartBytes) write_part(part_.take());
}

void RowFileWriter::write_part(const Batch& batch) {
  std::string bytes;
  for (const Vector& column : batch.columns) {
    const std::size_t first = bytes.size();
    write_column(column, batch.rows, bytes);
    const std::size_t size = bytes.size() - first;
    blocks_.push_back({written_ + first, size, XXH3_64bits(bytes.data() + first, size), range_of(column)});
  }
  file_.write(bytes);
  written_ += bytes.size();
  part_rows_.push_back(batch.rows);
}

// Each row has the same chance, which halves whenever the sample is full.
void RowFileWriter::add_to_sample(const Batch& batch) {
  sample_.add(batch, pick(batch.rows, sampled_share_));
  if (sample_.rows <= kSampleRows && sample_.bytes() <= kSampleBytes) return;
  const Batch full = sample_.take();
  sample_.add(full, pick(full.rows, 0.5));
  sampled_share_ /= 2;
}

std::vector<RowIndex> RowFileWriter::pick(std::size_t rows, double share) {
  const auto bound = static_cast<std::uint64_t>(share * static_cast<double>(std::minstd_rand::max()));
  std::vector<RowIndex> picked;
  for (RowIndex row = 0; row < rows; ++row) {
    if (share == 1 || random_() <= bound) picked.push_back(row);
  }
  return picked;
}

std::shared_ptr<const RowFile> RowFileWriter::finish(RowFile::Summary summary) {
  if (part_.rows > 0) write_part(part_.take());
  write_part(sample_.take());
  summary.rows = rows_;
  std::string directory(bytes_of(&summary));
  directory.append(bytes_of(part_rows_.data(), part_rows_.size())).append(bytes_of(blocks_.data(), blocks_.size()));
  const Trailer trailer = {part_.columns.size(),
                           part_rows_.size(),
                           written_,
                           XXH3_64bits(directory.data(), directory.size()),
                           kFormatVersion,
                           kMagic};
  file_.write(directory.append(bytes_of(&trailer)));
  file_.sync();
  return std::make_shared<const RowFile>(std::move(file_));
}

void RowFileWriter::put_in_place(const std::string& path) {
  std::error_code failure;
  std::filesystem::rename(path_, path, failure);
  if (failure) throw SqlError(SqlState::IoError, "could not replace {}: {}", kRole, failure.message());
  path_.clear();
  OpenFile(std::filesystem::path(path).parent_path(), O_RDONLY | O_DIRECTORY, kRole).sync();
}

}  // namespace sluice
