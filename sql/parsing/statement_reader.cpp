#include "sql/parsing/statement_reader.h"

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "core/text/ascii.h"
#include "sql/parsing/lexer.h"
#include "sql/parsing/model_reader.h"
#include "sql/parsing/tree.h"

namespace sluice {
namespace {

using pg::Node;
using pg::Nodes;

// PostgreSQL's bits for the options of DECLARE.
constexpr int kCursorBinary = 0x01;
constexpr int kCursorScroll = 0x02;
constexpr int kCursorNoScroll = 0x04;
constexpr int kCursorHold = 0x20;

// Only for the message that refuses it: "CREATE VIEW", "GRANT".
std::string statement_name(std::string_view text) {
  constexpr std::string_view kFollowed[] = {"CREATE",  "ALTER",     "DROP",        "OR",    "REPLACE",
                                            "TEMP",    "TEMPORARY", "SET",         "START", "REFRESH",
                                            "FOREIGN", "DEFAULT",   "MATERIALIZED"};
  std::string name;
  Lexer lexer(text);
  for (Token token = lexer.next_code(); token.kind == TokenKind::Word; token = lexer.next_code()) {
    const std::string word = ascii_upper(token.text);
    name += name.empty() ? word : ' ' + word;
    if (std::ranges::find(kFollowed, word) == std::end(kFollowed)) break;
  }
  return name;
}

TransactionModes read_modes(Nodes options) {
  TransactionModes modes;
  for (const Node* option : options) {
    const std::string_view name = option->def_elem->defname;
    const std::string value = pg::constant_text(*option->def_elem->arg->a_const);
    if (name == "transaction_isolation") modes.isolation = value;
    if (name == "transaction_read_only") modes.read_only = value != "0";
    if (name == "transaction_deferrable") modes.deferrable = value != "0";
  }
  return modes;
}

// SET TIME ZONE INTERVAL '2' HOUR is the only value that is not a bare constant.
std::string setting_value(const Node& value) {
  if (value.node_case == PG_QUERY__NODE__NODE_A_CONST) return pg::constant_text(*value.a_const);
  if (value.node_case != PG_QUERY__NODE__NODE_TYPE_CAST) {
    throw SqlError(SqlState::SyntaxError, "SET takes only constants");
  }
  std::string interval = pg::constant_text(*value.type_cast->arg->a_const);
  const bool has_fields = value.type_cast->type_name->n_typmods == 1;
  if (has_fields && interval.find_first_not_of("+-0123456789 ") == std::string::npos) interval += ":00";
  return "INTERVAL '" + interval + "'";
}

StatementBody read_set(const PgQuery__VariableSetStmt& set) {
  using Action = SetStatement::Action;
  SetStatement statement{Action::Set, ascii_lower(set.name), {}, set.is_local != 0};
  switch (set.kind) {
    case PG_QUERY__VARIABLE_SET_KIND__VAR_SET_MULTI:
      if (statement.name == "transaction snapshot") throw unsupported("SET TRANSACTION SNAPSHOT");
      return SetTransactionStatement{read_modes({set.args, set.n_args}), statement.name != "transaction"};
    case PG_QUERY__VARIABLE_SET_KIND__VAR_SET_DEFAULT: statement.action = Action::SetDefault; break;
    case PG_QUERY__VARIABLE_SET_KIND__VAR_SET_CURRENT: statement.action = Action::SetFromCurrent; break;
    case PG_QUERY__VARIABLE_SET_KIND__VAR_RESET: statement.action = Action::Reset; break;
    case PG_QUERY__VARIABLE_SET_KIND__VAR_RESET_ALL: statement.action = Action::ResetAll; break;
    default: break;
  }
  for (const Node* value : Nodes(set.args, set.n_args)) statement.values.push_back(setting_value(*value));
  return statement;
}

ModelStatement read_role_default(const PgQuery__AlterRoleSetStmt& node) {
  if (pg::given(node.database)) throw unsupported("ALTER ROLE ... IN DATABASE");
  StatementBody set = read_set(*node.setstmt);
  auto* setting = std::get_if<SetStatement>(&set);
  if (setting == nullptr) throw unsupported("ALTER ROLE ... SET with modes of a transaction");
  std::string role = node.role != nullptr ? role_named(*node.role) : std::string(kPublic);
  return model_statement("ALTER ROLE", SetRoleDefault{std::move(role), std::move(*setting)});
}

TransactionStatement::Action transaction_action(PgQuery__TransactionStmtKind kind) {
  using Action = TransactionStatement::Action;
  switch (kind) {
    case PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_BEGIN: return Action::Begin;
    case PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_START: return Action::Start;
    case PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_COMMIT: return Action::Commit;
    case PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_ROLLBACK: return Action::Rollback;
    case PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_SAVEPOINT: return Action::Savepoint;
    case PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_RELEASE: return Action::Release;
    case PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_ROLLBACK_TO: return Action::RollbackTo;
    default: throw unsupported("two-phase commit");
  }
}

TransactionStatement read_transaction(const PgQuery__TransactionStmt& transaction) {
  return {transaction_action(transaction.kind), read_modes({transaction.options, transaction.n_options}),
          transaction.savepoint_name, transaction.chain != 0};
}

FetchStatement read_fetch(const PgQuery__FetchStmt& fetch) {
  const auto direction =
      static_cast<FetchStatement::Direction>(fetch.direction - PG_QUERY__FETCH_DIRECTION__FETCH_FORWARD);
  return {fetch.portalname, direction, fetch.how_many, fetch.ismove != 0};
}

DiscardStatement read_discard(const PgQuery__DiscardStmt& discard) {
  return {static_cast<DiscardStatement::Target>(discard.target - PG_QUERY__DISCARD_MODE__DISCARD_ALL)};
}

AnalyzeStatement read_analyze(const PgQuery__VacuumStmt& vacuum) {
  if (vacuum.is_vacuumcmd != 0) throw unsupported("VACUUM");
  AnalyzeStatement statement;
  for (const Node* table : Nodes(vacuum.rels, vacuum.n_rels)) {
    statement.tables.push_back(pg::table_name(*table->vacuum_relation->relation));
  }
  return statement;
}

TruncateStatement read_truncate(const PgQuery__TruncateStmt& truncate) {
  TruncateStatement statement{
      {}, truncate.restart_seqs != 0, truncate.behavior == PG_QUERY__DROP_BEHAVIOR__DROP_CASCADE};
  for (const Node* table : Nodes(truncate.relations, truncate.n_relations)) {
    statement.tables.push_back(pg::table_name(*table->range_var));
  }
  return statement;
}

CreateIndexStatement read_index(const PgQuery__IndexStmt& index) {
  if (index.where_clause != nullptr) throw unsupported("a partial index");
  if (index.nulls_not_distinct != 0) throw unsupported("NULLS NOT DISTINCT");
  CreateIndexStatement statement{
      index.idxname, pg::table_name(*index.relation), {}, index.unique != 0, index.if_not_exists != 0};
  for (const Node* element : Nodes(index.index_params, index.n_index_params)) {
    if (element->index_elem->expr != nullptr) throw unsupported("an index on an expression");
    statement.columns.emplace_back(element->index_elem->name);
  }
  return statement;
}

class StatementReader {
 public:
  StatementReader(const Syntax& root, std::string_view text, std::size_t offset, const WrittenHints& hints)
      : root_(root), text_(text), offset_(offset), hints_(hints) {}

