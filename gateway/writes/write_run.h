#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "gateway/query/query_run.h"
#include "gateway/statements/statements.h"
#include "gateway/writes/table_writer.h"
#include "planner/explain/explain.h"
#include "pushdown/writes/whole_statements.h"

namespace sluice {

class StoredRows;

// One INSERT, UPDATE, DELETE or COPY FROM, on a temporary table or a source's. It is atomic because a failure makes the
// session's transaction roll back.
class WriteRun {
 public:
  // Is called again when a source turns out to have changed.
  using Binder = std::function<BoundWrite(const BindContext&, ConflictsResolved)>;

  // Binds it, and sends nothing.
  WriteRun(Portal& portal, Binder bind);
  // The same, and throws unless it may write to the table.
  WriteRun(Portal& portal, const WriteStatement& statement);
  ~WriteRun();
  WriteRun(const WriteRun&) = delete;
  WriteRun& operator=(const WriteRun&) = delete;

  const BoundWrite& write() const { return write_; }

  // Each gives the number of rows that were written.
  std::uint64_t run(bool timed = false);
  std::uint64_t copy(RowStream& input);

  Outcome outcome();  // after run()

  // For EXPLAIN: the query of its rows, planned if it has not run, or null when the source does all.
  const QueryRun* query();
  ExplainedWrite describe() const;

 private:
  struct Sorted;

  void bind(ConflictsResolved conflicts);
  void choose_source_statement();
  std::unique_ptr<TableWriter> make_writer();
  WrittenSink written_sink();
  void start_query(QueryRun::Options options);
  std::uint64_t write_rows();
  std::uint64_t insert();
  std::uint64_t change();
  std::uint64_t resolve_conflicts();
  std::unique_ptr<Sorted> read_and_lock(TableWriter& writer);
  void sort_rows(RowStream& rows, Sorted& sorted) const;
  void evaluate_returning();

  Portal& portal_;
  Request& request_;
  Binder bind_;
  ConflictsResolved conflicts_ = ConflictsResolved::BySourceIfAble;
  BoundWrite write_;
  SourceQuery conflict_clause_;
  TranslatedWrite whole_;
  bool timed_ = false;

  std::optional<TemporaryTable> input_;
  std::optional<QueryRun> query_;
  std::optional<TemporaryTable> written_;
  std::unique_ptr<StoredRows> returned_;
  std::optional<std::uint64_t> count_;
};

// Binds by `bind` after checking that `command` may write to the table.
WriteRun::Binder checked_binder(const TableName& table, std::string_view command, Request& request,
                                WriteRun::Binder bind);

}  // namespace sluice
