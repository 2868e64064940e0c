#include "gateway/writes/source_tables.h"

#include <algorithm>
#include <utility>

#include "catalog/view.h"
#include "gateway/session/session.h"
#include "gateway/statements/inner_query.h"
#include "gateway/statements/relation_errors.h"
#include "gateway/statements/transaction_rules.h"
#include "gateway/writes/source_writer.h"
#include "gateway/writes/write_run.h"
#include "pushdown/writes/table_definitions.h"
#include "pushdown/writes/write_text.h"

namespace sluice {
namespace {

// Until search_path is set, every schema is searched, and none is the one to create in.
const Schema& schema_to_create_in(const TableName& table, Request& request) {
  const SessionCatalog& names = *request.scope().catalog;
  std::string name = table.schema;
  if (name.empty() && !names.scope().search_path) name = "public";
  if (name.empty() && !names.schemas_in_path(false).empty()) name = names.schemas_in_path(false).front();
  const Schema* schema = names.has_schema(name) ? request.whole_catalog().find_schema(name) : nullptr;
  if (schema == nullptr && table.schema.empty()) {
    throw SqlError(SqlState::InvalidSchemaName, "no schema has been selected to create in")
        .with_hint("Name a source's schema, or use CREATE TEMPORARY TABLE.")
        .at(table.offset);
  }
  if (schema == nullptr && !names.has_schema(name))
    throw SqlError(SqlState::InvalidSchemaName, "schema {} does not exist", quoted(name)).at(table.offset);
  if (schema == nullptr || !request.user().may_create_in(name))
    throw SqlError(SqlState::InsufficientPrivilege, "permission denied for schema {}", name).at(table.offset);
  if (!schema->source)
    throw unsupported("CREATE TABLE without TEMPORARY in a schema that is not a source's").at(table.offset);
  if (!schema->load_error.empty()) throw SqlError(SqlState::SourceUnreachable, "{}", schema->load_error);
  return *schema;
}

// Empty for the source's default schema.
std::string name_at_source(const Schema& schema) {
  for (const auto& [own_name, shown_name] : schema.source->config->schemas) {
    if (shown_name == schema.name) return own_name;
  }
  return schema.name.substr(std::min(schema.source->name.size() + 1, schema.name.size()));
}

// MySQL commits before and after such a statement, and does so in its session's mode.
class DefinitionAtSource {
 public:
  DefinitionAtSource(const std::shared_ptr<const Source>& source, std::string_view command, Portal& portal)
      : sources_(portal.request->session().transaction().sources()),
        commits_(is_mysql_family(write_dialect(*source))),
        access_(begin(source, command, portal)) {
    if (commits_) access_.take_for_definitions();
  }

  bool commits() const { return commits_; }
  WriteAccess& access() { return access_; }

  // The statements after which the tables are made or gone.
  void finish(const std::vector<SourceQuery>& statements, std::span<const TablePtr> tables) {
    try {
      for (const SourceQuery& statement : statements) access_.run(statement);
    } catch (const SqlError& error) {
      if (!commits_ || error.state() != SqlState::ConnectionFailure) throw;
      throw unknown_outcome(tables.front()->source->name, error);
    }
    for (const TablePtr& table : tables) sources_.note_definition(table->schema, table->name);
    if (commits_) sources_.note_committed();
  }

 private:
  WriteAccess begin(const std::shared_ptr<const Source>& source, std::string_view command, Portal& portal) const {
    if (commits_ && (shares_transaction(portal) || sources_.has_written())) {
      throw SqlError(SqlState::ActiveTransaction, "{} at source {} cannot run inside a transaction block", command,
                     quoted(source->name))
          .with_detail("The source would commit the transaction.");
    }
    return begin_write(source, *portal.request);
  }

