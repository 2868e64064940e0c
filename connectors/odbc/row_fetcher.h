#pragma once

#include <atomic>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/odbc/products.h"

namespace sluice {

// How the values of one column are asked of the driver.
struct OdbcBinding {
  SQLSMALLINT c_type;
  std::size_t width;           // of the longest value, with its terminator; 0 when there is no bound
  std::size_t terminator = 0;  // the bytes that the driver puts after each value
};

// Rows as the driver gave them, each value in its column's C type.
class RawRows {
 public:
  using Cell = std::optional<std::string_view>;

  std::size_t rows = 0;
  bool last = false;  // the result has no more

  void append(Cell value) {
    lengths_.push_back(value ? static_cast<SQLLEN>(value->size()) : SQL_NULL_DATA);
    if (value) bytes_ += *value;
  }
  std::size_t bytes() const { return bytes_.size(); }

  // The values in the order in which they were appended.
  Cell take() {
    const SQLLEN length = lengths_[taken_++];
    if (length == SQL_NULL_DATA) return std::nullopt;
    taken_bytes_ += length;
    return std::string_view(bytes_.data() + taken_bytes_ - length, length);
  }

 private:
  std::string bytes_;
  std::vector<SQLLEN> lengths_;
  std::size_t taken_ = 0;
  std::size_t taken_bytes_ = 0;
};

// Thrown for a value that is longer than its binding's width.
struct OverlongOdbcValue {
  std::size_t column;
};

// Gets an executed statement's rows from its driver: many at a time into bound arrays when every column's length has a
// bound or the driver can give a long value again, and otherwise one at a time. It needs nothing but the statement, so
// it may run on any thread.
class RowFetcher {
 public:
  struct Options {
    std::size_t block_rows;
    double expected_rows;
    Rereading rereading;
  };

  RowFetcher(const OdbcHandle& statement, const std::vector<OdbcBinding>& bindings, Options options);

  // About `block_rows` rows; fewer when they are large, and after interrupt(). Throws OdbcFailure.
  RawRows fetch();
  void interrupt() { interrupted_ = true; }  // from any thread

 private:
  struct Column {
    OdbcBinding binding;
    std::size_t room = 0;     // for each value in `values`; 0 when the column is not bound
    bool is_cramped = false;  // a value of the last rows did not fit
    std::vector<char> values = {};
    std::vector<SQLLEN> lengths = {};
  };

  void use_arrays(double expected_rows);
  void bind(std::size_t index, std::size_t room);
  void widen_cramped_columns();
  RawRows::Cell value(std::size_t index, std::size_t row);
  RawRows::Cell read_in_pieces(std::size_t index);

  const OdbcHandle& statement_;
  std::size_t block_rows_;
  std::vector<Column> columns_;
  SQLULEN fetched_ = 1;
  std::vector<SQLUSMALLINT> statuses_ = {SQL_ROW_SUCCESS};  // one for each row of the arrays
  bool has_cramped_ = false;
  std::string pieces_;
  std::atomic<bool> interrupted_ = false;
};

}  // namespace sluice
