#include <algorithm>

#include "gateway/copy/copy_in.h"
#include "gateway/copy/copy_out.h"
#include "gateway/session/session.h"
#include "gateway/statements/inner_query.h"
#include "gateway/statements/statements.h"
#include "gateway/writes/write_run.h"

namespace sluice {
namespace {

std::vector<std::string> names_of(std::span<const ResultColumn> columns) {
  std::vector<std::string> names;
  for (const ResultColumn& column : columns) names.push_back(column.name);
  return names;
}

Outcome copied(std::uint64_t rows, Request& request) {
  request.record().figures().rows = rows;
  return {fmt::format("COPY {}", rows)};
}

}  // namespace

Outcome run(const CopyToStatement& statement, Portal& portal) {
  Client& client = portal.request->session().client();
  const bool binary = std::any_of(statement.options.begin(), statement.options.end(), [](const StatementOption& it) {
    return it.name == "format" && it.value == "binary";
  });
  QueryRun query(portal.request, binder_of(statement.query, portal), {.as_text = !binary});
  const std::vector<ResultColumn>& columns = query.bound().query->bound().result;
  const CopyOptions options(statement.options, CopyOptions::Direction::ToClient, names_of(columns), client.encoding());
  return copied(copy_out(query, columns, options, client, portal.request->evaluation()), *portal.request);
}

Outcome run(const CopyFromStatement& statement, Portal& portal) {
  Request& request = *portal.request;
  Client& client = request.session().client();
  WriteRun write(portal, checked_binder(statement.table, "COPY FROM", request,
                                        [&](const BindContext& context, ConflictsResolved /*conflicts*/) {
                                          return bind_write(statement, context);
                                        }));
  std::vector<std::string> names;
  std::vector<Type> column_types;
  for (const TableColumn& column : write.write().input->columns) {
    names.push_back(column.name);
    column_types.push_back(column.type);
  }
  const CopyOptions options(statement.options, CopyOptions::Direction::FromClient, std::move(names), client.encoding());
  return copied(write.copy(*copy_in(column_types, options, client, request.evaluation())), request);
}

}  // namespace sluice
