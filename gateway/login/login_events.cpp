#include "gateway/login/login_events.h"

#include "gateway/gateway.h"
#include "gateway/log/log_event.h"
#include "gateway/login/login_gate.h"

namespace sluice {
namespace {

LogEvent& add_applicant(LogEvent& event, const Applicant& applicant, std::string_view database) {
  return event.text("user", applicant.user)
      .text("database", database)
      .text("address", applicant.address)
      .flag("tls", applicant.encrypted);
}

}  // namespace

void note_login(Gateway& gateway, const Applicant& applicant, const Activity::Identity& session,
                std::string_view application) {
  ++gateway.login_gate().logins;
  LogEvent event(gateway.log(), "login");
  add_applicant(event, applicant, session.database)
      .number("session", static_cast<std::uint64_t>(session.connection.backend_pid))
      .text("application", application)
      .write();
}

void note_refusal(Gateway& gateway, const Applicant& applicant, std::string_view database, const SqlError& reason) {
  ++gateway.login_gate().refusals;
  LogEvent event(gateway.log(), "refusal");
  add_applicant(event, applicant, database).error(reason).write();
}

}  // namespace sluice
