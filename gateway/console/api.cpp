#include "gateway/console/api.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "catalog/console_config.h"
#include "core/embedded_file.h"
#include "core/text/utf8.h"
#include "gateway/console/visits.h"
#include "gateway/gateway.h"
#include "gateway/log/log_event.h"
#include "gateway/login/session_user.h"

namespace sluice {

std::span<const EmbeddedFile> console_queries();

namespace {

using Json = nlohmann::json;

constexpr std::size_t kMaxParameters = 16;

struct Call {
  const HttpRequest& request;
  const Json& body;
  Gateway& gateway;
  Visits& visits;
  Visit& visit;
};

Json json_of(const Answer::Report& report) {
  return {{"severity", report.severity}, {"sqlstate", report.sqlstate}, {"message", report.message},
          {"detail", report.detail},     {"hint", report.hint},         {"position", report.position}};
}

Json json_of(const Answer::Result& result) {
  Json columns = Json::array();
  for (const Answer::Column& column : result.columns) columns.push_back({{"name", column.name}, {"type", column.type}});
  Json rows = Json::array();
  for (const TextValues& values : result.rows) {
    Json& row = rows.emplace_back(Json::array());
    for (const std::optional<std::string>& value : values) row.push_back(value ? Json(*value) : Json());
  }
  return {
      {"columns", std::move(columns)}, {"rows", std::move(rows)}, {"tag", result.tag}, {"truncated", result.truncated}};
}

Answer::Result look(const Call& call, std::string_view sql, const TextValues& parameters) {
  Answer answer = call.visit.look(call.request, sql, parameters);
  if (answer.error) throw HttpResponse{HttpStatus::BadRequest, answer.error->message};
  return std::move(answer.results.at(0));
}

// The page names a query and never sends one, since what the monitoring session runs is not logged.
Json view(const Call& call) {
  const std::string name = call.body.at("name");
  const std::span<const EmbeddedFile> queries = console_queries();
  const auto query =
      std::find_if(queries.begin(), queries.end(), [&](const EmbeddedFile& file) { return file.name == name; });
  if (query == queries.end()) throw HttpResponse{HttpStatus::NotFound, "There is no such view."};
  TextValues parameters;
  for (const Json& value : call.body.at("parameters")) {
    if (parameters.size() == kMaxParameters)
      throw HttpResponse{HttpStatus::BadRequest, "There are too many parameters."};
    parameters.push_back(value.is_null() ? std::nullopt : std::optional(value.get<std::string>()));
  }
  return json_of(look(call, query->text, parameters));
}

Json query(const Call& call) {
  const std::string sql = call.body.at("sql");
  if (!is_valid_utf8(sql)) throw HttpResponse{HttpStatus::BadRequest, "SQL cannot hold a zero byte."};
  const Answer answer =
      call.visit.run(call.request, sql, call.body.value("explain", false) ? "EXPLAIN (FORMAT JSON) " : "");
  Json json = {{"results", Json::array()},
               {"notices", Json::array()},
               {"error", answer.error ? json_of(*answer.error) : Json()},
               {"transaction", std::string(1, answer.transaction)}};
  for (const Answer::Result& result : answer.results) json["results"].push_back(json_of(result));
  for (const Answer::Report& notice : answer.notices) json["notices"].push_back(json_of(notice));
  return json;
}

Json cancel(const Call& call) {
  const std::string request = call.body.at("request");
  const Answer::Result found =
      look(call, "SELECT request_id, pg_cancel_backend(session_id) FROM sys.requests WHERE request_id = $1", {request});
  for (const TextValues& row : found.rows) {
    LogEvent(call.gateway.log(), "cancel")
        .text("user", call.visit.login().user->name)
        .number("request", std::stoull(row.at(0).value()))
        .write();
  }
  return {{"cancelled", !found.rows.empty()}};
}

// Cancels what the visit's own box runs.
Json stop(const Call& call) {
  if (const auto activity = call.gateway.activities().find(call.visit.session_id()))
    activity->cancel(cancelled_by_user());
  return Json::object();
}

Json session(const Call& call) {
  const LoggedIn& login = call.visit.login();
  const std::shared_ptr<const Config> config = call.gateway.setup()->config;
  const auto user = session_user(*config, login.user->name, login.directory_groups);
  return {{"user", login.user->name},
          {"admin", user && user->admin},
          {"session_id", call.visit.session_id()},
          {"example", config->console->example}};
}

Json log_out(const Call& call) {
  call.visits.end(call.request);
  return stop(call);
}

Json perform(std::string_view action, const HttpRequest& request, Gateway& gateway, Visits& visits) {
  const Json body = Json::parse(request.body);
  if (action == "login")
    return {{"token", visits.begin(log_in_over_http(gateway, request, body.at("user"), body.at("password")))}};

  constexpr std::pair<std::string_view, Json (*)(const Call&)> kActions[] = {
      {"view", view}, {"query", query}, {"cancel", cancel}, {"stop", stop}, {"session", session}, {"logout", log_out}};
  const std::shared_ptr<Visit> visit = visits.of(request);
  for (const auto& [name, act] : kActions) {
    if (name == action) return act({request, body, gateway, visits, *visit});
  }
  throw HttpResponse{HttpStatus::NotFound, "There is no such call."};
}

}  // namespace

HttpResponse answer_call(std::string_view action, const HttpRequest& request, Gateway& gateway, Visits& visits) {
  try {
    return {HttpStatus::Ok,
            perform(action, request, gateway, visits).dump(-1, ' ', false, Json::error_handler_t::replace),
            "application/json"};
  } catch (const Json::exception&) {
    return {HttpStatus::BadRequest,
            "The request is not the JSON that this call takes."};  // its message may quote a password
  }
}

}  // namespace sluice
