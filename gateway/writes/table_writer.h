#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "connectors/row_stream.h"
#include "sql/bound_write.h"

namespace sluice {

class Request;
class StoredRows;

// Hears of rows that were written, if the write has a BoundReturning: what that reads of them as they are stored, and
// their places in BoundWrite::rows. An INSERT gives no columns for the latter.
using WrittenSink = std::function<void(const Batch& stored, const Batch& rows)>;

// Applies the rows of one BoundWrite to its table. Each change gives the number of rows that it touched.
class TableWriter {
 public:
  virtual ~TableWriter() = default;

  // Called before the rows to change are read.
  virtual void prepare_change() {}
  // Keeps others from changing the rows. False if some have changed since they were read.
  virtual bool lock(StoredRows& /*rows*/) { return true; }

  virtual std::uint64_t insert(RowStream& rows) = 0;
  virtual std::uint64_t update(RowStream& rows) = 0;
  virtual std::uint64_t remove(RowStream& rows) = 0;
  virtual void finish() {}
};

// What it is given outlives it. The table does not change before finish().
std::unique_ptr<TableWriter> temporary_table_writer(const BoundWrite& write, Request& request, WrittenSink written);

}  // namespace sluice
