#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "connectors/files/cell_converter.h"
#include "connectors/files/pieces.h"

namespace sluice::files {

// A table as one listing of the folder shows it.
struct FileTable {
  std::string name;
  FileList files;
  Options options;
  TableShape shape;
};

// One query's rows. Only the columns that it names are converted.
class TableScan {
 public:
  // Throws StalePlan if the query does not fit the table. The arguments must outlive this.
  TableScan(const std::string& source, const FileTable& table, const SourceQuery& query, Cancellation& cancellation);

  std::optional<Batch> next();
  std::uint64_t bytes_read() const { return bytes_read_; }

 private:
  static constexpr std::size_t kAbsent = ~std::size_t{0};

  struct Output {
    const FileColumn* column;  // null for one that is constant within a file
    std::optional<CellConverter> converter;
    std::size_t cell = kAbsent;
  };

  bool next_record();
  void open_piece();
  void place_new_names();
  void append_record();

  const FileTable& table_;
  const SourceQuery& query_;
  Cancellation& cancellation_;
  std::vector<Output> outputs_;
  std::vector<Piece> pieces_;
  std::size_t piece_ = 0;
  std::unique_ptr<RecordReader> reader_;
  std::size_t placed_names_ = 0;
  std::uint64_t offset_ = 0;
  std::uint64_t bytes_read_ = 0;
  ResultBuilder result_;
};

}  // namespace sluice::files
