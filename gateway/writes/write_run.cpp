#include "gateway/writes/write_run.h"

#include <algorithm>
#include <utility>

#include "gateway/query/source_access.h"
#include "gateway/session/session.h"
#include "gateway/statements/inner_query.h"
#include "gateway/writes/seen_keys.h"
#include "gateway/writes/source_writer.h"
#include "gateway/writes/stored_rows.h"
#include "planner/whole_write.h"
#include "pushdown/writes/stored_values.h"

namespace sluice {
namespace {

using Kind = WriteStatement::Kind;

// Each round keeps its locks, so only rows that have come to match since can call for another.
constexpr int kMostRounds = 100;

std::string_view command_of(Kind kind) {
  return kind == Kind::Insert ? "INSERT" : kind == Kind::Update ? "UPDATE" : "DELETE";
}

bool is_true(const Vector& column, std::size_t row) {
  return !column.is_null(row) && column.get<std::int64_t>(row) != 0;
}

void require_all_true(const Vector& allowed, std::size_t rows, const Table& table) {
  for (std::size_t row = 0; row < rows; ++row) {
    if (!is_true(allowed, row)) throw new_row_violates_policy(table);
  }
}

// Passes on the rows of a write's query, unless a policy refuses one.
class AllowedRows final : public RowStream {
 public:
  AllowedRows(const BoundWrite& write, RowStream& rows) : write_(write), rows_(rows) {}

  std::optional<Batch> next() override {
    std::optional<Batch> batch = rows_.next();
    if (batch && write_.allowed) require_all_true(batch->columns[*write_.allowed], batch->rows, *write_.table);
    return batch;
  }

 private:
  const BoundWrite& write_;
  RowStream& rows_;
};

// A proposed row must pass this even if it is never stored.
void check_not_null(const BoundWrite& write, const Batch& rows, std::size_t row) {
  const Table& table = *write.table;
  for (int position = 0; position < static_cast<int>(table.columns.size()); ++position) {
    const TableColumn& column = table.columns[position];
    if (!column.not_null && !column.declaration.ends_with(" not null")) continue;
    const auto given = std::find_if(write.inserted.begin(), write.inserted.end(),
                                    [&](const WrittenColumn& it) { return it.column == position; });
    const bool takes_default =
        given == write.inserted.end() || (given->is_default && is_true(rows.columns[*given->is_default], row));
    const bool has_default = column.generated != 0 || !column.default_expression.empty();
    if (takes_default ? has_default : !rows.columns[given->place.value_or(0)].is_null(row)) continue;
    throw null_not_allowed(table, column);
  }
}

SqlError affects_row_twice() {
  return SqlError(SqlState::CardinalityViolation, "ON CONFLICT DO UPDATE command cannot affect row a second time")
      .with_hint(
          "Ensure that no rows proposed for insertion within the same command have duplicate constrained values.");
}

TemporaryTable empty_table(TablePtr definition, Request& request) {
  return {std::move(definition), TemporaryTable::OnCommit::Drop, request.gateway().memory(), request.digest().max_disk};
}

Vector nulls(Type type, std::size_t rows) { return Vector::constant(Value::null(type), rows).flattened(); }

ResultColumns shown_columns(const BoundWrite& write) {
  if (!write.returning || !write.returning->for_client) return nullptr;
  const std::vector<ResultColumn>& result = write.returning->query.result;
  return std::make_shared<const std::vector<ResultColumn>>(
      result.begin(), result.begin() + static_cast<std::ptrdiff_t>(write.returning->shown));
}

}  // namespace

// The rows of the query, by what is to be done with them.
struct WriteRun::Sorted {
  explicit Sorted(Request& request) : added(request), existing(request) {}

