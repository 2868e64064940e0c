#pragma once

#include <string_view>

#include "connectors/statement_access.h"
#include "gateway/writes/table_writer.h"

namespace sluice {

// Throws unless the configuration, the settings and the transaction all let `command` write to the source.
void check_may_write(const Source& source, std::string_view command, Request& request);
void check_may_write(const Table& table, std::string_view command, Request& request);

// Joins the source's transaction, after the session's open cursors have read all that they need of the source.
WriteAccess begin_write(const std::shared_ptr<const Source>& source, Request& request);

// Writes to a table of a source. What it is given outlives it.
class SourceWriter final : public TableWriter {
 public:
  // `conflict` is the ON CONFLICT clause for the source, if any.
  SourceWriter(const BoundWrite& write, SourceQuery conflict, Request& request, WrittenSink written);

  // Sends a statement that does the whole write.
  std::uint64_t run_whole(SourceQuery statement);

  void prepare_change() override;
  bool lock(StoredRows& rows) override;
  std::uint64_t insert(RowStream& rows) override;
  std::uint64_t update(RowStream& rows) override;
  std::uint64_t remove(RowStream& rows) override;

 private:
  std::size_t portion_rows(WriteStatement::Kind kind) const;
  std::uint64_t send(SourceQuery statement, const Batch* rows);
  std::uint64_t remove_portions(RowStream& rows);
  void read_back(WriteStatement::Kind kind, const Batch& rows);
  std::uint64_t count_of(std::uint64_t reported, const Batch& rows) const;
  template <class Send>
  std::uint64_t discreetly(Send send) const;

  const BoundWrite& write_;
  SourceQuery conflict_;
  Request& request_;
  WrittenSink written_;
  WriteAccess access_;
  std::size_t rows_returned_ = 0;
  std::int64_t table_rows_ = 0;  // counted when a whole table is locked
};

}  // namespace sluice
