#include "gateway/matviews/view_refresh.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "catalog/view.h"
#include "core/text/identifier.h"
#include "gateway/query/query_run.h"
#include "gateway/session/internal_session.h"
#include "sql/views.h"

namespace sluice {
namespace {

// An enum is stored as its label's position, so the labels are part of the form.
void append_form(Type type, std::string& out) {
  out.append(type_name_with_typmod(type)).push_back('\0');
  if (type.detail == nullptr) return;
  for (const std::string& label : type.detail->labels) out.append(label).push_back('\0');
  for (const Field& field : type.detail->fields) append_form(field.type, out);
}

QueryRun::Bound bind_current_query(const Table& view, Request& request) {
  const TablePtr current = request.whole_catalog().find_table(view.oid);
  if (current && current->view && current->view->problem) throw SqlError(*current->view->problem);
  if (!current || !current->view || identity_of(*current) != identity_of(view)) {
    throw SqlError(SqlState::ObjectNotInPrerequisiteState, "materialized view {} changed during its refresh",
                   quoted(view.name));
  }
  return {std::make_shared<const CachedQuery>(bind_view_query(current, request.bind_context())), {}};
}

}  // namespace

std::uint64_t identity_of(const Table& view) {
  const ViewDefinition& definition = view.view->definition;
  std::string form =
      fmt::format("{}/{}/{}", definition.style.time_zone, definition.style.day_first, definition.sql) + '\0';
  for (const TableColumn& column : view.columns) append_form(column.type, form);
  return XXH3_64bits(form.data(), form.size());
}

std::shared_ptr<const RowFile> write_view_rows(const TablePtr& view, InternalSession& session, RowFileWriter& writer,
                                               Cancellation& cancellation) {
  const Instant began = Clock::now();
  const std::shared_ptr<Request> request = session.start_request(
      fmt::format("REFRESH MATERIALIZED VIEW {}.{}", quote_identifier(view->schema), quote_identifier(view->name)));
  const Activity::Running running = request->run();
  const Cancellation::Subscription passing_on(cancellation, [&] {
    try {
      cancellation.check();
    } catch (const SqlError& reason) {
      request->cancellation().cancel(reason);
    }
  });
  try {
    QueryRun rows(request, [&] { return bind_current_query(*view, *request); }, {.for_client = false});
    while (const std::optional<Batch> batch = rows.next()) {
      writer.append(*batch);
      request->record().figures().rows += batch->rows;
    }
    const auto elapsed = std::chrono::duration_cast<std::chrono::microseconds>(Clock::now() - began);
    return writer.finish({identity_of(*view), request->evaluation().statement_start, elapsed.count()});
  } catch (const SqlError& error) {
    request->record().end(&error);
    throw;
  }
}

}  // namespace sluice