  StoredRows added;
  StoredRows existing;
};

WriteRun::Binder checked_binder(const TableName& table, std::string_view command, Request& request,
                                WriteRun::Binder bind) {
  return [&table, command, &request, bind = std::move(bind)](const BindContext& context, ConflictsResolved conflicts) {
    const TablePtr target = resolve_written_table(table, context.names);
    if (target->source) check_may_write(*target, command, request);
    return bind(context, conflicts);
  };
}

WriteRun::WriteRun(Portal& portal, Binder bind) : portal_(portal), request_(*portal.request), bind_(std::move(bind)) {
  this->bind(ConflictsResolved::BySourceIfAble);
  request_.record().keep_secret(write_.rows.secrecy);
  if (write_.table->source) choose_source_statement();
}

WriteRun::WriteRun(Portal& portal, const WriteStatement& statement)
    : WriteRun(portal, checked_binder(statement.table, command_of(statement.kind), *portal.request,
                                      [&statement](const BindContext& context, ConflictsResolved conflicts) {
                                        return bind_write(statement, context, conflicts);
                                      })) {}

WriteRun::~WriteRun() = default;

void WriteRun::bind(ConflictsResolved conflicts) {
  conflicts_ = conflicts;
  write_ = bind_with_fresh_names(request_, [&] { return bind_(bind_context_of(portal_), conflicts); });
}

void WriteRun::choose_source_statement() {
  const ScopedTimer timer(request_.record().figures().planning);
  TranslatedWrite clause =
      translate_conflict(write_, {*write_.table->source, request_.evaluation(), portal_.parameters});
  if (!clause.query) bind(ConflictsResolved::ByGateway);
  conflict_clause_ = std::move(clause.query).value_or(SourceQuery());
  whole_ = plan_whole_write(write_, {request_.digest().settings, request_.evaluation(), portal_.parameters});
}

WrittenSink WriteRun::written_sink() {
  return [this](const Batch& stored, const Batch& rows) {
    if (!write_.returning) return;
    const BoundReturning& returning = *write_.returning;
    Batch whole{{}, stored.rows};
    for (const TableColumn& column : returning.rows->columns) whole.columns.push_back(nulls(column.type, whole.rows));
    for (std::size_t index = 0; index < returning.stored.size(); ++index)
      whole.columns[returning.stored[index]] = stored.columns[index];
    for (const ReadColumn& carried : returning.carried) whole.columns[carried.column] = rows.columns[carried.place];
    if (!written_) written_ = empty_table(returning.rows, request_);
    written_->append(whole);
  };
}

std::unique_ptr<TableWriter> WriteRun::make_writer() {
  if (!write_.table->source) return temporary_table_writer(write_, request_, written_sink());
  return std::make_unique<SourceWriter>(write_, conflict_clause_, request_, written_sink());
}

void WriteRun::start_query(QueryRun::Options options) {
  const std::uint64_t bound_under = request_.scope().serial;
  const auto bind_rows = [&] {
    if (request_.scope().serial != bound_under) bind(conflicts_);
    if (input_) request_.lend_table(*input_);
    return QueryRun::Bound{std::make_shared<const CachedQuery>(write_.rows), portal_.parameters};
  };
  options.for_client = false;
  query_.reset();
  query_.emplace(portal_.request, bind_rows, options);
}

std::uint64_t WriteRun::run(bool timed) {
  timed_ = timed;
  try {
    count_ = write_rows();
  } catch (const StalePlan&) {
    // It is not sent again, but a table or column that is gone is reported as such.
    request_.look_at_catalog();
    bind(conflicts_);
    throw;
  }
  if (write_.returning) evaluate_returning();
  if (!shown_columns(write_)) request_.record().figures().rows = *count_;
  return *count_;
}

std::uint64_t WriteRun::write_rows() {
  if (whole_.query) {
    const ScopedTimer timer(request_.record().figures().executing);
    return SourceWriter(write_, {}, request_, written_sink()).run_whole(*whole_.query);
  }
  if (write_.kind != Kind::Insert) return change();
  return write_.conflict && !write_.conflict->at_source ? resolve_conflicts() : insert();
}

std::uint64_t WriteRun::copy(RowStream& input) {
  if (!write_.takes_input_as_is || write_.returning) {
    input_ = empty_table(write_.input, request_);
    input_->append_all(input);
    return run();
  }
  const std::unique_ptr<TableWriter> writer = make_writer();
  const std::uint64_t count = writer->insert(input);
  writer->finish();
  return request_.record().figures().rows = count;
}

// Rows that come from the target's own source are all read first, so that the statement does not see what it writes.
std::uint64_t WriteRun::insert() {
  const std::unique_ptr<TableWriter> writer = make_writer();
  start_query({.timed = timed_});
  const bool reads_own_source = write_.table->source && reads_source(query_->plan(), *write_.table->source);
  AllowedRows rows(write_, *query_);
  std::uint64_t count = 0;
  if (reads_own_source || (write_.conflict && write_.conflict->updates)) {
    Sorted sorted(request_);
    sort_rows(rows, sorted);
    count = writer->insert(sorted.added);
  } else {
    count = writer->insert(rows);
  }
  writer->finish();
  return count;
}

void WriteRun::sort_rows(RowStream& rows, Sorted& sorted) const {
  if (write_.kind != Kind::Insert) return sorted.existing.add_all(rows);
  // Only the source knows whether its condition lets a row be affected.
  const bool leaves_all = !write_.conflict || (write_.conflict->at_source &&
                                               (!write_.conflict->updates || write_.conflict->at_source->condition));
  if (leaves_all) return sorted.added.add_all(rows);
  const BoundConflict& conflict = *write_.conflict;
  const bool has_looked = !conflict.at_source;
  SeenKeys seen(conflict.keys, request_.gateway().memory());
  while (const std::optional<Batch> batch = rows.next()) {
    seen.look_at(*batch);
    std::vector<RowIndex> added;
    std::vector<RowIndex> existing;
    for (RowIndex row = 0; row < batch->rows; ++row) {
      const bool found = has_looked && is_true(batch->columns[conflict.found], row);
      const bool is_repeated = seen.has(row);
      if (found || is_repeated) check_not_null(write_, *batch, row);
      if (is_repeated) {
        if (conflict.updates) throw affects_row_twice();
        continue;
      }
      if (found && !is_true(batch->columns[conflict.wanted], row)) continue;
      (found ? existing : added).push_back(row);
      seen.add(row);
    }
    sorted.added.add(batch->gather(added));
    sorted.existing.add(batch->gather(existing));
  }
}

// Nothing is written until the rows are locked and still as they were read.
std::unique_ptr<WriteRun::Sorted> WriteRun::read_and_lock(TableWriter& writer) {
  if (write_.kind != Kind::Insert || !write_.updated.empty()) writer.prepare_change();
  for (int round = 1;; ++round) {
    start_query({.timed = timed_});
    auto sorted = std::make_unique<Sorted>(request_);
    AllowedRows rows(write_, *query_);
    sort_rows(rows, *sorted);
    if (sorted->existing.rows() == 0 || writer.lock(sorted->existing)) {
      sorted->existing.rewind();
      return sorted;
    }
    if (round == kMostRounds || request_.digest().holds_snapshots ||
        write_level(request_.settings()) != Isolation::ReadCommitted)
      throw SqlError(SqlState::SerializationFailure, "could not serialize access due to concurrent update");
  }
}

std::uint64_t WriteRun::change() {
  const std::unique_ptr<TableWriter> writer = make_writer();
  const std::unique_ptr<Sorted> sorted = read_and_lock(*writer);
  const std::uint64_t count =
      write_.kind == Kind::Update ? writer->update(sorted->existing) : writer->remove(sorted->existing);
  writer->finish();
  return count;
}

// Another transaction may add a key between the search and the INSERT. The statement is then undone and starts over,
// for as long as fewer of its rows are new each time.
std::uint64_t WriteRun::resolve_conflicts() {
  SourceTransaction& sources = request_.session().transaction().sources();
  const std::size_t savepoint = sources.add_savepoint();
  std::optional<SqlError> failure;
  for (std::size_t new_rows = SIZE_MAX;;) {
    std::unique_ptr<TableWriter> writer = make_writer();
    const std::unique_ptr<Sorted> sorted = read_and_lock(*writer);
    if (failure && sorted->added.rows() >= new_rows) throw SqlError(*failure);
    new_rows = sorted->added.rows();
    std::uint64_t count = sorted->existing.rows() > 0 ? writer->update(sorted->existing) : 0;
    try {
      count += writer->insert(sorted->added);
    } catch (const SqlError& error) {
      if (error.state() != SqlState::UniqueViolation) throw;
      failure = error;
      writer.reset();
      written_.reset();
      sources.roll_back_to(savepoint);
      continue;
    }
    writer->finish();
    sources.release(savepoint);
    return count;
  }
}

void WriteRun::evaluate_returning() {
  returned_ = std::make_unique<StoredRows>(request_);
  if (!written_ || !write_.returning) return;
  const BoundReturning& returning = *write_.returning;
  const auto bind_query = [&] {
    request_.lend_table(*written_);
    return QueryRun::Bound{std::make_shared<const CachedQuery>(returning.query), portal_.parameters};
  };
  for (QueryRun query(portal_.request, bind_query, {.for_client = false}); std::optional<Batch> batch = query.next();) {
    if (batch->columns.size() > returning.shown) require_all_true(batch->columns.back(), batch->rows, *write_.table);
    batch->columns.resize(returning.shown);
    if (returning.for_client) returned_->add(*batch);
  }
}

Outcome WriteRun::outcome() {
  Outcome result{
      fmt::format("{} {}{}", command_of(write_.kind), write_.kind == Kind::Insert ? "0 " : "", count_.value_or(0)),
      shown_columns(write_)};
  if (result.columns) result.rows = std::move(returned_);
  return result;
}

const QueryRun* WriteRun::query() {
  if (!whole_.query && !query_) start_query({.plan_only = true});
  return query_ ? &*query_ : nullptr;
}

Outcome run(const WriteStatement& statement, Portal& portal) {
  WriteRun write(portal, statement);
  write.run();
  return write.outcome();
}

ResultColumns columns_of(const WriteStatement& statement, std::span<const Type> parameter_types, Request& request) {
  return shown_columns(bind_with_fresh_names(request, [&] {
    BindContext context = request.bind_context();
    context.parameter_types = parameter_types;
    return bind_write(statement, context);
  }));
}

}  // namespace sluice
