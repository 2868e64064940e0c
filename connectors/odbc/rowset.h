#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/driver/result_builder.h"
#include "connectors/odbc/column_types.h"

namespace sluice {

// Reads an executed statement's rows: many at a time into bound arrays when every column's length is bounded, and
// otherwise one at a time, with each value taken in as many pieces as it needs.
class OdbcRowset {
 public:
  struct Context {
    std::string_view source;
    const OdbcProduct& product;
    std::size_t wide_bytes;                // of a unit of wide text; 0 when text comes as UTF-8
    std::function<void(SQLRETURN)> check;  // throws the statement's error, on a failure
    std::size_t fetch_rows;
  };

  // Throws StalePlan unless the statement's columns can be read as the query's.
  OdbcRowset(Context context, SQLHSTMT statement, const SourceQuery& query, ResultBuilder& result);

  // Appends some rows to the result. False at its end.
  bool fetch();
  std::uint64_t bytes() const { return bytes_; }

 private:
  struct Slot {
    SQLSMALLINT c_type;
    std::size_t width;  // of one value, with its terminator; 0 when there is no bound
    std::vector<char> values = {};
    std::vector<SQLLEN> lengths = {};
  };

  std::size_t terminator_bytes(SQLSMALLINT c_type) const;
  OdbcColumn describe(std::size_t index) const;
  Slot slot_for(const OdbcColumn& described, const SourceColumn& column) const;
  void bind_arrays(double expected_rows);
  std::optional<std::string_view> bound_value(std::size_t index, std::size_t row) const;
  std::optional<std::string_view> whole_value(std::size_t index);
  void append(std::size_t index, std::optional<std::string_view> bytes);

  Context context_;
  SQLHSTMT statement_;
  const SourceQuery& query_;
  ResultBuilder& result_;
  std::vector<Slot> slots_;
  bool bound_ = false;
  SQLULEN fetched_ = 1;
  std::vector<SQLUSMALLINT> statuses_;
  std::string pieces_;
  std::string text_;
  std::uint64_t bytes_ = 0;
};

}  // namespace sluice
