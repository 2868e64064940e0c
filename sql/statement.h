#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/error.h"
#include "sql/hints.h"

struct PgQuery__Node;  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming): libpg_query's name

namespace sluice {

// A part of a parse tree, which only the binder can read. It keeps the tree alive, and threads may share it.
using Syntax = std::shared_ptr<const PgQuery__Node>;

struct ModelChange;  // sql/model_change.h
struct Statement;
using StatementPtr = std::shared_ptr<const Statement>;

struct TableName {
  std::string database;  // empty when not written, as is `schema`
  std::string schema;
  std::string name;
  int offset = -1;
  bool only = false;
};

// An option of EXPLAIN or COPY, in whichever spelling it was given: `CSV` is `format` with the value "csv".
struct StatementOption {
  std::string name;                  // in lower case
  std::optional<std::string> value;  // nullopt for a bare name or a list; "*" for a star
  std::vector<std::string> list;
  int offset = -1;

  bool as_flag() const;  // a bare name is true; throws unless the value is a Boolean
};

// SELECT, VALUES or TABLE.
struct QueryStatement {
  Syntax syntax;
  WrittenHints hints = nullptr;
};

struct ExplainStatement {
  StatementPtr statement;
  std::vector<StatementOption> options;
};

// SET and RESET. The special spellings come under their setting's name: SET TIME ZONE is `timezone` (an interval as
// "INTERVAL '...'"), SET SCHEMA is `search_path`, SET NAMES is `client_encoding`, SET SHOWPLAN ON is `showplan`.
struct SetStatement {
  enum class Action : std::uint8_t { Set, SetDefault, SetFromCurrent, Reset, ResetAll };
  Action action = Action::Set;
  std::string name;                 // in lower case
  std::vector<std::string> values;  // unquoted
  bool local = false;
  bool query_default = false;  // CONTROL QUERY DEFAULT or CQD, which leaves prepared statements as they are

  // SET QUERY_BAND = ... FOR ..., whose one value is empty for NONE.
  struct Band {
    bool update = false;
    bool for_transaction = false;
  };
  std::optional<Band> band = std::nullopt;
};

struct ShowStatement {
  std::string name;  // in lower case; "all" for SHOW ALL
};

struct TransactionModes {
  std::optional<std::string> isolation;  // "read committed"
  std::optional<bool> read_only;
  std::optional<bool> deferrable;
};

// SET TRANSACTION, or SET SESSION CHARACTERISTICS AS TRANSACTION.
struct SetTransactionStatement {
  TransactionModes modes;
  bool session_default = false;
};

struct TransactionStatement {
  enum class Action : std::uint8_t { Begin, Start, Commit, Rollback, Savepoint, Release, RollbackTo };
  Action action = Action::Begin;
  TransactionModes modes;
  std::string savepoint;
  bool chain = false;
};

struct PrepareStatement {
  std::string name;
  std::vector<Syntax> parameter_types;  // for bind_type()
  StatementPtr statement;
};

struct ExecuteStatement {
  std::string name;
  std::vector<Syntax> arguments;  // for bind_arguments()
};

struct DeallocateStatement {
  std::string name;  // empty for ALL
};

struct DeclareStatement {
  std::string name;
  QueryStatement query;
  bool binary = false;
  bool scroll = false;
  bool no_scroll = false;
  bool hold = false;
};

struct FetchStatement {
  enum class Direction : std::uint8_t { Forward, Backward, Absolute, Relative };
  static constexpr std::int64_t kAll = INT64_MAX;

  std::string name;
  Direction direction = Direction::Forward;
  std::int64_t count = 1;  // may be negative; LAST is Absolute -1
  bool move = false;
};

struct CloseStatement {
  std::string name;  // empty for ALL
};

// COPY ... TO STDOUT. The query of `COPY table (columns)` reads those columns.
struct CopyToStatement {
  QueryStatement query;
  std::vector<StatementOption> options;
};

// COPY ... FROM STDIN.
struct CopyFromStatement {
  TableName table;
  std::vector<std::string> columns;  // none for all
  std::vector<StatementOption> options;
  Syntax syntax = nullptr;
};

struct DiscardStatement {
  enum class Target : std::uint8_t { All, Plans, Sequences, Temporary };
  Target target = Target::All;
};

struct UnlistenStatement {};

struct AnalyzeStatement {
  std::vector<TableName> tables;  // none for all
};

struct CallStatement {
  std::string schema;
  std::string name;
  std::vector<Syntax> arguments;  // for bind_arguments()
  int offset = -1;
};

// CREATE TABLE, CREATE TABLE AS and SELECT INTO. bind_create_table() gives the columns, keys and rows.
struct CreateTableStatement {
  enum class OnCommit : std::uint8_t { PreserveRows, DeleteRows, Drop };
  TableName table;
  bool temporary = false;  // by the keyword, or by the schema pg_temp
  bool if_not_exists = false;
  OnCommit on_commit = OnCommit::PreserveRows;
  Syntax syntax;
  WrittenHints hints = nullptr;
};

// INSERT, UPDATE and DELETE, for bind_write().
struct WriteStatement {
  enum class Kind : std::uint8_t { Insert, Update, Delete };
  Kind kind = Kind::Insert;
  TableName table;
  Syntax syntax;
  WrittenHints hints = nullptr;
};

struct TruncateStatement {
  std::vector<TableName> tables;
  bool restart_identity = false;
  bool cascade = false;
};

struct CreateIndexStatement {
  std::string name;  // empty when the server is to choose one
  TableName table;
  std::vector<std::string> columns;
  bool unique = false;
  bool if_not_exists = false;
};

struct DropStatement {
  enum class Kind : std::uint8_t { Table, Index };
  Kind kind = Kind::Table;
  std::vector<TableName> names;
  bool if_exists = false;
  bool cascade = false;
};

// A statement that defines a view, schema, server, role, grant, policy, mask or comment.
struct ModelStatement {
  std::string tag;  // "CREATE VIEW"
  std::shared_ptr<const ModelChange> change;
};

// REFRESH MATERIALIZED VIEW.
struct RefreshStatement {
  TableName view;
  bool with_data = true;
};

// Valid SQL that Sluice does not run. The error is thrown when the statement is reached.
struct RefusedStatement {
  SqlError error;
};

using StatementBody =
    std::variant<QueryStatement, ExplainStatement, SetStatement, ShowStatement, SetTransactionStatement,
                 TransactionStatement, PrepareStatement, ExecuteStatement, DeallocateStatement, DeclareStatement,
                 FetchStatement, CloseStatement, CopyToStatement, CopyFromStatement, DiscardStatement,
                 UnlistenStatement, AnalyzeStatement, CallStatement, CreateTableStatement, WriteStatement,
                 TruncateStatement, CreateIndexStatement, DropStatement, ModelStatement, RefreshStatement,
                 RefusedStatement>;

struct Statement {
  StatementBody body;
  // Its bytes in the text that was parsed. Offsets in errors also count from the start of that whole text.
  std::size_t offset = 0;
  std::size_t length = 0;

  template <class Body>
  const Body* as() const {
    return std::get_if<Body>(&body);
  }
};

}  // namespace sluice
