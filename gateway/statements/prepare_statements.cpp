// PREPARE, EXECUTE and DEALLOCATE.

#include <utility>

#include "gateway/session/session.h"
#include "gateway/statements/inner_query.h"
#include "gateway/statements/statements.h"

namespace sluice {

Outcome run(const PrepareStatement& statement, Portal& portal) {
  Request& request = *portal.request;
  DeclaredParameters declared = {{}, true};
  for (const Syntax& type : statement.parameter_types)
    declared.types.push_back(bind_type(type, request.bind_context()).with_typmod(-1));
  auto prepared =
      std::make_shared<PreparedStatement>(request.text(), statement.statement, std::move(declared), /*alone=*/false);
  prepared->infer_parameters(request);
  prepared->prepared_at = request.evaluation().statement_start;
  prepared->from_sql = true;
  request.session().statements().add(statement.name, std::move(prepared));
  return {"PREPARE"};
}

std::vector<Value> arguments_of(const ExecuteStatement& statement, Portal& portal) {
  const auto target = portal.request->session().statements().named(statement.name);
  if (target->parameter_types().empty()) return {};
  return evaluate_row(
      [&](const BindContext& context) { return bind_arguments(statement, target->parameter_types(), context); },
      portal);
}

Outcome run(const ExecuteStatement& statement, Portal& portal) {
  const auto target = portal.request->session().statements().named(statement.name);
  if (!target->is_query() && target->as<WriteStatement>() == nullptr) {
    throw unsupported("EXECUTE of a statement that is neither a query nor a write");
  }
  Portal inner = {portal.request, target, arguments_of(statement, portal), portal.formats};
  return run_statement(inner);
}

Outcome run(const DeallocateStatement& statement, Portal& portal) {
  Session& session = portal.request->session();
  if (statement.name.empty()) {
    session.statements().clear();
    return {"DEALLOCATE ALL"};
  }
  session.statements().named(statement.name);
  session.statements().erase(statement.name);
  return {"DEALLOCATE"};
}

}  // namespace sluice
