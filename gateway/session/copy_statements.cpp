#include <algorithm>

#include "gateway/session/session.h"
#include "gateway/session/statements.h"
#include "gateway/wire/copy_in.h"
#include "gateway/wire/copy_out.h"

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
  TemporaryTable table = writable_table(statement.table, "COPY FROM", request);
  const TablePtr definition = table.definition();
  std::vector<std::string> names = statement.columns;
  for (std::size_t i = 0; statement.columns.empty() && i < definition->columns.size(); ++i)
    names.push_back(definition->columns[i].name);
  const std::vector<int> positions = column_positions(*definition, names);
  std::vector<Type> column_types;
  for (const int position : positions) {
    if (std::count(positions.begin(), positions.end(), position) > 1) {
      throw SqlError(SqlState::DuplicateColumn, "column {} specified more than once",
                     quoted(definition->columns[position].name));
    }
    column_types.push_back(definition->columns[position].type);
  }

  const CopyOptions options(statement.options, CopyOptions::Direction::FromClient, std::move(names), client.encoding());
  const std::size_t before = table.rows();
  const auto rows = copy_in(column_types, options, client, request.evaluation());
  while (const std::optional<Batch> given = rows->next()) {
    request.cancellation().check();
    Batch whole{{}, given->rows};
    for (const TableColumn& column : definition->columns) {
      whole.columns.push_back(Vector::constant(Value::null(column.type), whole.rows).flattened());
    }
    for (std::size_t i = 0; i < positions.size(); ++i) whole.columns[positions[i]] = given->columns[i];
    table.append(whole);
  }
  const std::size_t added = table.rows() - before;
  store_table(std::move(table), request.session());
  return copied(added, request);
}

}  // namespace sluice
