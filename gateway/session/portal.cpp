#include "gateway/session/portal.h"

#include <utility>

#include "gateway/session/session.h"
#include "gateway/statements/statements.h"

namespace sluice {

void Portal::start() {
  if (std::exchange(started, true)) return;
  request->start();
  Session& session = request->session();
  check_runnable(*statement, session);
  // A query sees the tables as they were at Bind, but a write must start from what they are.
  if (!statement->is_query()) request->forget_catalog();
  outcome = run_statement(*this);
  if (outcome.rows)
    cursor.emplace(std::move(outcome.rows), scrolling, session.gateway().memory(), request->digest().max_disk);
}

void Portal::start_quietly() {
  try {
    start();
  } catch (const SqlError&) {
    failure = std::current_exception();
  }
}

}  // namespace sluice
