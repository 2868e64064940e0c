#include "gateway/statements/statements.h"

#include "gateway/query/query_run.h"
#include "gateway/session/session.h"
#include "sql/bound_write.h"

namespace sluice {
namespace {

Outcome run_query(Portal& portal) {
  auto rows =
      std::make_unique<QueryRun>(portal.request, binder_of(*portal.statement, portal.parameters, *portal.request),
                                 QueryRun::Options{.as_text = portal.formats.all_text() && !portal.binary});
  return {"SELECT", columns_of(rows->bound().query), std::move(rows), true};
}

Outcome run(const QueryStatement& /*statement*/, Portal& portal) { return run_query(portal); }

Outcome run(const UnlistenStatement& /*statement*/, Portal& /*portal*/) { return {"UNLISTEN"}; }

Outcome run(const RefusedStatement& statement, Portal& /*portal*/) { throw SqlError(statement.error); }

void check_runs_under_noexec(const Statement& statement) {
  if (statement.as<WriteStatement>() != nullptr || statement.as<CreateTableStatement>() != nullptr ||
      statement.as<TruncateStatement>() != nullptr || statement.as<DropStatement>() != nullptr ||
      statement.as<CopyFromStatement>() != nullptr || statement.as<CreateIndexStatement>() != nullptr) {
    throw unsupported("changing a table under NOEXEC");
  }
  if (statement.as<AnalyzeStatement>() != nullptr || statement.as<CallStatement>() != nullptr) {
    throw unsupported("changing statistics under NOEXEC");
  }
  if (statement.as<ModelStatement>() != nullptr) throw unsupported("defining things under NOEXEC");
  if (statement.as<RefreshStatement>() != nullptr) throw unsupported("REFRESH under NOEXEC");
}

// The query that a statement holds, if it has one that may use parameters.
std::optional<BoundQuery> bind_inner_query(const Statement& statement, const std::function<BindContext()>& context) {
  if (const auto* query = statement.as<QueryStatement>()) return bind_query(*query, context());
  if (const auto* explain = statement.as<ExplainStatement>()) return bind_inner_query(*explain->statement, context);
  if (const auto* declare = statement.as<DeclareStatement>()) return bind_query(declare->query, context());
  if (const auto* write = statement.as<WriteStatement>()) return bind_write(*write, context()).rows;
  if (const auto* create = statement.as<CreateTableStatement>()) return bind_create_table(*create, context()).rows;
  if (const auto* call = statement.as<CallStatement>())
    return bind_arguments(*call, parameter_types_of(*call), context());
  return std::nullopt;
}

}  // namespace

Outcome run_statement(Portal& portal) {
  if (portal.statement->is_query()) return run_query(portal);
  const Statement& parsed = portal.statement->statement();
  if (portal.request->digest().plans_only) check_runs_under_noexec(parsed);
  return std::visit([&](const auto& body) { return run(body, portal); }, parsed.body);
}

void check_runnable(const PreparedStatement& statement, Session& session) {
  if (session.transaction().state() != Transaction::State::Failed || statement.is_empty()) return;
  using Action = TransactionStatement::Action;
  if (const auto* control = statement.as<TransactionStatement>()) {
    if (control->action == Action::Commit || control->action == Action::Rollback ||
        control->action == Action::RollbackTo)
      return;
  }
  throw SqlError(SqlState::InFailedTransaction,
                 "current transaction is aborted, commands ignored until end of transaction block");
}

ResultColumns result_columns_of(PreparedStatement& statement, Request& request) {
  if (statement.is_query()) {
    statement.bind(request);
    statement.fix_result();
    return columns_of(statement.query());
  }
  if (statement.is_empty()) return nullptr;
  const Statement& parsed = statement.statement();
  if (const auto* explain = parsed.as<ExplainStatement>()) return columns_of(*explain);
  if (const auto* show = parsed.as<ShowStatement>()) return columns_of(*show, request);
  if (const auto* execute = parsed.as<ExecuteStatement>()) {
    const auto target = request.session().statements().find(execute->name);
    const bool has_rows = target && (target->is_query() || target->as<WriteStatement>() != nullptr);
    return has_rows ? result_columns_of(*target, request) : nullptr;
  }
  if (const auto* write = parsed.as<WriteStatement>()) return columns_of(*write, statement.parameter_types(), request);
  if (const auto* fetch = parsed.as<FetchStatement>(); fetch != nullptr && !fetch->move) {
    const auto target = request.session().portals().find(fetch->name);
    return target ? target->outcome.columns : nullptr;
  }
  return nullptr;
}

std::vector<Type> parameter_types_of(const Statement& statement, std::span<const Type> declared, Request& request) {
  const auto context = [&] { return BindContext{*request.scope().catalog, request.evaluation(), declared, true}; };
  const auto query = bind_with_fresh_names(request, [&] { return bind_inner_query(statement, context); });
  return query ? query->parameter_types : std::vector<Type>(declared.begin(), declared.end());
}

}  // namespace sluice