  Statement read(const Node& node) const {
    try {
      return {read_body(node), offset_, text_.size()};
    } catch (const SqlError& error) {
      return {RefusedStatement{error}, offset_, text_.size()};
    }
  }

 private:
  Syntax syntax(const Node& node) const { return {root_, &node}; }
  StatementPtr inner(const Node& node) const { return std::make_shared<const Statement>(read(node)); }

  std::vector<Syntax> syntax_list(Nodes nodes) const {
    std::vector<Syntax> list;
    for (const Node* node : nodes) list.push_back(syntax(*node));
    return list;
  }

  StatementBody read_body(const Node& node) const {
    switch (node.node_case) {
      case PG_QUERY__NODE__NODE_SELECT_STMT:
        if (const auto* into = pg::into_clause(*node.select_stmt)) return create(node, *into->rel, into->on_commit, 0);
        return QueryStatement{syntax(node), hints_};
      case PG_QUERY__NODE__NODE_EXPLAIN_STMT:
        return ExplainStatement{inner(*node.explain_stmt->query),
                                read_options({node.explain_stmt->options, node.explain_stmt->n_options})};
      case PG_QUERY__NODE__NODE_VARIABLE_SET_STMT: return read_set(*node.variable_set_stmt);
      case PG_QUERY__NODE__NODE_VARIABLE_SHOW_STMT: return ShowStatement{ascii_lower(node.variable_show_stmt->name)};
      case PG_QUERY__NODE__NODE_TRANSACTION_STMT: return read_transaction(*node.transaction_stmt);
      case PG_QUERY__NODE__NODE_PREPARE_STMT:
        return PrepareStatement{node.prepare_stmt->name,
                                syntax_list({node.prepare_stmt->argtypes, node.prepare_stmt->n_argtypes}),
                                inner(*node.prepare_stmt->query)};
      case PG_QUERY__NODE__NODE_EXECUTE_STMT:
        return ExecuteStatement{node.execute_stmt->name,
                                syntax_list({node.execute_stmt->params, node.execute_stmt->n_params})};
      case PG_QUERY__NODE__NODE_DEALLOCATE_STMT: return DeallocateStatement{node.deallocate_stmt->name};
      case PG_QUERY__NODE__NODE_DECLARE_CURSOR_STMT: return read_declare(*node.declare_cursor_stmt);
      case PG_QUERY__NODE__NODE_FETCH_STMT: return read_fetch(*node.fetch_stmt);
      case PG_QUERY__NODE__NODE_CLOSE_PORTAL_STMT: return CloseStatement{node.close_portal_stmt->portalname};
      case PG_QUERY__NODE__NODE_COPY_STMT: return read_copy(node);
      case PG_QUERY__NODE__NODE_DISCARD_STMT: return read_discard(*node.discard_stmt);
      case PG_QUERY__NODE__NODE_UNLISTEN_STMT: return UnlistenStatement{};
      case PG_QUERY__NODE__NODE_VACUUM_STMT: return read_analyze(*node.vacuum_stmt);
      case PG_QUERY__NODE__NODE_CALL_STMT: return read_call(*node.call_stmt->funccall);
      default: return read_change(node);
    }
  }

