#pragma once

#include <span>
#include <vector>

#include "gateway/session/portal.h"

namespace sluice {

// What Describe tells of a statement, without running it. The columns are null when it returns no rows.
ResultColumns result_columns_of(PreparedStatement& statement, Request& request);
// For a statement that is not a query.
std::vector<Type> parameter_types_of(const Statement& statement, std::span<const Type> declared, Request& request);
// Throws 25P02 for all but the statements that end a failed transaction.
void check_runnable(const PreparedStatement& statement, Session& session);

Outcome run_statement(Portal& portal);

// One for each kind of statement. `portal` is the one that runs it.
Outcome run(const ExplainStatement& statement, Portal& portal);
Outcome run(const SetStatement& statement, Portal& portal);
Outcome run(const ShowStatement& statement, Portal& portal);
Outcome run(const SetTransactionStatement& statement, Portal& portal);
Outcome run(const TransactionStatement& statement, Portal& portal);
Outcome run(const DiscardStatement& statement, Portal& portal);
Outcome run(const PrepareStatement& statement, Portal& portal);
Outcome run(const ExecuteStatement& statement, Portal& portal);
Outcome run(const DeallocateStatement& statement, Portal& portal);
Outcome run(const DeclareStatement& statement, Portal& portal);
Outcome run(const FetchStatement& statement, Portal& portal);
Outcome run(const CloseStatement& statement, Portal& portal);
Outcome run(const CopyToStatement& statement, Portal& portal);
Outcome run(const CopyFromStatement& statement, Portal& portal);
Outcome run(const AnalyzeStatement& statement, Portal& portal);
Outcome run(const CallStatement& statement, Portal& portal);
Outcome run(const CreateTableStatement& statement, Portal& portal);
Outcome run(const WriteStatement& statement, Portal& portal);
Outcome run(const TruncateStatement& statement, Portal& portal);
Outcome run(const CreateIndexStatement& statement, Portal& portal);
Outcome run(const DropStatement& statement, Portal& portal);
Outcome run(const ModelStatement& statement, Portal& portal);
Outcome run(const RefreshStatement& statement, Portal& portal);

// What Describe needs of those that have columns or parameters.
ResultColumns columns_of(const ExplainStatement& statement);
ResultColumns columns_of(const ShowStatement& statement, Request& request);
ResultColumns columns_of(const WriteStatement& statement, std::span<const Type> parameter_types, Request& request);
std::span<const Type> parameter_types_of(const CallStatement& statement);

std::vector<Value> arguments_of(const ExecuteStatement& statement, Portal& portal);

}  // namespace sluice
