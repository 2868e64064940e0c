#include "gateway/writes/source_writer.h"

#include <algorithm>
#include <utility>

#include "catalog/statistics.h"
#include "core/compare.h"
#include "gateway/query/source_access.h"
#include "gateway/session/session.h"
#include "gateway/statements/transaction_rules.h"
#include "gateway/writes/stored_rows.h"
#include "pushdown/writes/row_statements.h"
#include "pushdown/writes/write_text.h"

namespace sluice {
namespace {

using Kind = WriteStatement::Kind;

WriteDialect dialect_of(const BoundWrite& write) { return write_dialect(*write.table->source); }

bool same_value(const Vector& left, std::size_t left_row, const Vector& right, std::size_t right_row) {
  if (left.is_null(left_row) || right.is_null(right_row)) return left.is_null(left_row) == right.is_null(right_row);
  const Type type = left.type().with_collation(Collation::Default);
  return ordering_for(type).equal(left.datum(left_row), right.datum(right_row), type);
}

// A search by all of a row's values compares only these as they are, and so can use only an index that starts with one.
bool is_searched_by_index(const TableColumn& column) {
  return !column.retyped && (is_integer(column.type) || column.type.is(TypeId::Numeric));
}

double rows_read_by_search(const Table& table, std::int64_t table_rows) {
  double most_distinct = 1;
  for (const Index& index : table.indexes) {
    if (index.columns.empty() || !is_searched_by_index(table.columns[index.columns.front()])) continue;
    if (!table.statistics || table.statistics->columns.empty()) continue;
    most_distinct = std::max(most_distinct, table.statistics->columns[index.columns.front()].distinct.value_or(1));
  }
  return static_cast<double>(table_rows) / most_distinct;
}

// Without a key, the source searches for each row to change. Many such searches would keep its table locked for hours.
void check_search_effort(const Table& table, std::int64_t table_rows, std::size_t changed_rows) {
  constexpr double kMostRowsRead = 200e6;
  constexpr double kSearchesAlwaysAllowed = 100;
  const double allowed =
      std::max(kSearchesAlwaysAllowed, kMostRowsRead / std::max(rows_read_by_search(table, table_rows), 1.0));
  if (static_cast<double>(changed_rows) <= allowed) return;
  throw SqlError(SqlState::ProgramLimitExceeded,
                 "one statement cannot change so many rows of table {}, which has no key", quoted(table.name))
      .with_detail("The source cannot run the statement whole, and would search the table once for each row.")
      .with_hint("Give the table a primary key, or change fewer rows at a time.");
}

// The columns that a COPY takes.
class CopiedRows final : public RowStream {
 public:
  CopiedRows(const BoundWrite& write, Portions& rows) : write_(write), rows_(rows) {}

  std::optional<Batch> next() override {
    const std::optional<Batch> batch = rows_.next_as_it_comes();
    if (!batch) return std::nullopt;
    Batch copied{{}, batch->rows};
    for (const WrittenColumn& column : write_.inserted)
      copied.columns.push_back(batch->columns[column.place.value_or(0)]);
    return copied;
  }

