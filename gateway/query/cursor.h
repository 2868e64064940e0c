#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <vector>

#include "connectors/row_stream.h"
#include "gateway/temporary/batch_store.h"

namespace sluice {

// A position in a stream of rows, as PostgreSQL's cursors have it: before the first row, on one, or after the last.
class Cursor {
 public:
  enum class Scrolling : std::uint8_t { No, WhileSmall, Yes };
  static constexpr std::uint64_t kAll = INT64_MAX;

  Cursor(std::unique_ptr<RowStream> stream, Scrolling scrolling, std::shared_ptr<MemoryAccount> memory,
         std::size_t disk_limit);

  // Both move by up to `limit` rows, and give them in the order passed. With none left they step off the end.
  std::optional<Batch> forward(std::uint64_t limit);
  std::optional<Batch> backward(std::uint64_t limit);
  void seek(std::uint64_t position);  // 0 is before the first row

  std::uint64_t position() const { return position_; }
  bool on_row() const { return position_ > 0 && position_ <= rows_read_; }
  bool scrolls() const { return scrolling_ != Scrolling::No; }
  void check_scrolls() const;

  // Whether the stream has more, and so may hold connections to sources.
  bool live() const { return stream_ != nullptr; }
  // Puts the stream's next batch aside. A failure is kept for whoever reaches that row.
  void spool_batch();
  void spool_all();
  void check_spooled() const;

 private:
  bool read_batch();
  bool load(std::uint64_t row);
  void keep(const Batch& batch, std::uint64_t first);

  std::unique_ptr<RowStream> stream_;
  std::exception_ptr failure_;
  Scrolling scrolling_;
  std::uint64_t position_ = 0;
  std::uint64_t rows_read_ = 0;
  Batch current_;
  std::uint64_t current_first_ = 0;
  BatchStore kept_;
  std::vector<std::uint64_t> kept_firsts_;
};

}  // namespace sluice