  StatementBody read_change(const Node& node) const {
    using Kind = WriteStatement::Kind;
    if (std::optional<ModelStatement> statement = read_model_statement(node, {text_, offset_})) return *statement;
    switch (node.node_case) {
      case PG_QUERY__NODE__NODE_CREATE_STMT:
        return create(node, *node.create_stmt->relation, node.create_stmt->oncommit, node.create_stmt->if_not_exists);
      case PG_QUERY__NODE__NODE_CREATE_TABLE_AS_STMT: {
        const PgQuery__CreateTableAsStmt& as = *node.create_table_as_stmt;
        return create(node, *as.into->rel, as.into->on_commit, as.if_not_exists);
      }
      case PG_QUERY__NODE__NODE_INSERT_STMT:
        return WriteStatement{Kind::Insert, pg::table_name(*node.insert_stmt->relation), syntax(node), hints_};
      case PG_QUERY__NODE__NODE_UPDATE_STMT:
        return WriteStatement{Kind::Update, pg::table_name(*node.update_stmt->relation), syntax(node), hints_};
      case PG_QUERY__NODE__NODE_DELETE_STMT:
        return WriteStatement{Kind::Delete, pg::table_name(*node.delete_stmt->relation), syntax(node), hints_};
      case PG_QUERY__NODE__NODE_TRUNCATE_STMT: return read_truncate(*node.truncate_stmt);
      case PG_QUERY__NODE__NODE_INDEX_STMT: return read_index(*node.index_stmt);
      case PG_QUERY__NODE__NODE_DROP_STMT: return read_drop(*node.drop_stmt);
      case PG_QUERY__NODE__NODE_REFRESH_MAT_VIEW_STMT:
        return RefreshStatement{pg::table_name(*node.refresh_mat_view_stmt->relation),
                                node.refresh_mat_view_stmt->skip_data == 0};
      case PG_QUERY__NODE__NODE_MERGE_STMT: throw unsupported("MERGE");
      case PG_QUERY__NODE__NODE_ALTER_ROLE_SET_STMT: return read_role_default(*node.alter_role_set_stmt);
      default: break;
    }
    throw unsupported(statement_name(text_));
  }

  DeclareStatement read_declare(const PgQuery__DeclareCursorStmt& declare) const {
    const auto has = [&](int option) { return (declare.options & option) != 0; };
    if (has(kCursorScroll) && has(kCursorNoScroll)) {
      throw SqlError(SqlState::InvalidCursorDefinition, "cannot specify both SCROLL and NO SCROLL");
    }
    return {declare.portalname,   {syntax(*declare.query), hints_},
            has(kCursorBinary),   has(kCursorScroll),
            has(kCursorNoScroll), has(kCursorHold)};
  }