 private:
  const BoundWrite& write_;
  Portions& rows_;
};

}  // namespace

void check_may_write(const Source& source, std::string_view command, Request& request) {
  constexpr const char* kHowToWrite = R"(A source takes writes when its configuration has "writable": true.)";
  constexpr const char* kWhoIsWritten =
      "Sluice writes to PostgreSQL, MariaDB, MySQL and SQLite, through its own drivers.";
  check_not_read_only(command, request);
  if (!source.config->writable) {
    throw SqlError(SqlState::ReadOnlyTransaction, "cannot execute {}: source {} is read-only", command,
                   quoted(source.name))
        .with_hint(driver_writes(*source.config) ? kHowToWrite : kWhoIsWritten);
  }
  if (!driver_writes(*source.config)) {
    throw unsupported(fmt::format("{} at source {}", command, quoted(source.name))).with_hint(kWhoIsWritten);
  }
  if (!write_level(request.settings())) {
    throw SqlError(SqlState::ReadOnlyTransaction, "cannot execute {} at the isolation level READ UNCOMMITTED", command)
        .with_hint("Set isolation_level_for_updates to another level.");
  }
  request.session().transaction().sources().check_may_write_to(source.name);
}

void check_may_write(const Table& table, std::string_view command, Request& request) {
  check_may_write(*table.source, command, request);
  if (table.kind == TableKind::View && write_dialect(*table.source) != WriteDialect::Postgres)
    throw unsupported(fmt::format("{} on a view of this source", command));
  if (!table.transactional)
    throw unsupported(
        fmt::format("{} on table {}, whose storage engine cannot roll back,", command, quoted(table.name)));
}

WriteAccess begin_write(const std::shared_ptr<const Source>& source, Request& request) {
  request.session().portals().spool_readers_of(*source);
  AccessOptions options = access_options(request);
  options.write_level = write_level(request.settings());
  return {request.gateway().federation(), source, std::move(options), request.cancellation()};
}

SourceWriter::SourceWriter(const BoundWrite& write, SourceQuery conflict, Request& request, WrittenSink written)
    : write_(write),
      conflict_(std::move(conflict)),
      request_(request),
      written_(std::move(written)),
      access_(begin_write(write.table->source, request)) {}

// A source's message may quote the row that it refused, or the one in its way.
template <class Send>
std::uint64_t SourceWriter::discreetly(Send send) const {
  try {
    return send();
  } catch (SqlError& error) {
    const std::string code = code_of(error.state());
    if (request_.user().reads_freely(*write_.table) || !(code.starts_with("22") || code.starts_with("23"))) throw;
    if (code.starts_with("23") && dialect_of(write_) == WriteDialect::Postgres) throw SqlError(error).with_detail({});
    throw SqlError(error.state(), "source {} refused a row of table {}", quoted(write_.table->source->name),
                   quoted(write_.table->name))
        .with_hint("The reason is left out, since it could show a value that is hidden from you.");
  }
}

// `rows` are those that the statement carries, if its result numbers them.
std::uint64_t SourceWriter::send(SourceQuery statement, const Batch* rows) {
  const BatchSink pass_on = [&](const Batch& result) {
    const Batch stored{{result.columns.begin() + 1, result.columns.end()}, result.rows};
    rows_returned_ += result.rows;
    if (rows == nullptr) return written_(stored, {{}, result.rows});
    std::vector<RowIndex> numbers(result.rows);
    for (std::size_t row = 0; row < result.rows; ++row)
      numbers[row] = static_cast<RowIndex>(result.columns.front().get<std::int64_t>(row));
    written_(stored, rows->gather(numbers));
  };
  return discreetly([&] { return access_.run(std::move(statement), pass_on); });
}

std::uint64_t SourceWriter::run_whole(SourceQuery statement) { return send(std::move(statement), nullptr); }

std::size_t SourceWriter::portion_rows(Kind kind) const {
  return rows_per_statement(write_, kind,
                            static_cast<std::size_t>(request_.digest().settings.integer("write_batch_rows")));
}

// Finding one row of a table without a key reads them all, so they are all locked.
void SourceWriter::prepare_change() {
  if (write_.identity == RowIdentity::None)
    throw unsupported(fmt::format("a change to {} that its source cannot run whole, when its rows have no key,",
                                  quoted(write_.table->name)));
  if (write_.identity != RowIdentity::WholeRow) return;
  access_.run(lock_table_statement(*write_.table), [&](const Batch& count) {
    if (count.rows > 0) table_rows_ = count.columns.front().get<std::int64_t>(0);
  });
}

// SQLite has one lock, which the transaction has or fails to get.
bool SourceWriter::lock(StoredRows& rows) {
  if (write_.identity == RowIdentity::WholeRow) check_search_effort(*write_.table, table_rows_, rows.rows());
  if (write_.identity == RowIdentity::WholeRow || dialect_of(write_) == WriteDialect::Sqlite) return true;
  bool all_unchanged = true;
  for (Portions portions(rows, portion_rows(Kind::Update)); const std::optional<Batch> read = portions.next();) {
    std::size_t unchanged = 0;
    access_.run(lock_statement(write_, *read), [&](const Batch& locked) {
      for (std::size_t row = 0; row < locked.rows; ++row) {
        const auto number = static_cast<std::size_t>(locked.columns.front().get<std::int64_t>(row));
        std::size_t index = 0;
        const auto is_same = [&](const ReadColumn& it) {
          return same_value(read->columns[it.place], number, locked.columns[++index], row);
        };
        unchanged += std::all_of(write_.version.begin(), write_.version.end(), is_same) ? 1 : 0;
      }
    });
    all_unchanged = all_unchanged && unchanged == read->rows;
  }
  return all_unchanged;
}

void SourceWriter::read_back(Kind kind, const Batch& rows) {
  if (!write_.returning || returns_rows(write_, kind)) return;
  rows_returned_ = 0;
  send(read_back_statement(write_, kind, rows), &rows);
  if (rows_returned_ != rows.rows)
    throw unsupported("RETURNING a row whose identifying columns the source has changed");
}

// PostgreSQL's triggers and policies may spare a row. Elsewhere a locked row is missed only when a cascade has taken
// it, or when the values that stand for it are not as the source spells them.
std::uint64_t SourceWriter::count_of(std::uint64_t reported, const Batch& rows) const {
  if (dialect_of(write_) == WriteDialect::Postgres) return reported;
  const bool is_sure =
      write_.identity != RowIdentity::WholeRow && (dialect_of(write_) != WriteDialect::Sqlite || write_.table->row_ids);
  if (is_sure || reported == rows.rows) return rows.rows;
  throw SqlError(SqlState::SerializationFailure, "a row of table {} was not found again by its values",
                 quoted(write_.table->name))
      .with_hint(
          "Another transaction may have changed it. A primary key of integers or text lets rows be found surely.");
}

std::uint64_t SourceWriter::insert(RowStream& rows) {
  Portions portions(rows, portion_rows(Kind::Insert));
  if (can_copy(write_) && portions.has_several()) {
    CopiedRows copied(write_, portions);
    return discreetly([&] { return access_.copy(copy_statement(write_), copied); });
  }
  std::uint64_t count = 0;
  while (const std::optional<Batch> batch = portions.next()) {
    count += send(insert_statement(write_, *batch, conflict_), nullptr);
    read_back(Kind::Insert, *batch);
  }
  return count;
}

std::uint64_t SourceWriter::update(RowStream& rows) {
  std::uint64_t count = 0;
  for (Portions portions(rows, portion_rows(Kind::Update)); const std::optional<Batch> batch = portions.next();) {
    count += count_of(send(update_statement(write_, *batch), &*batch), *batch);
    read_back(Kind::Update, *batch);
  }
  return count;
}

std::uint64_t SourceWriter::remove(RowStream& rows) {
  if (write_.returning && !returns_rows(write_, Kind::Delete)) {
    // All are read first, since deleting some may take others along.
    StoredRows all(request_);
    for (Portions portions(rows, portion_rows(Kind::Delete)); const std::optional<Batch> batch = portions.next();) {
      read_back(Kind::Delete, *batch);
      all.add(*batch);
    }
    return remove_portions(all);
  }
  return remove_portions(rows);
}

std::uint64_t SourceWriter::remove_portions(RowStream& rows) {
  std::uint64_t count = 0;
  for (Portions portions(rows, portion_rows(Kind::Delete)); const std::optional<Batch> batch = portions.next();)
    count += count_of(send(delete_statement(write_, *batch), &*batch), *batch);
  return count;
}

}  // namespace sluice
