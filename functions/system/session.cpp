#include <limits>
#include <vector>

#include "core/array.h"
#include "core/settings_table.h"
#include "core/text/encoding.h"
#include "core/text/query_band.h"
#include "functions/system/families.h"

namespace sluice {

namespace {

using namespace types;
using std::int64_t;
using std::string_view;

const ConnectionFacts& connection_of(const Scope& scope) { return session_of(scope.context).connection(); }

std::optional<std::string> find_setting_value(Scope& scope, string_view name, bool missing_ok) {
  const Settings settings = session_of(scope.context).settings();
  if (const std::string* value = settings.show(name)) return *value;
  if (!missing_ok) throw unknown_setting(name);
  return std::nullopt;
}

std::string current_setting(Scope& scope, string_view name) {
  return find_setting_value(scope, name, /*missing_ok=*/false).value_or("");
}

std::string set_config(const Row& row) {
  if (row.is_null(0)) throw SqlError(SqlState::NullValueNotAllowed, "SET requires parameter name");
  const auto value = row.is_null(1) ? std::nullopt : std::optional(row.text(1));
  const bool is_local = !row.is_null(2) && row.integer(2) != 0;
  session_of(row.call.context).change_setting(row.text(0), value, is_local);
  Scope scope{row.call, row.call.context, row.arena};
  return current_setting(scope, row.text(0));
}

std::string version() {
  return fmt::format("PostgreSQL {} (Sluice), {}-bit", Settings().text("server_version"), sizeof(void*) * 8);
}

std::string current_database(Scope& scope) { return std::string(catalog_of(scope).database_name()); }
std::string current_user(Scope& scope) { return std::string(catalog_of(scope).user_name()); }
std::string session_user(Scope& scope) { return connection_of(scope).session_user; }
std::string current_query(Scope& scope) { return session_of(scope.context).current_query(); }

std::optional<std::string> current_schema(Scope& scope) {
  const std::span<const std::string> path = catalog_of(scope).schemas_in_path(/*with_implicit=*/false);
  return path.empty() ? std::nullopt : std::optional(path.front());
}

string_view current_schemas(Scope& scope, bool with_implicit) {
  std::vector<Element> names;
  for (const std::string& name : catalog_of(scope).schemas_in_path(with_implicit)) {
    names.emplace_back(Datum::of(string_view(name)));
  }
  return make_array(scope.arena, Name, names);
}

int64_t temporary_schema(Scope& scope) { return catalog_of(scope).temporary_schema(); }
int64_t backend_pid(Scope& scope) { return connection_of(scope).backend_pid; }
int64_t server_start(Scope& scope) { return connection_of(scope).server_start; }
int64_t transaction_id(Scope& scope) { return session_of(scope.context).transaction_id(); }

template <std::string ConnectionFacts::*Address>
std::optional<std::string> address(Scope& scope) {
  const std::string& text = connection_of(scope).*Address;
  return text.empty() ? std::nullopt : std::optional(text);
}

template <int ConnectionFacts::*Port>
std::optional<int64_t> port(Scope& scope) {
  const int number = connection_of(scope).*Port;
  return number == 0 ? std::nullopt : std::optional<int64_t>(number);
}

// The ids below 3 are older than any transaction.
int64_t transaction_age(Scope& scope, int64_t xid) {
  return xid < 3 ? std::numeric_limits<std::int32_t>::max() : static_cast<std::int32_t>(transaction_id(scope) - xid);
}

template <bool Terminate>
bool stop_backend(Scope& scope, int64_t pid) {
  return session_of(scope.context).stop_backend(static_cast<std::int32_t>(pid), Terminate);
}

string_view database_encoding() { return name_of(Encoding::Utf8); }
std::string client_encoding(Scope& scope) { return current_setting(scope, "client_encoding"); }
string_view encoding_name(int64_t number) { return name_of(static_cast<Encoding>(number)); }
int64_t encoding_number(string_view name) {
  const std::optional<Encoding> encoding = find_encoding(name);
  return encoding ? static_cast<int>(*encoding) : -1;
}

Vector type_of(const KernelCall& call) {
  return Vector::constant(Value::integer(oid_of(call.arguments[0].type()), RegType), call.rows);
}

// A gateway is never a standby, shows no other session's temporary schema, and has neither locks nor triggers.
bool in_recovery() { return false; }
bool is_other_temporary_schema(int64_t /*oid*/) { return false; }
std::optional<int64_t> last_replay_time() { return std::nullopt; }
int64_t trigger_depth() { return 0; }
string_view blocking_pids(int64_t /*pid*/) { return ""; }
int64_t release_advisory_locks() { return 0; }

constexpr Function kFunctions[] = {
    {"version", {}, Text, Stable, vectorise<version>},
    {"current_database", {}, Name, Stable, vectorise<current_database>},
    {"current_user", {}, Name, Stable, vectorise<current_user>},
    {"getpgusername", {}, Name, Stable, vectorise<current_user>},
    {"session_user", {}, Name, Stable, vectorise<session_user>},
    {"current_schema", {}, Name, Stable, vectorise<current_schema>},
    {"current_schemas", {Bool}, array_of(Name), Stable, vectorise<current_schemas>},
    {"current_query", {}, Text, Volatile, vectorise<current_query>},
    {"current_setting", {Text}, Text, Stable, vectorise<current_setting>},
    {"current_setting", {Text, Bool}, Text, Stable, vectorise<find_setting_value>},
    {"set_config", {Text, Text, Bool}, Text, Volatile, all_rows<set_config>, SeesNulls},
    {"query_band_value", {Text, Text}, Text, Immutable, vectorise<query_band_value>},
    {"pg_backend_pid", {}, Int4, Stable, vectorise<backend_pid>},
    {"pg_cancel_backend", {Int4}, Bool, Volatile, vectorise<stop_backend<false>>},
    {"pg_terminate_backend", {Int4}, Bool, Volatile, vectorise<stop_backend<true>>},
    {"pg_postmaster_start_time", {}, TimestampTz, Stable, vectorise<server_start>},
    {"inet_client_addr", {}, Text, Stable, vectorise<address<&ConnectionFacts::client_address>>},
    {"inet_server_addr", {}, Text, Stable, vectorise<address<&ConnectionFacts::server_address>>},
    {"inet_client_port", {}, Int4, Stable, vectorise<port<&ConnectionFacts::client_port>>},
    {"inet_server_port", {}, Int4, Stable, vectorise<port<&ConnectionFacts::server_port>>},
    {"txid_current", {}, Int8, Stable, vectorise<transaction_id>},
    {"age", {Xid}, Int4, Stable, vectorise<transaction_age>},
    {"pg_my_temp_schema", {}, ObjectId, Stable, vectorise<temporary_schema>},
    {"pg_is_other_temp_schema", {ObjectId}, Bool, Stable, vectorise<is_other_temporary_schema>},
    {"pg_is_in_recovery", {}, Bool, Stable, vectorise<in_recovery>},
    {"pg_last_xact_replay_timestamp", {}, TimestampTz, Volatile, vectorise<last_replay_time>},
    {"pg_trigger_depth", {}, Int4, Stable, vectorise<trigger_depth>},
    {"pg_blocking_pids", {Int4}, array_of(Int4), Volatile, vectorise<blocking_pids>},
    {"pg_advisory_unlock_all", {}, Void, Volatile, vectorise<release_advisory_locks>},
    {"getdatabaseencoding", {}, Name, Stable, vectorise<database_encoding>},
    {"pg_client_encoding", {}, Name, Stable, vectorise<client_encoding>},
    {"pg_encoding_to_char", {Int4}, Name, Stable, vectorise<encoding_name>},
    {"pg_char_to_encoding", {Name}, Int4, Stable, vectorise<encoding_number>},
    {"pg_typeof", {Any}, RegType, Stable, type_of, SeesNulls},
};

}  // namespace

Family session_family() { return {"The session", kFunctions}; }

}  // namespace sluice
