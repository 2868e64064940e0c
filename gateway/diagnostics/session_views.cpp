// The views of sessions, and of what the reader's own session keeps.

#include "connectors/system/object_ids.h"
#include "core/array.h"
#include "gateway/diagnostics/views.h"
#include "gateway/diagnostics/visibility.h"
#include "gateway/net/tls.h"
#include "gateway/session/session.h"
#include "sql/redaction.h"

namespace sluice {
namespace {

std::string_view state_of(const Activity::Status& status) {
  if (status.running) return "active";
  if (status.transaction == 'I') return "idle";
  return status.transaction == 'T' ? "idle in transaction" : "idle in transaction (aborted)";
}

std::vector<std::shared_ptr<Activity>> visible_sessions(const Request& reader) {
  std::vector<std::shared_ptr<Activity>> sessions = reader.gateway().activities().all();
  std::erase_if(sessions, [&](const std::shared_ptr<Activity>& session) {
    return session->identity().monitor || !may_see(reader.user(), session->identity().connection.session_user);
  });
  return sessions;
}

void list_activity(SystemRows& rows, const Request& request) {
  for (const auto& activity : visible_sessions(request)) {
    const Activity::Identity& identity = activity->identity();
    const ConnectionFacts& connection = identity.connection;
    const Activity::Status status = activity->status();
    const std::string query = status.query ? without_secrets(*status.query).value_or(*status.query) : "";
    rows.add({{"datid", kDatabaseOid},
              {"datname", identity.database},
              {"pid", connection.backend_pid},
              {"usesysid", identity.user_oid},
              {"usename", connection.session_user},
              {"application_name", status.application},
              {"client_addr", connection.client_address},
              {"client_port", connection.client_port},
              {"backend_start", identity.started},
              {"state", state_of(status)},
              {"query", query},
              {"backend_type", "client backend"}});
    if (status.query) rows.set({{"query_start", status.query_start}});
    if (status.transaction != 'I' || status.running) {
      rows.set({{"xact_start", status.transaction != 'I' ? status.transaction_start : status.query_start}});
    }
  }
}

void list_tls(SystemRows& rows, const Request& request) {
  for (const auto& activity : visible_sessions(request)) {
    const TlsFacts* tls = activity->identity().tls.get();
    rows.add({{"pid", activity->identity().connection.backend_pid}, {"ssl", tls != nullptr}});
    if (tls == nullptr) continue;
    rows.set({{"version", tls->version},
              {"cipher", tls->cipher},
              {"bits", tls->bits},
              {"client_dn", null_if_empty(tls->client_name)},
              {"client_serial", null_if_empty(tls->client_serial)},
              {"issuer_dn", null_if_empty(tls->issuer_name)}});
  }
}

// No session can use GSSAPI.
void list_gssapi(SystemRows& rows, const Request& request) {
  for (const auto& activity : visible_sessions(request))
    rows.add(
        {{"pid", activity->identity().connection.backend_pid}, {"gss_authenticated", false}, {"encrypted", false}});
}

void list_sessions(SystemRows& rows, const Request& request) {
  for (const auto& activity : visible_sessions(request)) {
    const Activity::Identity& identity = activity->identity();
    const ConnectionFacts& connection = identity.connection;
    const Activity::Status status = activity->status();
    rows.add({{"session_id", connection.backend_pid},
              {"user_name", connection.session_user},
              {"database", identity.database},
              {"application", status.application},
              {"band", null_if_empty(status.band)},
              {"client_address", connection.client_address},
              {"started", identity.started},
              {"state", state_of(status)}});
    if (status.query) rows.set({{"last_request_started", status.query_start}});
  }
}

void list_prepared_statements(SystemRows& rows, const Request& request) {
  for (const auto& [name, statement] : request.session().statements().list()) {
    if (name.empty()) continue;
    VectorBuilder oids(types::RegType);
    for (const Type type : statement->parameter_types()) oids.append(Datum::of(oid_of(type)));
    rows.add({{"name", name},
              {"statement", *statement->text()},
              {"prepare_time", statement->prepared_at},
              {"parameter_types", array_value(oids.finish())},
              {"from_sql", statement->from_sql}});
  }
}

void list_cursors(SystemRows& rows, const Request& request) {
  for (const auto& [name, portal] : request.session().portals().list()) {
    if (name.empty()) continue;
    rows.add({{"name", name},
              {"statement", *portal->statement->text()},
              {"is_holdable", portal->holdable},
              {"is_binary", portal->binary},
              {"is_scrollable", portal->scrolling != Cursor::Scrolling::No},
              {"creation_time", portal->request->evaluation().statement_start}});
  }
}

}  // namespace

void add_session_views(SystemTables& tables) {
  tables.provide("pg_stat_activity", for_request(list_activity));
  tables.provide("pg_stat_ssl", for_request(list_tls));
  tables.provide("pg_stat_gssapi", for_request(list_gssapi));
  tables.provide("pg_prepared_statements", for_request(list_prepared_statements));
  tables.provide("pg_cursors", for_request(list_cursors));
  tables.define("sessions",
                "session_id int4, user_name name, database name, application text, band text, client_address text, "
                "started timestamptz, state text, last_request_started timestamptz",
                for_request(list_sessions));
}

}  // namespace sluice
