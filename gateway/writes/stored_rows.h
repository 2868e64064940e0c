#pragma once

#include <cstddef>
#include <optional>

#include "connectors/row_stream.h"
#include "gateway/temporary/batch_store.h"

namespace sluice {

class Request;

// Rows that a statement holds until it has them all: in memory, and then on disk.
class StoredRows final : public RowStream {
 public:
  explicit StoredRows(Request& request);

  void add(const Batch& batch);
  void add_all(RowStream& rows);
  std::size_t rows() const { return rows_; }

  std::optional<Batch> next() override;
  void rewind() { next_ = 0; }

 private:
  BatchStore store_;
  std::size_t batches_ = 0;
  std::size_t rows_ = 0;
  std::size_t next_ = 0;
};

// Gives the rows of a stream in batches that suit one statement each.
class Portions {
 public:
  Portions(RowStream& rows, std::size_t most_rows) : rows_(rows), most_rows_(most_rows) {}

  std::optional<Batch> next();
  bool has_several();  // whether more than one is still to come
  // What is left, in batches of any size.
  std::optional<Batch> next_as_it_comes();

 private:
  void fill(std::size_t rows);

  RowStream& rows_;
  std::size_t most_rows_;
  Batch held_;
  bool ended_ = false;
};

}  // namespace sluice