  StatementBody read_copy(const Node& node) const {
    const PgQuery__CopyStmt& copy = *node.copy_stmt;
    if (pg::given(copy.filename))
      throw unsupported("COPY with a file or program of the server")
          .with_hint("Use psql's \\copy, or COPY with STDIN or STDOUT.");
    std::vector<StatementOption> options = read_options({copy.options, copy.n_options});
    if (copy.is_from != 0) {
      return CopyFromStatement{pg::table_name(*copy.relation), pg::names_of({copy.attlist, copy.n_attlist}), options,
                               syntax(node)};
    }
    return CopyToStatement{{syntax(copy.query != nullptr ? *copy.query : node), hints_}, options};
  }

  CallStatement read_call(const PgQuery__FuncCall& call) const {
    const TableName name = qualified_name(pg::names_of({call.funcname, call.n_funcname}));
    return {name.schema, name.name, syntax_list({call.args, call.n_args}), call.location};
  }

  CreateTableStatement create(const Node& node, const PgQuery__RangeVar& table, PgQuery__OnCommitAction action,
                              protobuf_c_boolean if_not_exists) const {
    using OnCommit = CreateTableStatement::OnCommit;
    OnCommit on_commit = OnCommit::PreserveRows;
    if (action == PG_QUERY__ON_COMMIT_ACTION__ONCOMMIT_DELETE_ROWS) on_commit = OnCommit::DeleteRows;
    if (action == PG_QUERY__ON_COMMIT_ACTION__ONCOMMIT_DROP) on_commit = OnCommit::Drop;
    const bool temporary = *table.relpersistence == 't' || std::string_view(table.schemaname) == "pg_temp";
    return {pg::table_name(table), temporary, if_not_exists != 0, on_commit, syntax(node), hints_};
  }

  DropStatement read_drop(const PgQuery__DropStmt& drop) const {
    const bool index = drop.remove_type == PG_QUERY__OBJECT_TYPE__OBJECT_INDEX;
    if (!index && drop.remove_type != PG_QUERY__OBJECT_TYPE__OBJECT_TABLE) throw unsupported(statement_name(text_));
    DropStatement statement{index ? DropStatement::Kind::Index : DropStatement::Kind::Table,
                            {},
                            drop.missing_ok != 0,
                            drop.behavior == PG_QUERY__DROP_BEHAVIOR__DROP_CASCADE};
    for (const Node* name : Nodes(drop.objects, drop.n_objects)) {
      statement.names.push_back(qualified_name(pg::names_of(pg::items_of(*name))));
    }
    return statement;
  }

  const Syntax& root_;
  std::string_view text_;
  std::size_t offset_;
  const WrittenHints& hints_;
};

}  // namespace

std::vector<StatementOption> read_options(Nodes nodes) {
  std::vector<StatementOption> options;
  for (const Node* node : nodes) {
    StatementOption& option = options.emplace_back();
    option.name = node->def_elem->defname;
    option.offset = node->def_elem->location;
    const Node* value = node->def_elem->arg;
    switch (value == nullptr ? PG_QUERY__NODE__NODE__NOT_SET : value->node_case) {
      case PG_QUERY__NODE__NODE_STRING: option.value = value->string->sval; break;
      case PG_QUERY__NODE__NODE_INTEGER: option.value = std::to_string(value->integer->ival); break;
      case PG_QUERY__NODE__NODE_FLOAT: option.value = value->float_->fval; break;
      case PG_QUERY__NODE__NODE_BOOLEAN: option.value = value->boolean->boolval != 0 ? "true" : "false"; break;
      case PG_QUERY__NODE__NODE_A_STAR: option.value = "*"; break;
      case PG_QUERY__NODE__NODE_LIST: option.list = pg::names_of(pg::items_of(*value)); break;
      default: break;
    }
  }
  return options;
}

bool StatementOption::as_flag() const {
  const std::string text = ascii_lower(value.value_or(list.empty() ? "true" : ""));
  if (text == "true" || text == "on" || text == "1") return true;
  if (text == "false" || text == "off" || text == "0") return false;
  throw SqlError(SqlState::SyntaxError, "{} requires a Boolean value", name);
}

Statement read_statement(const Syntax& root, std::string_view text, std::size_t offset, const WrittenHints& hints) {
  return StatementReader(root, text, offset, hints).read(*root);
}

}  // namespace sluice
