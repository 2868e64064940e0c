// The statements that define tables. A temporary one is changed as a copy, which replaces it only on success.

#include <algorithm>
#include <atomic>

#include "gateway/session/session.h"
#include "gateway/statements/inner_query.h"
#include "gateway/statements/relation_errors.h"
#include "gateway/statements/statements.h"
#include "gateway/statements/transaction_rules.h"
#include "gateway/writes/source_tables.h"
#include "sql/bound_write.h"

namespace sluice {
namespace {

// Between the oids of users and those of sources' objects.
constexpr Oid kFirstTemporaryOid = 500'000;
constexpr Oid kTemporaryOids = 500'000;
constexpr std::size_t kMaxTemporaryTables = 1000;

bool uses_oid(const Table& table, Oid oid) {
  return table.oid == oid || std::any_of(table.indexes.begin(), table.indexes.end(), [&](const Index& index) {
           return index.oid == oid || index.constraint_oid == oid;
         });
}

Oid free_oid(const TemporaryTables& existing) {
  static std::atomic<Oid> counter = 0;
  while (true) {
    const Oid oid = kFirstTemporaryOid + counter++ % kTemporaryOids;
    const auto takes_it = [&](const auto& table) { return uses_oid(*table->definition(), oid); };
    if (std::none_of(existing.tables.begin(), existing.tables.end(), takes_it)) return oid;
  }
}

const TemporaryTable* table_with_index(const TemporaryTables& existing, std::string_view name) {
  for (const auto& table : existing.tables) {
    for (const Index& index : table->definition()->indexes) {
      if (index.name == name) return table.get();
    }
  }
  return nullptr;
}

bool name_is_taken(const TemporaryTables& existing, std::string_view name) {
  const auto has_it = [&](const auto& table) { return table->definition()->name == name; };
  return std::any_of(existing.tables.begin(), existing.tables.end(), has_it) ||
         table_with_index(existing, name) != nullptr;
}

std::string free_name(const TemporaryTables& existing, const std::string& stem) {
  std::string name = stem;
  for (int suffix = 1; name_is_taken(existing, name); ++suffix) name = stem + std::to_string(suffix);
  return name;
}

// False when the statement is to be skipped.
bool claim_name(const std::string& name, bool if_not_exists, Session& session) {
  if (!name_is_taken(session.temporary_tables(), name)) return true;
  skip_existing_relation(name, if_not_exists, session);
  return false;
}

TemporaryTable new_table(const CreateTableStatement& statement, BoundTableDefinition& bound, Request& request) {
  const TemporaryTables& existing = request.session().temporary_tables();
  if (existing.tables.size() >= kMaxTemporaryTables) {
    throw SqlError(SqlState::ProgramLimitExceeded, "a session can have at most {} temporary tables",
                   kMaxTemporaryTables);
  }
  Table table;
  table.oid = free_oid(existing);
  table.schema = kTemporarySchema;
  table.name = statement.table.name;
  table.kind = TableKind::Temporary;
  table.columns = std::move(bound.columns);
  table.indexes = std::move(bound.indexes);
  for (Index& index : table.indexes) {
    index.name = free_name(existing, index.name);
    index.oid = free_oid(existing);
    index.constraint_oid = free_oid(existing);
  }
  return {std::make_shared<const Table>(std::move(table)), statement.on_commit, request.gateway().memory(),
          request.digest().max_disk};
}

void report_missing(std::string_view kind, SqlState state, const std::string& name, bool if_exists, Session& session) {
  if (!if_exists) throw SqlError(state, "{} {} does not exist", kind, quoted(name));
  session.notify(Severity::Notice, {SqlState::Success, "{} {} does not exist, skipping", kind, quoted(name)});
}

void drop_tables(const DropStatement& statement, Portal& portal) {
  Request& request = *portal.request;
  Session& session = request.session();
  std::vector<TablePtr> at_source;
  for (const TableName& name : statement.names) {
    if (!request.scope().catalog->find_table(name.schema, name.name)) request.reread_catalog();
    const TablePtr table = request.scope().catalog->find_table(name.schema, name.name);
    if (!table) {
      report_missing("table", SqlState::UndefinedTable, name.name, statement.if_exists, session);
    } else if (table->view) {
      throw SqlError(SqlState::WrongObjectType, "{} is not a table", quoted(table->name));
    } else if (!resolve_written_table(name, *request.scope().catalog)->source) {
      session.set_temporary_tables(session.temporary_tables().without(table->oid));
    } else if (std::find(at_source.begin(), at_source.end(), table) == at_source.end()) {
      at_source.push_back(table);
    }
  }
  drop_source_tables(at_source, statement.cascade, portal);
}

void drop_index(const TableName& name, bool if_exists, Session& session) {
  if (!name.schema.empty() && name.schema != kTemporarySchema)
    throw unsupported("DROP INDEX outside the temporary schema");
  const TemporaryTable* owner = table_with_index(session.temporary_tables(), name.name);
  if (owner == nullptr) return report_missing("index", SqlState::UndefinedObject, name.name, if_exists, session);
  TemporaryTable table = *owner;
  table.drop_index(name.name);
  session.store_table(std::move(table));
}

}  // namespace

Outcome run(const CreateTableStatement& statement, Portal& portal) {
  Request& request = *portal.request;
  check_not_read_only("CREATE TABLE", request);
  if (!statement.temporary) return create_source_table(statement, portal);
  const auto bind = [&] { return bind_create_table(statement, bind_context_of(portal)); };
  BoundTableDefinition bound = bind_with_fresh_names(request, bind);
  const bool from_query = bound.rows.has_value();
  for (const TableColumn& column : bound.columns) bind_default(column, request.bind_context());
  if (!claim_name(statement.table.name, statement.if_not_exists, request.session()))
    return {bound.from_query ? "CREATE TABLE AS" : "CREATE TABLE"};

  // The columns are those of the last binding, should a source change under the first.
  const auto bind_rows = [&](const BindContext& /*context*/) {
    if (!bound.rows) bound = bind();
    return std::exchange(bound.rows, std::nullopt).value_or(BoundQuery());
  };
  std::optional<QueryRun> query;
  if (from_query) query.emplace(portal.request, binder_of(bind_rows, portal), QueryRun::Options{.for_client = false});
  TemporaryTable table = new_table(statement, bound, request);
  if (query) table.append_all(*query);
  const std::size_t rows = request.record().figures().rows = table.rows();
  request.session().store_table(std::move(table));
  if (from_query) return {fmt::format("SELECT {}", rows)};
  return {bound.from_query ? "CREATE TABLE AS" : "CREATE TABLE"};
}

Outcome run(const TruncateStatement& statement, Portal& portal) {
  Request& request = *portal.request;
  check_not_read_only("TRUNCATE TABLE", request);
  Session& session = request.session();
  std::vector<TablePtr> at_source;
  for (const TableName& name : statement.tables) {
    const TablePtr table =
        bind_with_fresh_names(request, [&] { return resolve_written_table(name, *request.scope().catalog); });
    if (table->source) {
      at_source.push_back(name.only ? without_children(table) : table);
    } else {
      session.store_table(session.temporary_tables().find(table->oid)->emptied(statement.restart_identity));
    }
  }
  truncate_source_tables(at_source, statement, request);
  return {"TRUNCATE TABLE"};
}

Outcome run(const CreateIndexStatement& statement, Portal& portal) {
  Request& request = *portal.request;
  Session& session = request.session();
  check_not_read_only("CREATE INDEX", request);
  if (const TablePtr named = resolve_table(statement.table, *request.scope().catalog);
      named->view && named->kind == TableKind::MaterializedView) {
    throw unsupported("an index on a materialized view")
        .with_hint(
            "Its scans skip by the ranges of values, so give its query an ORDER BY. REFRESH needs no unique index.");
  }
  const TablePtr target = resolve_written_table(statement.table, *request.scope().catalog);
  if (target->source) throw unsupported("CREATE INDEX on a source's table").with_hint("Create it at the source.");
  TemporaryTable table = *session.temporary_tables().find(target->oid);
  std::string stem = table.definition()->name;
  for (const std::string& column : statement.columns) stem += "_" + column;
  Index index;
  index.name = statement.name.empty() ? free_name(session.temporary_tables(), stem + "_idx") : statement.name;
  index.oid = free_oid(session.temporary_tables());
  for (const std::string& column : statement.columns)
    index.columns.push_back(position_of_column(*table.definition(), column));
  index.unique = statement.unique;
  if (claim_name(index.name, statement.if_not_exists, session)) {
    table.add_index(std::move(index));
    session.store_table(std::move(table));
  }
  return {"CREATE INDEX"};
}

Outcome run(const DropStatement& statement, Portal& portal) {
  Request& request = *portal.request;
  const bool tables = statement.kind == DropStatement::Kind::Table;
  const std::string tag = tables ? "DROP TABLE" : "DROP INDEX";
  check_not_read_only(tag, request);
  if (tables) {
    drop_tables(statement, portal);
  } else {
    for (const TableName& name : statement.names) drop_index(name, statement.if_exists, request.session());
  }
  return {tag};
}

}  // namespace sluice