  SourceTransaction& sources_;
  bool commits_;
  WriteAccess access_;
};

std::uint64_t fill(const TablePtr& table, const BoundQuery& rows, Portal& portal) {
  BoundWrite write;
  write.table = table;
  write.rows = rows;
  for (std::size_t place = 0; place < table->columns.size(); ++place)
    write.inserted.push_back({static_cast<int>(place), place});
  return WriteRun(portal, [&](const BindContext& /*context*/, ConflictsResolved /*conflicts*/) { return write; }).run();
}

template <class Visit>
void for_each_table(Request& request, Visit visit) {
  for (const auto& schema : request.whole_catalog().schemas()) {
    for (const auto& entry : schema->tables) visit(*entry.second);
  }
}

// A table that has a foreign key to one of `tables`, and is not among them.
const Table* referencing_table(std::span<const TablePtr> tables, Request& request) {
  const auto is_among = [&](const Table* other) {
    return other != nullptr && std::any_of(tables.begin(), tables.end(), [&](const TablePtr& table) {
             return other->source && table->source->name == other->source->name &&
                    table->source_schema == other->source_schema && table->name == other->name;
           });
  };
  const Table* found = nullptr;
  for_each_table(request, [&](const Table& other) {
    for (const ForeignKey& key : other.foreign_keys) {
      if (is_among(request.whole_catalog().find_table(key.target_table).get()) && !is_among(&other)) found = &other;
    }
  });
  return found;
}

// Where TRUNCATE is a DELETE, a table must be emptied before those that it refers to.
std::vector<TablePtr> referring_first(std::span<const TablePtr> tables) {
  std::vector<TablePtr> left(tables.begin(), tables.end());
  const auto is_referred_to = [&](const TablePtr& table) {
    const auto points_at_it = [&](const ForeignKey& key) { return key.target_table == table->oid; };
    return std::any_of(left.begin(), left.end(), [&](const TablePtr& other) {
      return other != table && std::any_of(other->foreign_keys.begin(), other->foreign_keys.end(), points_at_it);
    });
  };
  std::vector<TablePtr> ordered;
  while (!left.empty()) {
    auto next = std::find_if_not(left.begin(), left.end(), is_referred_to);
    if (next == left.end()) next = left.begin();  // they refer to each other
    ordered.push_back(*next);
    left.erase(next);
  }
  return ordered;
}

void check_one_source(std::span<const TablePtr> tables, std::string_view command, Request& request) {
  for (const TablePtr& table : tables) {
    if (table->kind != TableKind::Table && table->kind != TableKind::Partitioned && table->kind != TableKind::Parent)
      throw SqlError(SqlState::WrongObjectType, "{} is not a table", quoted(table->name));
    check_may_write(*table->source, command, request);
    if (table->source->name != tables.front()->source->name)
      throw unsupported(fmt::format("one {} for tables of two sources", command));
    require_write_right(Right::Truncate, *table, *request.scope().catalog);
  }
}

void check_no_view_depends(const Table& table, bool cascade, Request& request) {
  for_each_table(request, [&](const Table& other) {
    if (!other.view) return;
    const std::vector<RelationName>& read = other.view->dependencies;
    if (std::find(read.begin(), read.end(), RelationName{table.schema, table.name}) == read.end()) return;
    if (cascade)
      throw unsupported("DROP TABLE CASCADE of a table that the gateway's views read")
          .with_hint("Drop the views first.");
    throw SqlError(SqlState::DependentObjectsStillExist, "cannot drop table {} because other objects depend on it",
                   table.name)
        .with_hint("Drop the views that read it first.");
  });
}

}  // namespace

Outcome create_source_table(const CreateTableStatement& statement, Portal& portal) {
  Request& request = *portal.request;
  if (statement.on_commit != CreateTableStatement::OnCommit::PreserveRows)
    throw SqlError(SqlState::InvalidTableDefinition, "ON COMMIT can only be used on temporary tables");
  request.reread_catalog();
  BoundTableDefinition bound = bind_create_table(statement, bind_context_of(portal));
  const Schema& schema = schema_to_create_in(statement.table, request);
  check_may_write(*schema.source, "CREATE TABLE", request);
  const std::string& name = statement.table.name;
  if (schema.tables.contains(name)) {
    skip_existing_relation(name, statement.if_not_exists, request.session());
    return {bound.from_query ? "CREATE TABLE AS" : "CREATE TABLE"};
  }
  const auto table = std::make_shared<Table>();
  table->schema = schema.name;
  table->name = name;
  table->source = schema.source;
  table->source_schema = name_at_source(schema);
  table->columns = std::move(bound.columns);
  table->indexes = std::move(bound.indexes);
  choose_native_types(*table);
  std::vector<Expr> defaults;
  for (const TableColumn& column : table->columns)
    defaults.push_back(column.default_expression.empty() ? nullptr : bind_default(column, request.bind_context()));
  const std::string elements = table_elements(*table, defaults, request.evaluation());

  const TablePtr made = table;
  DefinitionAtSource definition(table->source, "CREATE TABLE", portal);
  if (!bound.rows) {
    definition.finish({create_statement(*table, elements)}, {&made, 1});
    return {bound.from_query ? "CREATE TABLE AS" : "CREATE TABLE"};
  }
  const TablePtr filled = definition.commits() ? std::make_shared<const Table>(staging_table(*table)) : made;
  definition.access().run((definition.commits() ? create_staging_statement : create_statement)(*filled, elements));
  const std::uint64_t rows = fill(filled, *bound.rows, portal);
  std::vector<SourceQuery> last;
  if (definition.commits()) last.push_back(create_from_staging_statement(*table, *filled, elements));
  definition.finish(last, {&made, 1});
  return {fmt::format("SELECT {}", rows)};
}

void drop_source_tables(std::span<const TablePtr> tables, bool cascade, Portal& portal) {
  if (tables.empty()) return;
  Request& request = *portal.request;
  check_one_source(tables, "DROP TABLE", request);
  const std::shared_ptr<const Source>& source = tables.front()->source;
  for (const TablePtr& table : tables) {
    // The source's cascade knows nothing of the gateway's grants.
    if (!request.user().may_create_in(table->schema) || (cascade && !request.user().admin))
      throw SqlError(SqlState::InsufficientPrivilege, "must be owner of table {}", table->name);
    check_no_view_depends(*table, cascade, request);
  }
  if (write_dialect(*source) != WriteDialect::Postgres && referencing_table(tables, request) != nullptr) {
    if (cascade) throw unsupported("DROP TABLE CASCADE of a table that foreign keys refer to, at this source,");
    throw SqlError(SqlState::DependentObjectsStillExist, "cannot drop table {} because other objects depend on it",
                   tables.front()->name);
  }
  DefinitionAtSource(source, "DROP TABLE", portal).finish(drop_statements(tables, cascade), tables);
}

void truncate_source_tables(std::span<const TablePtr> tables, const TruncateStatement& statement, Request& request) {
  if (tables.empty()) return;
  check_one_source(tables, "TRUNCATE", request);
  for (const TablePtr& table : tables) check_may_write(*table, "TRUNCATE", request);
  if (referencing_table(tables, request) != nullptr) {
    throw SqlError(SqlState::FeatureNotSupported, "cannot truncate a table referenced in a foreign key constraint")
        .with_hint("Name the tables that refer to it as well. CASCADE does not reach them.");
  }
  const std::vector<SourceQuery> statements = truncate_statements(referring_first(tables), statement.restart_identity);
  WriteAccess access = begin_write(tables.front()->source, request);
  for (const SourceQuery& command : statements) access.run(command);
}

}  // namespace sluice
