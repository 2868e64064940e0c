#include "connectors/native_columns.h"

#include "connectors/driver/native_statement.h"
#include "connectors/driver/source_errors.h"
#include "connectors/knowledge/source_keeper.h"
#include "connectors/pool/source_session.h"
#include "connectors/source_transaction.h"
#include "core/text/identifier.h"
#include "core/text/utf8.h"

namespace sluice {
namespace {

std::vector<TableColumn> ask(SourceSession& session, const SourceQuery& query, Cancellation& cancellation) {
  std::vector<TableColumn> columns;
  try {
    session.borrow_connection(
        cancellation, [&](Connection& connection) { columns = connection.describe_native(query, cancellation); });
  } catch (const StalePlan& missing) {
    // The name is the user's own, so a fresh catalog would not help.
    throw SqlError(missing.state(), "{}", missing.what());
  }
  return columns;
}

}  // namespace

std::vector<TableColumn> native_columns(Federation& federation, const Source& source, const std::string& sql,
                                        const AccessOptions& options, Cancellation& cancellation) {
  require_query_keyword(sql);
  const SourceQuery query{sql, {}, {}};
  const std::shared_ptr<SourceKeeper> keeper = federation.keeper_of(source);
  std::shared_ptr<SourceSession> session = options.transaction->for_reading(keeper, options, cancellation);
  if (!session)
    session = std::make_shared<SourceSession>(keeper, options.user, SourceSession::Span::OneQuery, cancellation);
  std::vector<TableColumn> columns = ask(*session, query, cancellation);
  if (columns.empty()) throw not_a_query();
  for (TableColumn& column : columns) {
    check_utf8(column.name);
    column.name = column.name.empty() ? "?column?" : std::string(clip_to_bytes(column.name, kMaxNameBytes));
  }
  return columns;
}

}  // namespace sluice
